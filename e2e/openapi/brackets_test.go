//go:build corpus

package openapi

import (
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/routers"

	"github.com/wickgate/wickgate/internal/importer/importertest"
)

const formMedia = "application/x-www-form-urlencoded"

// assist gets past two things that kin-openapi can't decode, and returns the route with the rest.
//
//   - deepObject for an array or a union, as in expand[0]=x. Such a value, or a form
//     that has one, is decoded here, and kin-openapi holds it against its schema.
//   - A oneOf parameter whose text reads as two branches. It is judged as anyOf.
func assist(route routers.Route, got importertest.Received) (*routers.Route, error) {
	op := *route.Operation
	route.Operation, op.Parameters = &op, nil
	query := nested(got.Query)
	var faults []error
	for _, ref := range route.PathItem.GetOperation(route.Method).Parameters {
		p := *ref.Value
		if p.Style != openapi3.SerializationDeepObject {
			p.Schema = asAnyOf(p.Schema)
			op.Parameters = append(op.Parameters, &openapi3.ParameterRef{Value: &p})
		} else if value := query[p.Name]; value != nil || p.Required {
			faults = append(faults, p.Schema.Value.VisitJSON(typed(value, p.Schema)))
		}
	}
	if op.RequestBody != nil && got.Header.Get("Content-Type") == formMedia {
		if form := op.RequestBody.Value.Content[formMedia]; form != nil && len(form.Encoding) > 0 {
			faults = append(faults, form.Schema.Value.VisitJSON(typed(nested(got.Body), form.Schema)))
			op.RequestBody = nil
		}
	}
	return &route, errors.Join(faults...)
}

// nested reads a[b][0]=x as {"a": {"b": {"0": "x"}}}.
func nested(encoded string) map[string]any {
	root := map[string]any{}
	values, _ := url.ParseQuery(encoded)
	for name := range values {
		at, path := root, strings.Split(strings.ReplaceAll(name, "]", ""), "[")
		for _, step := range path[:len(path)-1] {
			if at[step] == nil {
				at[step] = map[string]any{}
			}
			at = at[step].(map[string]any)
		}
		at[path[len(path)-1]] = values.Get(name)
	}
	return root
}

// typed gives texts and numbered members the types that the description asks for, where they can have them.
func typed(value any, ref *openapi3.SchemaRef) any {
	if ref == nil {
		return value
	}
	s := ref.Value
	for _, branch := range slices.Concat(s.AnyOf, s.OneOf) {
		if candidate := typed(value, branch); branch.Value.VisitJSON(candidate) == nil {
			return candidate
		}
	}
	text, _ := value.(string)
	members, isNested := value.(map[string]any)
	switch number, err := strconv.ParseFloat(text, 64); {
	case value == "" && s.Type.Is("object"):
		return map[string]any{}
	case (isNested || value == "") && s.Type.Is("array"):
		items := make([]any, len(members))
		for i := range items {
			items[i] = typed(members[strconv.Itoa(i)], s.Items)
		}
		return items
	case isNested:
		object := map[string]any{}
		for name, member := range members {
			if object[name] = typed(member, s.AdditionalProperties.Schema); s.Properties[name] != nil {
				object[name] = typed(member, s.Properties[name])
			}
		}
		return object
	case err == nil && (s.Type.Is("integer") || s.Type.Is("number")):
		return number
	case s.Type.Is("boolean") && (text == "true" || text == "false"):
		return text == "true"
	}
	return value
}

func asAnyOf(ref *openapi3.SchemaRef) *openapi3.SchemaRef {
	if ref == nil {
		return nil
	}
	s := *ref.Value
	s.AnyOf, s.OneOf, s.Items = slices.Concat(s.AnyOf, s.OneOf), nil, asAnyOf(s.Items)
	return s.NewRef()
}
