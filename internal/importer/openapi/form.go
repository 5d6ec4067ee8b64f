package openapi

import (
	"net/url"
	"slices"
	"strings"

	"github.com/wickgate/wickgate/internal/recipe"
)

// formBody makes an input of each field of a form or multipart body.
func (b *builder) formBody(whole input, encoding *node, multipart bool) {
	members := membersOf(b.fieldsOf(whole.schema))
	if len(members) == 0 || len(members) > maxMembers {
		// Whatever the description says, these bodies can only be named fields.
		if soleType(whole.schema) != "string" || multipart {
			whole.schema = whole.schema.without("items", "format").set("type", str("object"))
		}
		b.request.BodyTemplate = b.add(whole)
		return
	}
	var pairs []string
	for _, in := range members {
		part := b.formField(in, encoding.get(in.name), multipart)
		if multipart {
			b.request.Parts = append(b.request.Parts, part)
		} else {
			pairs = append(pairs, url.QueryEscape(part.Name)+"="+part.Value)
		}
	}
	b.request.BodyTemplate = strings.Join(pairs, "&")
}

// fieldsOf adds to a form's properties those of its alternatives, since each field needs its own encoding.
func (b *builder) fieldsOf(schema *node) *node {
	branches := slices.Concat(schema.get("oneOf").elements(), schema.get("anyOf").elements())
	properties, needed := object(), map[string]int{}
	var required []string
	for _, branch := range branches {
		branch = b.open(branch)
		for name, property := range branch.get("properties").members() {
			if other := properties.get(name); other != nil && string(other.json()) != string(property.json()) {
				property = object().set("anyOf", list(other, property))
			}
			properties.set(name, property)
		}
		for _, name := range requiredOf(branch) {
			if needed[name]++; needed[name] == len(branches) {
				required = append(required, name)
			}
		}
	}
	return merge(schema, object().set("properties", properties).set("required", stringList(required)))
}

func (b *builder) formField(in input, encoding *node, multipart bool) recipe.Part {
	part := recipe.Part{Name: in.name}
	if i := slices.IndexFunc(b.params, func(p parameter) bool { return p.in == "formdata" && p.name == in.name }); i >= 0 && b.params[i].config != "" {
		part.Value = "{{.cfg." + b.params[i].config + "}}"
		return part
	}
	if media, _, _ := strings.Cut(encoding.str("contentType"), ","); !strings.Contains(media, "*") {
		part.ContentType = media
	}
	in.schema = b.open(in.schema)
	switch plain := withoutNull(in.schema); {
	case multipart && (plain.str("format") == "binary" || plain.str("items", "format") == "binary"):
		return b.filePart(in, part, plain.has("items"))
	case encoding.has("style", "explode"):
		in.asText(encoding, recipe.StyleForm)
	case isJSON(part.ContentType):
		in.style = recipe.StyleJSON
	default:
		in.asText(nil, "")
	}
	part.Value = b.add(in)
	return part
}

func (b *builder) filePart(in input, part recipe.Part, many bool) recipe.Part {
	in.schema, in.hint = asBase64(in.schema), "The file's bytes, in base64."
	if many {
		in.schema = object().set("type", str("array")).set("items", asBase64(nil)).set("description", in.schema.get("description"))
		in.hint = "Each file's bytes, in base64."
	}
	part.Value, part.Base64 = b.add(in), true
	key := b.inputs[len(b.inputs)-1].key
	b.add(input{name: key + "_filename", place: "body", schema: object().set("type", str("string")), hint: "The name of the file in " + key + ", with its extension."})
	part.Filename = `{{default "` + key + `" .in.` + b.inputs[len(b.inputs)-1].key + "}}"
	return part
}
