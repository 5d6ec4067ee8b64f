package worker_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
)

func wantNotice(t *testing.T, result *pb.Result, want string) {
	t.Helper()
	if !strings.Contains(result.Notice, want) || want == "" && result.Notice != "" {
		t.Errorf("got the notice %q, want %q", result.Notice, want)
	}
}

func TestSelectTrimsAMaskedAnswer(t *testing.T) {
	r := newRig(t).start()
	var seen atomic.Int32
	const body = `{"id":9007199254740993,"price":1.10,"key":"%s"}`
	r.serve(`"select":"[id, price]",`+request("POST", "/"), func(w http.ResponseWriter, _ *http.Request) {
		seen.Add(1)
		fmt.Fprintf(w, body, apiKey)
	})
	selecting := func(expression string) *pb.Result { return r.begin(&pb.Call{Select: expression}).result() }
	wantError(t, selecting("id["), failure, "select", "JMESPath")
	if seen.Load() != 0 {
		t.Error("a call with a wrong select was sent")
	}
	wantBody(t, r.call("{}"), "[9007199254740993,1.10]")
	wantBody(t, selecting("[starts_with(key, 'sk_'), reverse(key)]"), `[false,"]yek_ipa:deksam["]`)
	whole := selecting("sum(id)")
	wantBody(t, whole, fmt.Sprintf(body, masked))
	wantNotice(t, whole, "select failed")
}

// A site maps a request's query to its Link header and body, separated by a line break.
type site map[string]string

func (s site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	link, body, found := strings.Cut(s[r.URL.RawQuery], "\n")
	if !found || r.Header.Get("X-Api-Key") != apiKey {
		http.NotFound(w, r)
		return
	}
	answering(200, body, "Link", link)(w, r)
}

func TestPagesAreFollowed(t *testing.T) {
	r := newRig(t).start()
	big := `"` + strings.Repeat("x", 3<<20) + `"`
	for _, tt := range []struct {
		name, paginate, arguments string
		site                      site
		want, notice              string
	}{
		{"by Link header", `"style":"link"`, "", site{
			"":        `<?at=0>; rel="prev"; title="a, <b>; rel=next", <?at=a,b>; rel="last NEXT"` + "\n[1.10]",
			"at=a,b":  "</?at=none>;rel=next\n[ ]",
			"at=none": "\n[9007199254740993]",
		}, "[1.10,9007199254740993]", ""},
		{"by a link in the body", `"style":"link","items":"results","next":"next"`, "", site{
			"": "\n" + `{"results":[1],"next":"?at=2"}`, "at=2": "\n" + `{"results":[2],"next":null}`,
		}, "[1,2]", ""},
		{"by cursor", `"style":"cursor","input":"at","items":"data","next":"more && data[-1]"`, "", site{
			"": "\n" + `{"data":["a&b"],"more":true}`, "at=a%26b": "\n" + `{"data":["c"],"more":false}`,
		}, `["a&b","c"]`, ""},
		{"by number, to an empty page", `"style":"page","input":"at"`, "", site{"at=1": "\n[1]", "at=2": "\n[2]", "at=3": "\n[]"}, "[1,2]", ""},
		{"by number, from the caller's to a 404", `"style":"page","input":"at"`, `{"at":"2"}`, site{"at=2": "\n[2]", "at=3": "\n[3]"}, "[2,3]", ""},
		{"to the page limit", `"style":"cursor","input":"at","items":"data","next":"next","max_pages":2`, "", site{
			"": "\n" + `{"data":[1],"next":9007199254740993}`, "at=9007199254740993": "\n" + `{"data":[2],"next":"c"}`,
		}, "[1,2]", `More remain: call again with at set to "c"`},
		{"to the last page, at the limit", `"style":"link","max_pages":1`, "", site{"": "<?at=1>; rel=last\n[1]"}, "[1]", ""},
		{"to a page that leaves the cursor out", `"style":"cursor","input":"at","items":"data","next":"next"`, "", site{
			"": "\n" + `{"data":[1],"next":"b"}`, "at=b": "\n" + `{"data":[2]}`,
		}, "[1,2]", ""},
		{"not past an only page that says so", `"style":"cursor","input":"at","items":"data","next":"meta.next"`, "", site{
			"": "\n" + `{"data":[1],"meta":{"next":null}}`,
		}, "[1]", ""},
		{"not if next is misspelt", `"style":"cursor","input":"at","items":"data","next":"meta.nxt"`, "", site{
			"": "\n" + `{"data":[1],"meta":{"next":"b"}}`,
		}, "[1]", "nothing at paginate.next (meta.nxt)"},
		{"not if its condition is misspelt", `"style":"page","input":"at","items":"data","next":"stat == 'more'"`, "", site{
			"at=1": "\n" + `{"data":[1],"state":"more"}`,
		}, "[1]", "nothing at paginate.next"},
		{"not if the API sends no Link header", `"style":"link"`, "", site{"": "\n[1]"}, "[1]", "no Link header"},
		{"to the size limit", `"style":"page","input":"at"`, "", site{"at=1": "\n[" + big + "]", "at=2": "\n[1," + big + "]"}, "[" + big + "]", `4 MB limit. More may remain: call again with at set to "2"`},
		{"not in a circle", `"style":"link"`, "", site{"": "<?at=2>; rel=next\n[1]", "at=2": "<?at=2>; rel=next\n[2]"}, "[1,2]", "already fetched"},
		{"not if the number is ignored", `"style":"page","input":"at"`, "", site{"at=1": "\n[1]", "at=2": "\n[1]"}, "[1]", "same page again"},
		{"not if items is wrong", `"style":"link","items":"rows"`, "", site{"": "\n" + `{"data":[1]}`}, `{"data":[1]}`, "paginate.items (rows)"},
	} {
		r.serve(`"inputs":[{"key":"at"}],"paginate":{`+tt.paginate+`},`+request("GET", "/?at={{.in.at}}"), tt.site.ServeHTTP)
		t.Run(tt.name, func(t *testing.T) {
			result := r.call(tt.arguments)
			wantBody(t, result, tt.want)
			wantNotice(t, result, tt.notice)
		})
	}
}

