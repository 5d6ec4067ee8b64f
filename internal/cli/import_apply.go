package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/importer"
	"github.com/wickgate/wickgate/internal/spell"
)

// saveDraft saves the connector with one instance, or merges the draft into the connector that has its key.
func (j *importJob) saveDraft(draft *importer.Draft, given map[string]string) (view, error) {
	if err := j.connect(); err != nil {
		return view{}, err
	}
	def := &draft.Definition
	if len(def.Ops) > progressStep && !j.dryRun {
		j.note("Saving, and waiting until it is served")
	}
	request := adminapi.Import{
		Definition: *def, Values: draft.Values, Config: given,
		Replace: j.replace, DryRun: j.dryRun, Partial: !j.options.Pick.PicksAll(),
	}
	for _, skipped := range draft.Skipped {
		request.Skipped = append(request.Skipped, adminapi.SkippedOperation{Operation: skipped.Operation, Reason: skipped.Reason, Key: skipped.Key})
	}
	saved, err := answer(j.api.ImportConnectorWithResponse(j.ctx, def.Key, request))
	if err != nil {
		return view{}, err
	}
	if saved.Version == 0 && !j.dryRun {
		result := outcomeView(saved.Outcome)
		result.notes = append(result.notes, startingOff(def)...)
		// The import is saved, so a failure here only costs the hint.
		if instance, err := answer(j.api.GetInstanceWithResponse(j.ctx, def.Key)); err == nil {
			result.notes = append(result.notes, nextStep(def, instance))
		}
		return result, nil
	}
	result := lines(saved, importLines(saved)...)
	result.notes = warnings(saved.Outcome)
	return result, nil
}

// importLines shows an import as a diff, and then what it did.
func importLines(saved adminapi.ImportOutcome) []string {
	var text []string
	for _, d := range saved.Differences {
		switch {
		case d.Before == nil:
			text = append(text, "+ "+d.Path+shownValue(d.After))
		case d.After == nil:
			text = append(text, "- "+d.Path+shownValue(d.Before))
		default:
			text = append(text, fmt.Sprintf("~ %s: %s → %s", d.Path, d.Before, d.After))
		}
	}
	for _, d := range saved.Conflicts {
		if d.After == nil {
			text = append(text, "! "+d.Path+": your edit is kept; the source no longer has it")
		} else {
			text = append(text, "! "+d.Path+": your edit is kept; the source changed it too"+shownValue(d.After))
		}
	}
	for _, change := range saved.Outcome.Changes {
		text = append(text, fmt.Sprintf("%s %s %s", change.Kind, change.ID, change.Action))
	}
	if text == nil {
		return []string{"no changes"}
	}
	return text
}

// shownValue leaves out a whole operation, input or schema, which its path names well enough.
func shownValue(value jsontext.Value) string {
	if value.Kind() == '{' || value.Kind() == '[' {
		return ""
	}
	return ": " + string(value)
}

func nextStep(def *definition.Definition, instance adminapi.Instance) string {
	switch {
	case len(instance.MissingKeys) > 0:
		return "Set it up: wickgate instances set " + def.Key + settingFlags(def, instance.MissingKeys)
	case instance.Status == adminapi.InstanceStatusNeedsSetup:
		return "Connect its account: wickgate connect " + def.Key
	}
	return firstCall(def)
}

// settingFlags keeps secrets out of the shell's history.
func settingFlags(def *definition.Definition, keys []string) string {
	var flags strings.Builder
	for _, key := range keys {
		if slices.ContainsFunc(def.Configs, func(field definition.Field) bool { return field.Key == key && field.IsSecret() }) {
			flags.WriteString(" --set-file " + key + "=PATH")
		} else {
			flags.WriteString(" --set " + key + "=VALUE")
		}
	}
	return flags.String()
}

// startingOff names the operations that a new instance does not list.
func startingOff(def *definition.Definition) []string {
	var keys []string
	for _, op := range def.Ops {
		if op.Destructive {
			keys = append(keys, op.Key)
		}
	}
	if keys == nil {
		return nil
	}
	return []string{fmt.Sprintf("Destructive operations start off: %s. Turn one on: wickgate instances switch %s %s --enabled", spell.List(keys), def.Key, keys[0])}
}

// firstCall tells how to call the first operation with the examples that the source gave.
func firstCall(def *definition.Definition) string {
	first := slices.IndexFunc(def.Ops, func(op definition.Operation) bool { return op.IsRead() })
	op := def.Ops[max(first, 0)]
	if op.Destructive {
		return "See its operations: wickgate instances ops " + def.Key
	}
	toolID := "conn:" + def.Key + "/" + op.Key
	examples := map[string]jsontext.Value{}
	for _, input := range op.Inputs {
		if input.Example != nil {
			examples[input.Key] = input.Example
		}
	}
	params, err := json.Marshal(examples, json.Deterministic(true))
	const longest = 300
	unknown := slices.ContainsFunc(op.Inputs, func(input definition.Field) bool {
		return input.Required && input.Example == nil && input.Default == ""
	})
	if err != nil || unknown || len(params) > longest {
		return "See its arguments: wickgate tools show " + toolID
	}
	return fmt.Sprintf("Call it: wickgate call %s --params '%s'", toolID, strings.ReplaceAll(string(params), "'", `'\''`))
}
