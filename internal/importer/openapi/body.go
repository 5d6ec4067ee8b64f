package openapi

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/wickgate/wickgate/internal/recipe"
)

const (
	mediaJSON      = "application/json"
	mediaForm      = "application/x-www-form-urlencoded"
	mediaMultipart = "multipart/form-data"
	mediaBytes     = "application/octet-stream"

	// wholeBody names the input that is all of a body.
	wholeBody = "body"
	// A body with more properties than maxMembers stays one input.
	maxMembers = 500
)

var (
	jsonMedia = regexp.MustCompile(`(?i)[/+]json\s*(;|$)`)
	textMedia = regexp.MustCompile(`(?i)^text/|json|xml|ya?ml|graphql|sql|javascript|jwt|csv`)
)

func (b *builder) addBody() {
	media, content := chooseMedia(b.route.body.get("content"))
	if content == nil {
		return
	}
	about := object()
	annotate(b.route.body, about)
	schema := merge(about.set("example", b.example(content)), b.open(b.convert(content.get("schema"))))
	whole := input{name: wholeBody, place: "body", schema: schema, required: b.route.body.flag("required")}
	if strings.Contains(media, "*") {
		media = concrete(media, schema)
	}
	b.request.ContentType = media
	switch name := essence(media); {
	case isEmptyObject(schema) && !whole.required:
		b.request.ContentType = ""
	case schema.str("format") == "binary" && !isText(media):
		b.bytesBody(whole)
	case isJSON(media):
		b.jsonBody(whole)
	case name == mediaForm, name == mediaMultipart:
		b.formBody(whole, content.get("encoding"), name == mediaMultipart)
	case isText(media):
		b.textBody(whole, name)
	default:
		b.bytesBody(whole)
	}
}

// concrete returns a media type within a range such as */*.
func concrete(media string, schema *node) string {
	switch {
	case strings.HasPrefix(media, "text/"):
		return "text/plain"
	case isJSON(media), essence(media) == "*/*" && schema.str("format") != "binary" && schema.has("type", "properties", "oneOf", "anyOf"):
		return mediaJSON
	}
	return mediaBytes
}

func isEmptyObject(schema *node) bool {
	return schema.get("additionalProperties").is('f') && len(schema.get("properties").keys()) == 0 && !schema.has("patternProperties", "oneOf", "anyOf")
}

func (b *builder) bytesBody(whole input) {
	whole.schema, whole.style, whole.hint = asBase64(whole.schema), recipe.StyleBinary, "The bytes, in base64."
	b.request.BodyTemplate = b.add(whole)
}

func asBase64(schema *node) *node {
	return object().set("type", str("string")).set("contentEncoding", str("base64")).set("description", schema.get("description"))
}

func (b *builder) textBody(whole input, media string) {
	isLines := strings.Contains(media, "json") && soleType(whole.schema) == "array"
	if !isLines && (soleType(whole.schema) != "string" || whole.schema.str("format") == "binary") {
		whole.hint = prose("A document in "+media+".", maxNameText)
		if names := whole.schema.get("properties").keys(); names != nil {
			whole.hint = sentences(whole.hint, prose("Its fields: "+strings.Join(names, ", ")+".", maxNestedText))
		}
		whole.schema = object().set("type", str("string")).set("description", whole.schema.get("description"))
	}
	whole.schema = withoutNull(whole.schema)
	b.request.BodyTemplate = b.add(whole)
}

// jsonBody makes an input of each property, if the properties say all that a body may be.
func (b *builder) jsonBody(whole input) {
	schema := whole.schema
	members := membersOf(schema)
	isOpen := schema.has("oneOf", "anyOf", "allOf", "patternProperties") || schema.get("additionalProperties").is('{')
	// These methods seldom have a body, so an empty object is not sent in place of none.
	seldom := slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodDelete}, b.method) && !whole.required && !schema.has("required")
	isObject := !schema.has("type") || soleType(schema) == "object"
	if isOpen || seldom || !isObject || len(members) > maxMembers || !schema.has("properties") || len(members) == 0 && !isEmptyObject(schema) {
		b.request.BodyTemplate = b.add(whole)
		return
	}
	var written []string
	for _, in := range members {
		written = append(written, recipe.Literal(string(str(in.name).json()))+": "+b.add(in))
	}
	b.request.BodyTemplate = "{" + strings.Join(written, ", ") + "}"
}

// membersOf returns an input for each property of a body that a request may have.
func membersOf(schema *node) []input {
	required := map[string]bool{}
	for _, name := range requiredOf(schema) {
		required[name] = true
	}
	var members []input
	for _, name := range distinct(slices.Concat(schema.get("properties").keys(), requiredOf(schema))) {
		property := cmp.Or(schema.get("properties", name), object())
		if property == readOnly || property.is('f') {
			continue
		}
		if example := schema.get("example", name); example != nil {
			property = property.with("example", example)
		}
		members = append(members, input{name: name, place: "body", schema: property, required: required[name]})
	}
	return members
}
