package recipe_test

import (
	"fmt"
	"testing"

	"github.com/wickgate/wickgate/internal/recipe"
)

func TestR1PathValueStaysOneSegment(t *testing.T) {
	checkTargets(t, []example{
		{"/files/{{.in.a}}?v=1", `{"a":"q3/plan #2?.txt"}`, "/files/q3%2Fplan%20%232%3F.txt?v=1"},
		{"/files/{{urlquery .in.a}}", `{"a":"a b/c"}`, "/files/a%20b%2Fc"},
		{"/jobs/{{.in.a}}:get", `{"a":"x:delete;"}`, "/jobs/x%3Adelete%3B:get"},
		{"/{{.in.a}}", `{"a":"%2e%2e"}`, "/%252e%252e"},
		{"/%2{{.in.a}}", `{"a":"F"}`, "/%252F"},
		{"/a|b/é/{{.in.a}}", `{"a":"x/y"}`, "/a%7Cb/%C3%A9/x%2Fy"},
		{"/{{.cfg.api_key}}", `{}`, "/s3cr%2Ft%26%3D"},
		{"{{range .in.a}}/{{.}}{{end}}", `{"a":["x","y/z"]}`, "/x/y%2Fz"},
	})
}

func TestR2NumbersKeepTheirDigits(t *testing.T) {
	for _, n := range []string{"1750000000123", "9007199254740993", "1.10", "-0.5", "1e3"} {
		req := post(jsonType, `{"n":{{.in.n}},"s":"{{.in.n}}"}`)
		req.URLTemplate, req.Headers = base+"/{{.in.n}}?n={{.in.n}}", map[string]string{"X-N": `{{printf "%v" .in.n}}`}
		out := render(t, req, `{"n":`+n+`}`)
		got := fmt.Sprint(out.URL.RequestURI(), " ", out.Header.Get("X-N"), " ", string(out.Body))
		if want := fmt.Sprintf(`/%[1]s?n=%[1]s %[1]s {"n":%[1]s,"s":"%[1]s"}`, n); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestR4OmittedInputLeavesOutItsParameter(t *testing.T) {
	const query = "/?state={{.in.a}}&owner={{urlquery .in.b}}"
	checkTargets(t, []example{
		{query, `{"a":"open"}`, "/?state=open"},
		{query, `{"b":"me"}`, "/?owner=me"},
		{query, `{}`, "/"},
		{query, `{"a":"","b":null}`, "/?state=&owner="},
		{query, `{"a":0,"b":false}`, "/?state=0&owner=false"},
		{"/?q=is:{{.in.a}}&flag&e=", `{}`, "/?q=is:&flag&e="},
		{"/?u={{.cfg.unset}}&r={{.cfg.region}}&x={{.in.a.missing}}", `{"a":{}}`, "/?r=eu"},
	})
}

func TestR7DeclaredStyleDecidesHowArraysAreSent(t *testing.T) {
	const query, args = "/?ids={{.in.ids}}", `{"ids":[4,7]}`
	checkTargets(t, []example{{query, args, "/?ids=4&ids=7"}}, recipe.Field{Key: "ids"})
	checkTargets(t, []example{{query, args, "/?ids=4,7"}}, recipe.Field{Key: "ids", Explode: new(false)})
}

func TestEveryOpenAPIStyle(t *testing.T) {
	values := []string{`"x"`, `["x","y"]`, `{"k":1,"l":"m"}`}
	for _, c := range []struct {
		template string
		style    recipe.Style
		explode  bool
		want     [3]string
	}{
		{"/{{.in.p}}", recipe.StyleSimple, false, [3]string{"/x", "/x,y", "/k,1,l,m"}},
		{"/{{.in.p}}", recipe.StyleSimple, true, [3]string{"/x", "/x,y", "/k=1,l=m"}},
		{"/{{.in.p}}", recipe.StyleLabel, false, [3]string{"/.x", "/.x,y", "/.k,1,l,m"}},
		{"/{{.in.p}}", recipe.StyleLabel, true, [3]string{"/.x", "/.x.y", "/.k=1.l=m"}},
		{"/{{.in.p}}", recipe.StyleMatrix, false, [3]string{"/;P=x", "/;P=x,y", "/;P=k,1,l,m"}},
		{"/{{.in.p}}", recipe.StyleMatrix, true, [3]string{"/;P=x", "/;P=x;P=y", "/;k=1;l=m"}},
		{"/?p={{.in.p}}", recipe.StyleForm, false, [3]string{"/?p=x", "/?p=x,y", "/?p=k,1,l,m"}},
		{"/?p={{.in.p}}", recipe.StyleForm, true, [3]string{"/?p=x", "/?p=x&p=y", "/?k=1&l=m"}},
		{"/?p={{.in.p}}", recipe.StyleSpaceDelimited, false, [3]string{"/?p=x", "/?p=x+y", "/?p=k+1+l+m"}},
		{"/?p={{.in.p}}", recipe.StylePipeDelimited, false, [3]string{"/?p=x", "/?p=x%7Cy", "/?p=k%7C1%7Cl%7Cm"}},
		{"/?p={{.in.p}}", recipe.StylePipeDelimited, true, [3]string{"/?p=x", "/?p=x&p=y", "/?k=1&l=m"}},
		{"/?p={{.in.p}}", recipe.StyleTabDelimited, false, [3]string{"/?p=x", "/?p=x%09y", "/?p=k%091%09l%09m"}},
		{"/?p={{.in.p}}", recipe.StyleDeepObject, true, [3]string{"/?p=x", "/?p%5B0%5D=x&p%5B1%5D=y", "/?p%5Bk%5D=1&p%5Bl%5D=m"}},
		{"/?p={{.in.p}}", recipe.StyleJSON, false, [3]string{"/?p=%22x%22", "/?p=%5B%22x%22%2C%22y%22%5D", "/?p=%7B%22k%22%3A1%2C%22l%22%3A%22m%22%7D"}},
	} {
		for i, value := range values {
			checkTargets(t, []example{{c.template, `{"p":` + value + `}`, c.want[i]}},
				recipe.Field{Key: "p", Name: "P", Style: c.style, Explode: &c.explode})
		}
	}
	checkTargets(t, []example{{"/?p={{.in.p}}", `{"p":{"a":[{"b":"&"}]}}`, "/?p%5Ba%5D%5B0%5D%5Bb%5D=%26"}},
		recipe.Field{Key: "p", Style: recipe.StyleDeepObject})
}

func TestADeepObjectKeepsEmptyArraysAndItems(t *testing.T) {
	checkTargets(t, []example{
		{"/?p={{.in.p}}", `{"p":{"a":[],"b":{}}}`, "/?p%5Ba%5D="},
		{"/?p={{.in.p}}", `{"p":[{},1]}`, "/?p%5B0%5D=&p%5B1%5D=1"},
		{"/?p={{.in.p}}", `{"p":[]}`, "/?p="},
		{"/?p={{.in.p}}", `{"p":{}}`, "/"},
	}, recipe.Field{Key: "p", Style: recipe.StyleDeepObject})
}

func TestQueryValuesAreEscapedOnce(t *testing.T) {
	checkTargets(t, []example{
		{"/?q={{.in.a}}", `{"a":"a b&c=d#e+%"}`, "/?q=a+b%26c%3Dd%23e%2B%25"},
		{"/?q={{.in.a | urlquery}}", `{"a":"a b&"}`, "/?q=a+b%26"},
		{`/?q={{printf "x:%s" (urlquery .in.a) | upper}}`, `{"a":"a b"}`, "/?q=X%3AA+B"},
		{`/?q={{default "a b" (urlquery .in.a)}}`, `{}`, "/?q=a+b"},
		{"/?q={{js .in.a}}", `{"a":"\"&"}`, "/?q=%5C%22%26"},
		{"/?q=%{{.in.a}}%", `{"a":"26"}`, "/?q=%2526%25"},
		{"/?q={{.in.a}}", `{"a":{"k": 1}}`, "/?q=%7B%22k%22%3A1%7D"},
		{"/?q={{.in.a}}", `{"a":["",{"k":1},[2]]}`, "/?q=&q=%7B%22k%22%3A1%7D&q=%5B2%5D"},
		{"/?q=in:{{.in.a}}", `{"a":["x,y","z"]}`, "/?q=in:x%2Cy,z"},
		{"/?q={{.in.a}}&z=1", `{"a":[]}`, "/?z=1"},
	})
}

func TestBlocksBuildQueries(t *testing.T) {
	checkTargets(t, []example{
		{"/?{{range .in.a}}&id={{.id}}{{end}}", `{"a":[{"id":1},{},{"id":"&"}]}`, "/?id=1&id=%26"},
		{"/x{{if .in.a}}?a={{.in.a}}{{end}}", `{"a":false}`, "/x"},
		{"{{with .in.a}}/{{.}}{{else}}/all{{end}}", `{"a":"7"}`, "/7"},
		{`/{{if eq .in.a "x" "y"}}1{{else if ne .in.a "z"}}2{{else}}3{{end}}`, `{"a":"w"}`, "/2"},
		{"/?{{range $i, $v := .in.a}}k{{$.cfg.user}}={{$i}}-{{$v}}&{{end}}", `{"a":{"x":1}}`, "/?kana=x-1"},
	})
}

func TestLiteralURLsAreKept(t *testing.T) {
	for _, target := range []string{"/a%2Fb/%e2%82%ac//c/../d;v=1/", "/?a=%2f&a=b+c&x[y]={z}&flag", ""} {
		checkTargets(t, []example{{target, `{}`, target}})
	}
	checkTargets(t, []example{{"/a b?c=d e#top", `{}`, "/a%20b?c=d%20e"}})
}

func TestBaseURLAndOrigin(t *testing.T) {
	for _, c := range []struct{ template, base, want, origin string }{
		{base + "/ping", "https://h.test/v2/", "https://h.test/v2/ping", "https://h.test"},
		{base + "/ping", " HTTP://H.test:80/a%2Fb\n", "http://H.test:80/a%2Fb/ping", "http://h.test"},
		{base + "ping", "https://h.test:8443/v2/", "https://h.test:8443/v2/ping", "https://h.test:8443"},
		{base + "?a=1", "https://h.test/v2/", "https://h.test/v2/?a=1", "https://h.test"},
		{base + "/x?a=1", "https://[::1]:443/hook?k=v#f", "https://[::1]:443/hook/x?k=v&a=1", "https://[::1]"},
		{"https://{{.cfg.region}}.h.test/", "", "https://eu.h.test/", "https://eu.h.test"},
		{base + "://{{.cfg.user}}:81/", "http", "http://ana:81/", "http://ana:81"},
		{"{{if .cfg.live}}https://live.test{{else}}https://try.test{{end}}/x", "", "https://live.test/x", "https://live.test"},
	} {
		r, cfg := compile(t, get(c.template)), config("base_url", c.base)
		out, err := r.Render(cfg, nil)
		if err != nil {
			t.Fatalf("%s on %q: %v", c.template, c.base, err)
		}
		if origin, _ := r.Origin(cfg); out.URL.String() != c.want || origin != c.origin {
			t.Errorf("%s on %q gave %s at %s, want %s at %s", c.template, c.base, out.URL, origin, c.want, c.origin)
		}
	}
}

func TestUserOfBaseURLBecomesAHeader(t *testing.T) {
	out, err := compile(t, get(base+"/")).Render(config("base_url", "https://u:p%40@h.test"), nil)
	if err != nil || out.URL.String() != "https://h.test/" || out.Header.Get("Authorization") != "Basic dTpwQA==" {
		t.Errorf("got %+v, %v", out, err)
	}
}
