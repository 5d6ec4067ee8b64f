package mask_test

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/wickgate/wickgate/services/worker/internal/mask"
)

const hidden = "[masked:key]"

func masker(secret string) *mask.Masker { return mask.New(mask.Secret{Value: secret, Mask: hidden}) }

func b64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestBody(t *testing.T) {
	for _, tt := range []struct{ name, secret, body, want string }{
		{"plain", "sk_live_123", "key sk_live_123.", "key #."},
		{"PHP's slashes", "ab/cd+ef==", `{"a":"ab\/cd\u002Bef=="}`, `{"a":"#"}`},
		{"lower-case percent", "ab/cd+ef==", "?k=ab%2fcd%2bef%3d%3d&x", "?k=#&x"},
		{"encoded twice", "ab/cd+ef", "next=%3Fk%3Dab%252Fcd%252Bef", "next=%3Fk%3D#"},
		{"plus for space", "open the door", "q=open+the+door", "q=#"},
		{"JSON in JSON", `pa"ss\word`, `{"a":"{\"k\":\"pa\\\"ss\\\\word\"}"}`, `{"a":"{\"k\":\"#\"}"}`},
		{"XML in Go's JSON", "a<b&c>def", `["a\u0026lt;b\u0026amp;c\u0026gt;def"]`, `["#"]`},
		{"holds an escape itself", "100%25off", "100%25off 100%2525off", "# #"},
		{"many backslashes", strings.Repeat(`\`, 20) + "x", `"` + strings.Repeat(`\`, 40) + `x"`, `"#"`},
		{"upper and lower", "MixedCase9", "MIXEDCASE9 mixedcase9 mIXEDcASE9", "# # mIXEDcASE9"},
		{"base64 alone", "sk_live_1234x", b64("sk_live_1234x"), "#"},
		{"token of a stored header", "Bearer tok_12345", `{"token":"tok_12345","type":"Bearer"}`, `{"token":"#","type":"Bearer"}`},
		{"password of a stored header", "Basic " + b64("ana:hunter22"), "ana hunter22", "ana #"},
		{"one cookie", "lang=en; sid=s%3A0123456789", `{"lang":"en","sid":"s:0123456789"}`, `{"lang":"en","sid":"#"}`},
		{"path of a webhook", "https://hooks.example/services/T1/abcdefghijklmnop12", "no hook abcdefghijklmnop12 in services", "no hook # in services"},
		{"saved with a line break", "sk_live_123\n", "sk_live_123", "#"},
		{"as a number", "48151623", `{"pin":48151623,"id":9481516230}`, `{"pin":"#","id":9481516230}`},
		{"starts inside an escape", "nsecret1", `["\nsecret1"]`, `["#"]`},
		{"is JSON itself", `{"id":"a1","key":"b2"}`, `{"echo":{"id":"a1","key":"b2"}}`, `{"echo":{"id":"#","key":"#"}}`},
		{"short, as a whole value", "abc", `{"abc":"abc","b":"abcd abc","c":"\u0061bc"}`, `{"abc":"#","b":"abcd abc","c":"#"}`},
		{"short digits", "1", `{"n":1,"s":"1","t":"10"}`, `{"n":1,"s":"#","t":"10"}`},
		{"short, in text", "abc", "abc is here", "abc is here"},
		{"short, as the whole text", "abc", "abc\n", "#"},
		{"JSON Lines", "48151623", "[48151623]\n[1]\n", "[\"#\"]\n[1]\n"},
		{"empty", "", `{"a":""}`, `{"a":""}`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			got, err := masker(tt.secret).Body([]byte(tt.body))
			if want := strings.ReplaceAll(tt.want, "#", hidden); err != nil || string(got) != want {
				t.Errorf("got %s, %v; want %s", got, err, want)
			}
		})
	}
}

func TestTextMasksAShortSecretAsAWord(t *testing.T) {
	got := masker("abc").Text("GET /abcd?key=abc&h=Bearer%20abc failed")
	if want := "GET /abcd?key=" + hidden + "&h=Bearer%20" + hidden + " failed"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLearnHidesWhatATemplateMadeOfASecret(t *testing.T) {
	for secret, sent := range map[string]string{
		"pw":          b64("ana:pw"),
		"sk_live_123": b64("SK_LIVE_123"),
		"sk_live_456": b64(b64("sk_live_456")),
		"sk_live_789": fmt.Sprintf("%X", "sk_live_789"),
	} {
		got, _ := masker(secret).Learn("Basic " + sent).Body([]byte("you sent " + sent))
		if !strings.HasPrefix(string(got), "you sent [masked:") {
			t.Errorf("%s: got %s", secret, got)
		}
	}
}

func TestOverlappingSecretsLeaveNothingOfEither(t *testing.T) {
	m := mask.New(mask.Secret{Value: "abcdef1234", Mask: "A"}, mask.Secret{Value: "1234uvwxyz", Mask: "B"})
	if got := m.Text("<abcdef1234uvwxyz>"); got != "<A>" {
		t.Errorf("got %s", got)
	}
}

func TestThousandsOfSecretsAreAllMasked(t *testing.T) {
	var many []mask.Secret
	var body, want strings.Builder
	for i := range 3000 {
		many = append(many, mask.Secret{Value: fmt.Sprintf("user-%04d@shop.example", i), Mask: fmt.Sprint("M", i)})
		fmt.Fprintf(&body, "%s and %s are users\n", many[i].Value, url.QueryEscape(many[i].Value))
		fmt.Fprintf(&want, "M%d and M%d are users\n", i, i)
	}
	if got, err := mask.New(many...).Body([]byte(body.String())); err != nil || string(got) != want.String() {
		t.Errorf("got %.100s, %v", got, err)
	}
}

func TestATextThatNearlyMatchesEverywhereIsWithheld(t *testing.T) {
	_, err := masker(strings.Repeat("a", 5000) + "b").Body(bytes.Repeat([]byte("a"), 20_000))
	if !errors.Is(err, mask.ErrTooCostly) {
		t.Errorf("got %v", err)
	}
}

var secrets = rapid.StringOfN(rapid.RuneFrom([]rune("abcnuxXYZ0259 +/=%&#;\\\"'<>\n\t-_é€😀")), mask.MinLength, 40, -1).
	Filter(func(s string) bool { return s == strings.TrimSpace(s) })

// spellers each apply one kind of escaping, with a free choice for every character.
var spellers = []func(*rapid.T, string) string{spellJSON, spellURL, spellXML}

func spellJSON(t *rapid.T, text string) string {
	var out strings.Builder
	for _, r := range text {
		if format := rapid.SampledFrom([]string{"", "", `\u%04x`, `\u%04X`}).Draw(t, "json"); format != "" {
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, format, unit)
			}
		} else if r == '/' && rapid.Bool().Draw(t, "slash") {
			out.WriteString(`\/`)
		} else {
			quoted, _ := jsontext.AppendQuote(nil, string(r))
			out.Write(quoted[1 : len(quoted)-1])
		}
	}
	return out.String()
}

func spellURL(t *rapid.T, text string) string {
	var out strings.Builder
	for _, c := range []byte(text) {
		one := string([]byte{c})
		out.WriteString(rapid.SampledFrom([]string{
			url.QueryEscape(one), url.PathEscape(one), fmt.Sprintf("%%%02x", c), fmt.Sprintf("%%%02X", c),
		}).Draw(t, "url"))
	}
	return out.String()
}

func spellXML(_ *rapid.T, text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text))
	return out.String()
}

func TestNoEscapedSecretSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := secrets.Draw(t, "secret")
		text := rapid.SampledFrom([]string{secret, strings.ToUpper(secret), strings.ToLower(secret)}).Draw(t, "case")
		for range rapid.IntRange(0, 2).Draw(t, "layers") {
			text = spellers[rapid.IntRange(0, len(spellers)-1).Draw(t, "kind")](t, text)
		}
		before := strings.Repeat("~", rapid.IntRange(1, 40).Draw(t, "offset"))
		got, err := masker(secret).Body([]byte(before + text + "~"))
		if err != nil || !strings.HasPrefix(string(got), before+hidden) || strings.Contains(string(got), text) {
			t.Fatalf("%s gave %s, %v", text, got, err)
		}
		if last := secret[len(secret)-1]; last != '\\' && last != '%' && last != '&' && string(got) != before+hidden+"~" {
			t.Fatalf("%s left a rest: %s", text, got)
		}
	})
}

func TestNoBase64SecretSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := secrets.Draw(t, "secret")
		around := rapid.SliceOfN(rapid.Byte(), 0, 70)
		before, after := around.Draw(t, "before"), around.Draw(t, "after")
		alphabet := rapid.SampledFrom([]*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding}).Draw(t, "alphabet")
		text := alphabet.EncodeToString(append(append(before, secret...), after...))
		if cut := rapid.IntRange(1, 76).Draw(t, "line"); cut < len(text) {
			text = text[:cut] + rapid.SampledFrom([]string{"", "\n", "\r\n"}).Draw(t, "break") + text[cut:]
		}
		if kind := rapid.IntRange(-1, 1).Draw(t, "kind"); kind >= 0 {
			text = spellers[kind](t, text)
		}
		m := masker(secret)
		got, err := m.Body([]byte(text))
		if err != nil || !strings.Contains(string(got), hidden) || m.Holds(got) {
			t.Fatalf("%s gave %s, %v", text, got, err)
		}
	})
}

func TestBase64KeepsNoBitOfASecret(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		around := rapid.StringMatching(`[a-z:?>~]{0,7}`)
		before, after := around.Draw(t, "before")+":", around.Draw(t, "after")
		core := rapid.StringMatching(`[A-Z]{12,14}`).Draw(t, "core")
		cut, lineBreak := rapid.IntRange(1, 16).Draw(t, "line"), rapid.SampledFrom([]string{"", "\n", "\r\n"}).Draw(t, "break")
		spell := rapid.SampledFrom([]func(string) string{strings.Clone, url.QueryEscape, strconv.Quote}).Draw(t, "spelling")
		masked := func(label string) string {
			end := rapid.StringMatching(`[0-9a-z?>~]`)
			secret := end.Draw(t, label) + core + end.Draw(t, label)
			text := b64(before + secret + after)
			return masker(secret).Text(spell(text[:cut] + lineBreak + text[cut:]))
		}
		if one, other := masked("one"), masked("other"); one != other {
			t.Fatalf("two secrets left %q and %q", one, other)
		}
	})
}

func TestJSONStaysValidAndKeepsItsOtherValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := secrets.Draw(t, "secret")
		noise := rapid.StringOfN(rapid.RuneFrom([]rune("\\\"\n%&q😀")), 0, 4, -1)
		echo := spellJSON(t, noise.Draw(t, "before")+secret+noise.Draw(t, "after"))
		body, err := masker(secret).Body([]byte(`{"echo":"` + echo + `","id":9007199254740993,"price":1.10}`))
		var got struct {
			Echo string `json:"echo"`
		}
		if err != nil || json.Unmarshal(body, &got) != nil || strings.Contains(got.Echo, secret) ||
			!bytes.HasSuffix(body, []byte(`","id":9007199254740993,"price":1.10}`)) {
			t.Fatalf("got %s, %v", body, err)
		}
	})
}

