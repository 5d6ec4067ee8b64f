// Package importer holds what the importers share: the draft that each yields,
// and the rules that split a request into configs and inputs.
package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wickgate/wickgate/internal/definition"
)

// BaseURLKey names the config that holds the origin, in every importer.
const BaseURLKey = "base_url"

// A Draft is a definition that awaits review, with what the source said about
// its first instance.
type Draft struct {
	Definition definition.Definition `json:"definition"`
	// Values are the config values found in the source, secrets included.
	Values map[string]string `json:"values,omitempty"`
	// Skipped lists the operations of the source that could not be imported.
	Skipped []Skipped `json:"skipped,omitempty"`
	// Notes tell the admin what was left out or assumed. They hold no secret.
	Notes []string `json:"notes,omitempty"`
	// Asks holds, by note, the configs whose values it asks for.
	Asks map[string][]string `json:"-"`
}

// Ask marks a note as one that only asks for the values of configs, and returns it.
func (d *Draft) Ask(note string, configs ...string) string {
	if d.Asks == nil {
		d.Asks = map[string][]string{}
	}
	d.Asks[note] = configs
	return note
}

// NotesGiven returns the notes that still hold once the admin has given some values.
func (d *Draft) NotesGiven(values map[string]string) (notes []string) {
	for _, note := range d.Notes {
		asked, asks := d.Asks[note]
		lacking := slices.DeleteFunc(slices.Clone(asked), func(key string) bool { return values[key] != "" })
		if note == unsetNote(asked) {
			note = unsetNote(lacking)
		}
		if !asks || len(lacking) > 0 {
			notes = append(notes, note)
		}
	}
	return notes
}

func unsetNote(configs []string) string {
	return "The source gives no value for these configs: " + strings.Join(configs, ", ") + "."
}

// Skipped names an operation that was not imported, and why.
type Skipped struct {
	Operation string `json:"operation"`
	Reason    string `json:"reason"`
	// Key is the one that it would have had, if that is known.
	Key string `json:"key,omitempty"`
}

// NothingImported explains why the draft has no operation.
func (d *Draft) NothingImported(pick Filter) error {
	switch {
	case len(d.Skipped) == 1:
		return errors.New(d.Skipped[0].Reason)
	case len(d.Skipped) > 1:
		return fmt.Errorf("none of the %d operations can be imported; %s: %s", len(d.Skipped), d.Skipped[0].Operation, d.Skipped[0].Reason)
	case !pick.PicksAll():
		return errors.New("no operation matches the chosen tags, paths and methods: choose fewer of them")
	}
	return errors.New("the file holds no API request")
}

// CheckOperation validates an operation alone, so that a bad one can be skipped and costs only itself.
func CheckOperation(op definition.Operation, configs []definition.Field) error {
	alone := definition.Definition{Key: "draft", Name: "Draft", Configs: configs, Ops: []definition.Operation{op}}
	var reasons []string
	for _, problem := range definition.Validate(&alone) {
		if path, ok := strings.CutPrefix(problem.Path, "ops[0]"); ok {
			reasons = append(reasons, strings.TrimPrefix(path+": ", ".")+problem.Message)
		}
	}
	if len(reasons) > 0 {
		return errors.New(strings.Join(reasons, "; "))
	}
	return nil
}
