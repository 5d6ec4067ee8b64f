package bundle_test

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/internal/definition"
)

var formats = map[string]func(any, bundle.EnvRefs) ([]byte, error){"YAML": bundle.YAML, "JSON": bundle.JSON}

func checkRoundTrip(t interface{ Fatal(...any) }, b *bundle.Bundle) {
	for name, write := range formats {
		text, err := write(b, nil)
		if err != nil {
			t.Fatal(name, err)
		}
		back, err := bundle.Read(bytes.NewReader(text), nil)
		if err != nil {
			t.Fatal(name, err, "\n", string(text))
		}
		if want, got := marshal(t, b), marshal(t, back.Bundle); want != got {
			t.Fatal(name, cmp.Diff(want, got), "\n", string(text))
		}
	}
}

var texts = rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"\n", "\r", "\t", " ", "a", "#", ":", "-", "?", ",", "'", `"`, `\`, "{{", "}}", "[", "&", "*", "!", "|", "%", "~", "<<", "---", "...",
	"null", "true", "no", "1.10", "007", "1e999", "2024-01-02", "env", "\u0085", "\u00a0", "\u2028", "\ufeff", "\ufffd", "📦", `\U0001F4E6`,
}), 0, 5), func(parts []string) string { return strings.Join(parts, "") }))

func drawJSON(t *rapid.T, depth int) string {
	switch rapid.IntRange(0, 1+min(depth, 2)).Draw(t, "kind") {
	case 0:
		return marshal(t, texts.Draw(t, "string"))
	case 1:
		return rapid.SampledFrom([]string{"null", "true", "1.10", "-0", "1E+400", "9007199254740993", "[]", "{}"}).Draw(t, "literal")
	case 2:
		return "[" + drawJSON(t, depth-1) + "," + drawJSON(t, depth-1) + "]"
	}
	key := texts.Draw(t, "key")
	return fmt.Sprintf("{%s:%s,%s:%s}", marshal(t, "z"+key), drawJSON(t, depth-1), marshal(t, key), drawJSON(t, depth-1))
}

// fill draws a value for every field that the types have, today or later.
func fill(t *rapid.T, v reflect.Value) {
	switch {
	case !v.CanSet() || rapid.IntRange(0, 4).Draw(t, "set") == 0:
	case v.Type() == reflect.TypeFor[jsontext.Value]():
		v.SetBytes([]byte(drawJSON(t, 2)))
	case v.Kind() == reflect.String:
		v.SetString(texts.Draw(t, "text"))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(int64(rapid.Int32().Draw(t, "int")))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem())
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(t, v.Field(i))
		}
	case v.Kind() == reflect.Slice:
		n := rapid.IntRange(0, 2).Draw(t, "length")
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			fill(t, v.Index(i))
		}
	case v.Kind() == reflect.Map:
		value := reflect.New(v.Type().Elem()).Elem()
		fill(t, value)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf(texts.Draw(t, "name")), value)
	}
}

func TestWhatIsWrittenReadsBackTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var b bundle.Bundle
		fill(t, reflect.ValueOf(&b).Elem())
		checkRoundTrip(t, &b)
	})
}

func TestALargeBundleIsWrittenAsItsPartsAre(t *testing.T) {
	operations := rapid.Custom(func(t *rapid.T) (op definition.Operation) {
		fill(t, reflect.ValueOf(&op).Elem())
		return op
	})
	for seed := range 15 {
		op := operations.Example(seed)
		write := func(ops int) string {
			def := definition.Definition{Ops: slices.Repeat([]definition.Operation{op}, ops)}
			text, err := bundle.YAML(bundle.Bundle{Connectors: []bundle.Connector{{Definition: def, Disabled: true}}}, nil)
			if err != nil {
				t.Fatal(err)
			}
			return string(text)
		}
		const ops, end = 200, "    disabled: true\n"
		start, one, _ := strings.Cut(strings.TrimSuffix(write(1), end), "    ops:\n")
		if got, want := write(ops), start+"    ops:\n"+strings.Repeat(one, ops)+end; got != want {
			t.Fatalf("got %.2000s\nwant %.2000s", got, want)
		}
	}
}

func TestYAMLIsTidy(t *testing.T) {
	got, err := bundle.YAML(read(t, shop, nil).Bundle, nil)
	if err != nil {
		t.Fatal(err)
	}
	want := strings.NewReplacer("X.Y: a, X: b", "X: b, X.Y: a",
		"    rate_limit_rpm: 600\n    ops: {get_item: {enabled: false}}", "    ops:\n      get_item: {enabled: false}\n    rate_limit_rpm: 600").Replace(shop)
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Error(diff)
	}
}

func TestYAMLShowsEmojiAsTheyAre(t *testing.T) {
	for text, want := range map[string]string{
		"📦":          `"📦"`,
		`\📦`:         `"\\📦"`,
		`\U0001F4E6`: `"\\U0001F4E6"`,
		"\U000E0041": `"\U000E0041"`, // invisible
	} {
		got, err := bundle.YAML(map[string]string{"icon": text}, nil)
		if want = "{icon: " + want + "}\n"; err != nil || string(got) != want {
			t.Errorf("%q is written as %s, want %s (%v)", text, got, want, err)
		}
	}
}

func TestSecretIsWrittenAsAVariable(t *testing.T) {
	b := &bundle.Bundle{Instances: []bundle.Instance{{Config: map[string]string{"api_key": "hunter2"}}}}
	for name, write := range formats {
		text, err := write(b, bundle.EnvRefs{"instances[0].config.api_key": "SHOP_KEY"})
		if err != nil || bytes.Contains(text, []byte("hunter2")) {
			t.Fatalf("%s: %v\n%s", name, err, text)
		}
		back := read(t, string(text), &bundle.Refs{Getenv: strings.ToLower})
		if got := back.Instances[0].Config["api_key"]; got != "shop_key" {
			t.Errorf("%s: api_key = %q", name, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(shop)
	f.Add(shopJSON)
	for _, c := range refusals {
		f.Add(c.text[:min(len(c.text), 1000)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		if file, err := bundle.Read(strings.NewReader(text), nil); err == nil {
			file.Line(text)
			checkRoundTrip(t, &file.Bundle)
		}
	})
}

func BenchmarkLargeBundle(b *testing.B) {
	one := read(b, shop, nil).Connectors[0]
	for _, connectors := range []int{1_200, 12_000} {
		var large bundle.Bundle
		for range connectors {
			large.Connectors = append(large.Connectors, one)
		}
		for name, write := range formats {
			text, _ := write(&large, nil)
			b.Run(fmt.Sprintf("read %s %d kB", name, len(text)>>10), func(b *testing.B) {
				for b.Loop() {
					read(b, string(text), nil)
				}
			})
			b.Run(fmt.Sprintf("write %s %d kB", name, len(text)>>10), func(b *testing.B) {
				for b.Loop() {
					_, _ = write(&large, nil)
				}
			})
		}
	}
}
