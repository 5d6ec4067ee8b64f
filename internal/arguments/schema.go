package arguments

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

func (in *input) checkSchema(value jsontext.Value) (jsontext.Value, error) {
	schema, err := in.schema()
	if err != nil {
		return nil, fmt.Errorf("argument %q can't be checked, because its schema %w; an admin must correct the definition", in.Key, err)
	}
	err = validate(schema, value)
	if err == nil {
		return value, nil
	}
	if in.textual {
		for _, convert := range []func(jsontext.Value) jsontext.Value{asString, asScalar} {
			if other := convertItems(value, convert); !bytes.Equal(other, value) && validate(schema, other) == nil {
				return other, nil
			}
		}
	}
	fault, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return nil, fmt.Errorf("argument %q %w", in.Key, err)
	}
	if blamesToken(fault, value) {
		return value, nil // the worker checks it again, opened
	}
	return nil, fmt.Errorf("argument %q does not fit its schema: %s%s", in.Key, in.explain(fault), in.nullHint(value))
}

func validate(schema *jsonschema.Schema, value jsontext.Value) error {
	instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(value))
	if err != nil {
		return err
	}
	if err := checkCost(schema, instance, len(value)); err != nil {
		return err
	}
	err = schema.Validate(instance)
	// Descriptions often have a parent list its children while each child extends
	// the parent. No value can be checked against that, so it is left to the upstream.
	if fault, ok := errors.AsType[*jsonschema.ValidationError](err); ok && slices.ContainsFunc(innermost(fault), isCycle) {
		return nil
	}
	return err
}

// innermost returns the faults that have no cause.
func innermost(fault *jsonschema.ValidationError) (faults []*jsonschema.ValidationError) {
	if len(fault.Causes) == 0 {
		return append(faults, fault)
	}
	for _, cause := range fault.Causes {
		faults = append(faults, innermost(cause)...)
	}
	return faults
}

func isCycle(fault *jsonschema.ValidationError) bool {
	_, ok := fault.ErrorKind.(*kind.RefCycle)
	return ok
}

// convertItems converts a scalar, or each element of an array.
func convertItems(value jsontext.Value, convert func(jsontext.Value) jsontext.Value) jsontext.Value {
	var items []jsontext.Value
	if value.Kind() != '[' || json.Unmarshal(value, &items) != nil {
		return convert(value)
	}
	converted := make([][]byte, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return slices.Concat([]byte("["), bytes.Join(converted, []byte(",")), []byte("]"))
}
