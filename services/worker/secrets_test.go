package worker_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/seal"
)

const withNote = `"inputs":[{"key":"note"},{"key":"pin","secret":true},{"key":"card","schema":{"type":"object"}}],
	"request":{"method":"POST","url_template":"{{.cfg.base_url}}/","headers":{"X-Api-Key":"{{.cfg.api_key}}"},"content_type":"application/json",
	"body_template":"{\"note\":{{.in.note}},\"pin\":{{.in.pin}},\"card\":{{.in.card}}}"}`

// recording returns a handler that echoes the body, and the bodies that it got.
func recording() (http.HandlerFunc, chan string) {
	got := make(chan string, 8)
	return func(w http.ResponseWriter, r *http.Request) {
		body := must(io.ReadAll(r.Body))
		got <- string(body)
		_, _ = w.Write(body)
	}, got
}

func (r *rig) clone(baseURL string) *pb.Clone {
	return &pb.Clone{
		Id: "sw_1", Config: map[string]string{"base_url": baseURL},
		Secrets: map[string]string{"api_key": must(seal.WithPublicKey(r.entries[0].GetKeyring(), "the-clones-key", seal.ConfigBinding("sw_1", "api_key")))},
	}
}

func TestASecretIsMaskedBeforeAnErrorIsCut(t *testing.T) {
	r := newRig(t).start()
	r.serve(request("GET", "/"), answering(401, strings.Repeat("x", 1990)+apiKey+" is wrong"))
	if result := r.call("{}"); result.Status != failure || strings.Contains(result.Error, "sk_") {
		t.Errorf("got %v", result)
	}
}

func TestABinaryAnswerThatHoldsASecretIsWithheld(t *testing.T) {
	r := newRig(t).start()
	for _, secret := range []string{apiKey, strings.Join(strings.Split(apiKey, ""), "\x00")} {
		r.serve(request("GET", "/"), answering(200, "\xff"+secret, "Content-Type", "application/zip"))
		wantError(t, r.call("{}"), failure, "holds a secret")
	}
}

func TestARedirectCannotCopyASecretToAnotherOrigin(t *testing.T) {
	r := newRig(t)
	var reached atomic.Int32
	other := r.upstream(func(w http.ResponseWriter, req *http.Request) { reached.Add(1); echo(w, req) })
	r.config.EgressAllow = []string{other.Listener.Addr().String()}
	r.start().serve(request("GET", "/"), answering(302, "", "Location", other.URL+"/?key="+url.QueryEscape(apiKey)))
	wantError(t, r.call("{}"), failure, "secret in the URL")
	r.serve(request("GET", "/"), answering(302, "", "Location", other.URL+"/file"))
	wantBody(t, r.call("{}"), " /file ")
	if reached.Load() != 1 {
		t.Errorf("the other origin got %d requests", reached.Load())
	}
}

func TestACallersTokensAreOpenedAndComeBackAsTokens(t *testing.T) {
	r := newRig(t).start()
	handler, got := recording()
	r.serve(withNote, handler)
	note, number := r.keys.SealForUser(`pa"ss word`, user), r.keys.SealForUser("4242424242424242", user)
	result := r.call(fmt.Sprintf(`{"note":%q,"card":{"number":%q}}`, note, number))
	wantBody(t, result, fmt.Sprintf(`{"note":%q,"card":{"number":%q}}`, note, number))
	if sent := <-got; sent != `{"note":"pa\"ss word","card":{"number":"4242424242424242"}}` {
		t.Errorf("the upstream got %s", sent)
	}

	var echoed map[string]string
	r.check(json.Unmarshal(r.call(`{"pin":"4711"}`).Body, &echoed))
	if pin, err := r.keys.OpenForUser(echoed["pin"], user); pin != "4711" {
		t.Errorf("a secret input came back as %q: %v", echoed["pin"], err)
	}
}

func TestATokenCannotCarryAValueThatItsInputForbids(t *testing.T) {
	r := newRig(t).start()
	r.serve(`"inputs":[{"key":"env","widget":"dropdown","options":"dev|qa"},{"key":"v","hidden":true,"default":"2"}],`+
		request("GET", "/{{.in.v}}?env={{.in.env}}"), answering(200, "sent"))
	with := func(env string) *pb.Result {
		return r.call(fmt.Sprintf(`{"env":%q,"v":"2"}`, r.keys.SealForUser(env, user)))
	}
	wantBody(t, with("qa"), "sent")
	wantError(t, with("prod"), failure, "must be one of")
	wantError(t, with(seal.UserPrefix+"prod"), failure, "holds another token")
}

