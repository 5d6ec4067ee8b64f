package recipe

import (
	"fmt"
	"strconv"
	"strings"
)

// Styles lists every style that a field may name.
var Styles = []Style{
	StyleForm, StyleSimple, StyleLabel, StyleMatrix, StyleSpaceDelimited,
	StylePipeDelimited, StyleTabDelimited, StyleDeepObject, StyleJSON, StyleBinary,
}

var delimiters = map[Style]string{StyleSpaceDelimited: " ", StylePipeDelimited: "|", StyleTabDelimited: "\t"}

// asJSON marks a container inside another, which no style can spell.
var asJSON = &Field{Style: StyleJSON}

// style returns v's style and whether it explodes, with OpenAPI's defaults.
func (v value) style() (Style, bool) {
	switch f := v.field; {
	case f == nil:
		return "", false
	case f.Explode == nil:
		return f.Style, f.Style == StyleForm
	case f.Style == "":
		return StyleForm, *f.Explode
	default:
		return f.Style, *f.Explode
	}
}

// appendJoined writes v as a single stretch of text.
func (v value) appendJoined(dst []byte, escape escaper) ([]byte, error) {
	style, explode := v.style()
	switch {
	case v.kind == kindOmitted:
		return dst, nil
	case style == StyleJSON:
		encoded, err := v.appendJSON(nil)
		if err != nil {
			return nil, err
		}
		return escape(dst, string(encoded))
	case style == StyleMatrix:
		return v.appendMatrix(dst, explode, escape)
	case style == StyleLabel:
		dst = append(dst, '.')
	}
	if !v.isContainer() || v.kind == kindObject && (style == "" || style == StyleDeepObject) {
		return escape(dst, v.text)
	}
	if delimiter, ok := delimiters[style]; ok {
		return v.appendDelimited(dst, delimiter, escape)
	}
	switch {
	case !explode:
		return v.appendMembers(dst, ",", ",", escape)
	case style == StyleLabel:
		return v.appendMembers(dst, ".", "=", escape)
	}
	return v.appendMembers(dst, ",", "=", escape)
}

func (v value) appendMembers(dst []byte, separator, afterName string, escape escaper) ([]byte, error) {
	for i, m := range v.members() {
		var err error
		if i > 0 {
			dst = append(dst, separator...)
		}
		if v.kind == kindObject {
			if dst, err = escape(dst, m.name); err != nil {
				return nil, err
			}
			dst = append(dst, afterName...)
		}
		if dst, err = escape(dst, m.text); err != nil {
			return nil, err
		}
		if len(dst) > MaxSize {
			return nil, errTooLarge
		}
	}
	return dst, nil
}

// appendDelimited refuses an item that holds the delimiter: a URL encodes both
// alike, so the upstream would see two items.
func (v value) appendDelimited(dst []byte, delimiter string, escape escaper) ([]byte, error) {
	joined, err := v.appendMembers(nil, delimiter, delimiter, func(dst []byte, item string) ([]byte, error) {
		if strings.Contains(item, delimiter) {
			return nil, fmt.Errorf("has an item that holds %q, which separates the items", delimiter)
		}
		return append(dst, item...), nil
	})
	if err != nil {
		return nil, err
	}
	return escape(dst, string(joined))
}

func (v value) appendMatrix(dst []byte, explode bool, escape escaper) ([]byte, error) {
	if explode && v.kind == kindObject {
		return v.appendMembers(append(dst, ';'), ";", "=", escape)
	}
	name, err := escape([]byte{';'}, v.field.Name)
	if dst = append(dst, name...); err != nil || v.text == "" {
		return dst, err
	}
	dst = append(dst, '=')
	switch {
	case !v.isContainer():
		return escape(dst, v.text)
	case explode:
		return v.appendMembers(dst, string(name)+"=", "", escape)
	}
	return v.appendMembers(dst, ",", ",", escape)
}

// A spreadItem is one of the parameters that an array or object becomes.
type spreadItem struct {
	value
	// name follows the parameter's own name, or takes its place if renamed is set.
	name    string
	renamed bool
}

// spreads reports whether v, as the whole value of a parameter, becomes a parameter per item.
func (v value) spreads() bool {
	style, explode := v.style()
	switch {
	case !v.isContainer() || style == StyleJSON:
		return false
	case style == "":
		return v.kind == kindArray
	}
	return explode || style == StyleDeepObject
}

func (v value) spread(yield func(spreadItem) error) error {
	if style, _ := v.style(); style == StyleDeepObject {
		return v.spreadDeep("", 0, yield)
	}
	for _, m := range v.members() {
		if m.isContainer() {
			m.field = asJSON
		}
		if err := yield(spreadItem{m.value, m.name, v.kind == kindObject}); err != nil {
			return err
		}
	}
	return nil
}

const maxDeepObjectDepth = 16

func (v value) spreadDeep(name string, depth int, yield func(spreadItem) error) error {
	if !v.isContainer() {
		return yield(spreadItem{value: v, name: name})
	}
	if v.kind == kindArray && !v.truth() {
		// Brackets have no other way to tell an empty array from one that was left out.
		return yield(spreadItem{value: stringValue(""), name: name})
	}
	if depth == maxDeepObjectDepth {
		return fmt.Errorf("nests more than %d deep", maxDeepObjectDepth)
	}
	for i, m := range v.members() {
		if v.kind == kindArray {
			m.name = strconv.Itoa(i)
			if m.kind == kindObject && !m.truth() {
				m.value = stringValue("") // it keeps its place
			}
		}
		if len(name)+len(m.name) > 1<<10 {
			return fmt.Errorf("has a name longer than %d bytes", 1<<10)
		}
		if err := m.spreadDeep(name+"["+m.name+"]", depth+1, yield); err != nil {
			return err
		}
	}
	return nil
}