func TestAnOnlyPageIsNotDoubtedOnceNextHasFoundAPage(t *testing.T) {
	r := newRig(t).start()
	r.serve(`"inputs":[{"key":"at"}],"paginate":{"style":"cursor","input":"at","items":"data","next":"next"},`+request("GET", "/?at={{.in.at}}"),
		site{"": "\n" + `{"data":[1],"next":"b"}`, "at=b": "\n" + `{"data":[2]}`}.ServeHTTP)
	wantNotice(t, r.call(`{"at":"b"}`), "Either it is the only page")
	wantBody(t, r.call("{}"), "[1,2]")
	wantNotice(t, r.call(`{"at":"b"}`), "")
}

func TestANextLinkToAnotherOriginIsNotFollowed(t *testing.T) {
	r := newRig(t)
	other := r.upstream(func(http.ResponseWriter, *http.Request) { t.Error("the other origin was called") })
	r.config.EgressAllow = []string{other.Listener.Addr().String()}
	r.start().serve(`"paginate":{"style":"link"},`+request("GET", "/"), site{"": "<" + other.URL + ">; rel=next\n[1]"}.ServeHTTP)
	result := r.call("{}")
	wantBody(t, result, "[1]")
	wantNotice(t, result, "another origin")
}

func TestAFailedPageFailsTheCall(t *testing.T) {
	r := newRig(t).start()
	r.serve(`"paginate":{"style":"link"},`+request("GET", "/"), site{"": "<?at=2>; rel=next\n[1]"}.ServeHTTP)
	wantError(t, r.call("{}"), failure, "page 2", "HTTP 404")
}

func TestRetries(t *testing.T) {
	r := newRig(t).start()
	drop := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	for _, tt := range []struct {
		name, op  string
		failures  int32
		failing   http.HandlerFunc
		wantSent  int32
		wantError string
	}{
		{"are off by default", request("GET", "/"), 1, answering(503, ""), 1, "HTTP 503"},
		{"outlast a failure", `"retry":{},` + request("GET", "/"), 2, answering(429, "", "Retry-After", "0"), 3, ""},
		{"outlast a dropped connection", `"retry":{},"read_only":true,` + request("POST", "/"), 1, drop, 2, ""},
		{"end", `"retry":{"attempts":2},` + request("GET", "/"), 9, answering(502, ""), 2, "after 2 attempts"},
		{"skip a lasting failure", `"retry":{},` + request("GET", "/"), 1, answering(404, ""), 1, "HTTP 404"},
		{"don't come before Retry-After", `"retry":{},` + request("GET", "/"), 1, answering(429, "", "Retry-After", "120"), 1, "Retry-After: 120"},
		{"read Retry-After as a date", `"retry":{},` + request("GET", "/"), 1, answering(503, "", "Retry-After", "Fri, 01 Jan 2100 00:00:00 GMT"), 1, "2100"},
	} {
		var sent atomic.Int32
		r.serve(tt.op, func(w http.ResponseWriter, req *http.Request) {
			if sent.Add(1) <= tt.failures {
				tt.failing(w, req)
			}
		})
		result := r.call("{}")
		if sent.Load() != tt.wantSent || (result.Status == success) != (tt.wantError == "") || !strings.Contains(result.Error, tt.wantError) {
			t.Errorf("retries %s: sent %d times, got %v", tt.name, sent.Load(), result)
		}
	}
}
