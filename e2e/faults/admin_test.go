//go:build faults

package faults

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/wickgate/wickgate/internal/adminapi"
)

const api = adminapi.BasePath

// attempt makes a request of the admin API, which a fault may well defeat.
func attempt[Answer any](ctx context.Context, r *rig, method, url, body string) (answer Answer, ok bool) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return answer, false
	}
	request.Header.Set("Authorization", "Bearer "+r.Token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return answer, false
	}
	defer response.Body.Close()
	return answer, response.StatusCode == http.StatusOK && json.UnmarshalRead(response.Body, &answer) == nil
}

func (r *rig) issueToken(ctx context.Context) (adminapi.IssuedToken, bool) {
	return attempt[adminapi.IssuedToken](ctx, r, http.MethodPost, r.URL+api+"/tokens", fmt.Sprintf(`{"user":%q}`, r.insider.Email))
}

// revoke keeps the catalog changing, and tries each token that control says is revoked.
func (l *load) revoke() {
	issued, ok := l.rig.issueToken(l.ctx)
	if !ok {
		return
	}
	time.Sleep(5 * brisk)
	outcome, ok := attempt[adminapi.Outcome](l.ctx, l.rig, http.MethodDelete, l.url+api+"/tokens/"+issued.Token.ID, "")
	if !ok || len(outcome.Warnings) > 0 {
		return
	}
	for _, gateway := range l.rig.gateways {
		l.callers.Go(func() {
			c := newCall(revoked, l.allows)
			c.send(gateway.URL, issued.Secret, "wick_list", "{}")
			l.add(c)
		})
	}
}

// testCall makes a read through control, as the console's Test does.
func (r *rig) testCall(ctx context.Context) bool {
	result, _ := attempt[adminapi.CallResult](ctx, r, http.MethodPost, r.URL+api+"/calls", `{"instance":"shop","operation":"get","arguments":{"id":"read"}}`)
	return result.Status == adminapi.RunStatusSuccess
}

var waitingID = regexp.MustCompile(`waiting for approval (\w+)`)

// approveWrite has a write approved, and returns the function that then makes it.
func (t *trial) approveWrite() (spend func()) {
	c := newCall(approved, t.allows)
	arguments := fmt.Sprintf(`{"tool_id":%q,"params":{"id":%q}}`, c.tool, c.id)
	asking := newCall(approved, 0)
	asking.send(t.URL, t.insider.Token, "wick_execute", arguments)
	waiting := waitingID.FindStringSubmatch(asking.text)
	if waiting == nil {
		t.Fatalf("the call does not wait for approval: %s", asking.text)
	}
	t.CLI(t, "approvals", "approve", waiting[1])
	return func() {
		c.started = time.Now()
		c.send(t.URL, t.insider.Token, "wick_execute", arguments)
		t.add(c)
	}
}