func FuzzBodyKeepsJSONValid(f *testing.F) {
	f.Add(`ab"cd\ef`, []byte(`{"a":"ab\"cd\\ef","b":[1234567]}`))
	f.Add(`","b":[`, []byte(`{"a":"\ud83d\ude00","b":[1234567]}`))
	f.Fuzz(func(t *testing.T, secret string, body []byte) {
		valid := func(v []byte) bool { return jsontext.Value(v).IsValid(jsontext.AllowDuplicateNames(true)) }
		got, err := masker(secret).Body(body)
		if kind := jsontext.Value(body).Kind(); err == nil && (kind == '{' || kind == '[') && valid(body) && !valid(got) && utf8.ValidString(secret) {
			t.Errorf("%s became %s", body, got)
		}
	})
}

func BenchmarkMiss(b *testing.B) {
	row := `{"id":12345,"name":"Blue widget, large","url":"https://shop.example/items?id=12345&ref=a%20b","note":"In stock at the main warehouse and ready to ship.\nOrder today."},`
	for _, size := range []int{1 << 10, 256 << 10} {
		body := []byte(strings.Repeat(row, size/len(row)+1)[:size])
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.SetBytes(int64(size))
			b.ReportAllocs()
			for b.Loop() {
				_, _ = masker("sk_live_4eC39HqLyjWDarjtT1zdp7dc").Body(body)
			}
		})
	}
}
