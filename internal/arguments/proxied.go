package arguments

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/rawjson"
)

// proxied checks the arguments of an MCP server's tool, as one input.
type proxied struct {
	input
	flat     *flatSchema
	defaults rawjson.Object
}

func newProxied(op *definition.Operation) *proxied {
	secret := slices.ContainsFunc(op.Inputs, func(f definition.Field) bool { return f.IsSecret() })
	schema := op.MCPSource.InputSchema()
	var defaults rawjson.Object
	for _, property := range rawjson.Members(rawjson.Members(schema).Get("properties")) {
		if value := rawjson.Members(property.Value).Get("default"); value != nil && value.Kind() != 'n' {
			defaults = append(defaults, rawjson.Member{Name: property.Name, Value: value})
		}
	}
	return &proxied{
		input:    input{Field: &definition.Field{Secret: secret}, schema: sync.OnceValues(op.MCPSource.CompileSchema)},
		flat:     flatten(schema),
		defaults: defaults,
	}
}

// WithSchemaDefaults adds a proxied tool's defaults to checked arguments, unless
// they would then no longer fit. For any other operation, Check has done that.
func (c *Checker) WithSchemaDefaults(args jsontext.Value) jsontext.Value {
	if c.proxied == nil || len(c.proxied.defaults) == 0 {
		return args
	}
	all := rawjson.Members(args)
	for _, fallback := range c.proxied.defaults {
		if all.Get(fallback.Name) == nil {
			all = append(all, fallback)
		}
	}
	if completed, err := c.proxied.checkProxied(all.JSON()); err == nil {
		return completed
	}
	return args
}

// checkProxied changes nothing. It leaves the server to
// judge a schema that does not compile here, and what a token hides.
func (in *proxied) checkProxied(args jsontext.Value) (jsontext.Value, error) {
	if !args.IsValid() {
		return nil, errors.New("the arguments are not valid JSON, or hold a name twice")
	}
	if in.flat.accepts(args) {
		return args, nil
	}
	if schema, err := in.schema(); err == nil && !bytes.Contains(args, tokenStart) {
		// Many servers take null for an argument that is left out.
		if err = validate(schema, args); err != nil && validate(schema, withoutNulls(args)) == nil {
			return args, nil
		}
		if fault, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
			return nil, fmt.Errorf("the arguments do not fit the tool's schema: %s", in.explain(fault))
		} else if err != nil {
			return nil, fmt.Errorf("an argument %w", err)
		}
	}
	return args, nil
}

func withoutNulls(args jsontext.Value) jsontext.Value {
	return slices.DeleteFunc(rawjson.Members(args), func(m rawjson.Member) bool { return m.Value.Kind() == 'n' }).JSON()
}