func TestATokenTakesTheTypeOfItsPlace(t *testing.T) {
	r := newRig(t).start()
	handler, got := recording()
	r.serve(`"inputs":[{"key":"n","widget":"number"},{"key":"o","schema":{"properties":{"n":{"type":"integer"},"s":{"type":"string"}}}}],`+
		`"request":{"method":"POST","url_template":"{{.cfg.base_url}}/","content_type":"application/json","body_template":"[{{.in.n}},{{.in.o}}]"}`, handler)
	arguments := func(text string) string {
		return fmt.Sprintf(`{"n":%q,"o":{"n":%[1]q,"s":%[1]q}}`, r.keys.SealForUser(text, user))
	}
	const account = "9007199254740993"
	if result := r.call(arguments(account)); result.Status != success || strings.Contains(string(result.Body), account) {
		t.Fatalf("got %v", result)
	}
	if sent, want := <-got, strings.ReplaceAll(`[N,{"n":N,"s":"N"}]`, "N", account); sent != want {
		t.Errorf("the upstream got %s, want %s", sent, want)
	}
	wantError(t, r.call(arguments(`1,"admin":true`)), failure, "must be a number")
}

func TestNoOtherSealedValueIsOpened(t *testing.T) {
	r := newRig(t).start()
	handler, got := recording()
	r.serve(withNote, handler)
	wantError(t, r.call(fmt.Sprintf(`{"note":%q}`, r.keys.SealForUser("bob's", "bob"))), failure, "/note", "wick_encrypt")
	for _, value := range []string{masked, r.keys.Seal(apiKey, seal.ConfigBinding("main", "api_key"))} {
		arguments := fmt.Sprintf(`{"note":%q}`, value)
		if r.call(arguments); <-got != arguments {
			t.Errorf("%s was changed on its way", value)
		}
	}
}

func TestASecretInputCannotTestAGuessAtAConfigSecret(t *testing.T) {
	r := newRig(t).start()
	r.serve(withNote, answering(200, "your key is "+apiKey))
	for _, guess := range []string{"your key is s", "your key is t", apiKey} {
		wantBody(t, r.call(fmt.Sprintf(`{"pin":%q}`, guess)), "your key is "+masked)
	}
}

func TestADraftRunsUnsavedValuesAndTracesThemMasked(t *testing.T) {
	r := newRig(t).start()
	var basic string
	server := r.upstream(func(w http.ResponseWriter, req *http.Request) {
		basic = req.Header.Get("Authorization")
		fmt.Fprint(w, basic, " ", req.Header.Get("X-Start"))
	})
	result := r.begin(&pb.Call{WantTrace: true, Draft: &pb.Draft{Instance: r.instance("shop", server.URL), Definition: shop(`"request":{
		"method":"POST","url_template":"{{.cfg.base_url}}/?key={{.cfg.api_key}}","content_type":"application/xml","body_template":"<k>{{upper .cfg.api_key}}</k>",
		"headers":{"Authorization":"Basic {{b64 (lower .cfg.api_key)}}","X-Start":"{{printf \"%.12s\" .cfg.api_key}}"}}`)}}).result()
	if basic != "Basic "+base64.StdEncoding.EncodeToString([]byte(strings.ToLower(apiKey))) {
		t.Errorf("the upstream got %s", basic)
	}
	wantBody(t, result, "Basic [masked:base64] "+masked)
	want := &pb.Trace{Method: "POST", Url: server.URL + "/?key=" + masked, Body: "<k>" + masked + "</k>", Headers: map[string]string{
		"Authorization": "Basic [masked:base64]", "X-Start": masked, "Content-Type": "application/xml",
	}}
	if diff := cmp.Diff(want, result.Trace, protocmp.Transform()); diff != "" {
		t.Error(diff)
	}
}

func TestACloneHasOnlyItsOwnConfigAndNoPrivateOriginOfItsOwn(t *testing.T) {
	r := newRig(t).start()
	keys := make(chan string, 4)
	handler := func(w http.ResponseWriter, req *http.Request) { keys <- req.Header.Get("X-Api-Key"); echo(w, req) }
	base := r.serve(request("GET", "/"), handler)
	wantBody(t, r.begin(&pb.Call{Clone: r.clone(base.URL + "/staging")}).result(), masked+" /staging/ ")
	wantError(t, r.begin(&pb.Call{Clone: r.clone(r.upstream(handler).URL)}).result(), failure, "private address", "allow list")
	wantError(t, r.begin(&pb.Call{Clone: &pb.Clone{Id: "sw_2"}}).result(), failure, "needs setup", "base_url, api_key")
	if key := <-keys; key != "the-clones-key" || len(keys) > 0 {
		t.Errorf("the upstreams got %s and %d more", key, len(keys))
	}
}

func TestALoginInAClonesSealedURLIsMasked(t *testing.T) {
	r := newRig(t).start()
	base := r.serve(request("GET", "/"), func(w http.ResponseWriter, req *http.Request) {
		_, password, _ := req.BasicAuth()
		answering(200, "got "+password)(w, req)
	})
	clone, address := r.clone(""), strings.Replace(base.URL, "://", "://ana:hunter2hunter2@", 1)
	clone.Secrets["base_url"] = must(seal.WithPublicKey(r.entries[0].GetKeyring(), address, seal.ConfigBinding("sw_1", "base_url")))
	wantBody(t, r.begin(&pb.Call{Clone: clone}).result(), "got [masked:base_url]")
}
