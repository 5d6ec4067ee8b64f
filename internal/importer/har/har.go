// Package har imports the API calls that an HTTP Archive recorded.
package har

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/importer"
)

// Import returns the draft of a connector with an operation for each endpoint
// that pick selects. An endpoint's tag is its host.
func Import(data []byte, key string, pick importer.Filter) (*importer.Draft, error) {
	var archive struct {
		Log struct {
			Entries []entry `json:"entries"`
		} `json:"log"`
	}
	if err := importer.ReadJSON(data, &archive); err != nil {
		return nil, err
	}
	if archive.Log.Entries == nil {
		return nil, errors.New("the file is not a HAR file: save one from the Network panel of a browser's developer tools")
	}
	draft := &importer.Builder{Pick: pick, Definition: definition.Definition{Key: key, Source: definition.SourceHAR}}
	calls := apiCalls(archive.Log.Entries, draft)
	useLatestCredentials(calls, draft)
	for _, same := range byEndpoint(calls) {
		draft.Add(merge(same))
	}
	result, err := draft.Draft()
	if err == nil && !slices.ContainsFunc(result.Definition.Configs, func(f definition.Field) bool { return f.Secret }) {
		result.Notes = append(result.Notes, "No credential was found. Browsers leave them out of a HAR file unless it is exported with sensitive data.")
	}
	return result, err
}

func apiCalls(entries []entry, draft *importer.Builder) []*call {
	var calls []*call
	others := 0
	for i := range entries {
		if !entries[i].isAPICall() {
			others++
			continue
		}
		switch c, err := entries[i].call(); {
		case !draft.Picks(c.Request):
		case err != nil:
			draft.Skip(fmt.Sprintf("entry %d", i+1), "", err)
		default:
			calls = append(calls, c)
		}
	}
	if others > 0 {
		draft.Note("Pages, assets, preflights and analytics are not API calls, and were left out: %d of %d entries.", others, len(entries))
	}
	return calls
}
