package gofunc

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/wickgate/wickgate/internal/budget"
	"github.com/wickgate/wickgate/internal/egress"
	"github.com/wickgate/wickgate/internal/sdk"
	"github.com/wickgate/wickgate/services/worker/internal/answer"
	"github.com/wickgate/wickgate/services/worker/internal/call"
	"github.com/wickgate/wickgate/services/worker/internal/mask"
)

// A host is the sdk.Host and the progress reporter of one call.
type host struct {
	call       *call.Call
	lastStatus atomic.Int32
	// unsure says that a write may have taken effect, whatever the function made of that.
	unsure atomic.Bool

	mu     sync.Mutex
	tokens map[string]string
	// masked values are handed to the call in one go, since each handing rebuilds its masker.
	masked []mask.Secret
}

// CallOf returns the call that a built-in connector's context belongs to.
func CallOf(ctx context.Context) *call.Call { return sdk.HostOf(ctx).(*host).call }

func (h *host) RoundTrip(req *http.Request) (*http.Response, error) {
	// In other operations, each request's method says whether it is a write.
	if op := h.call.Operation; op.Destructive || op.ReadOnly {
		req = req.WithContext(egress.MarkWrite(req.Context(), op.Destructive))
	}
	if auth := req.Header.Get("Authorization"); auth != "" && h.call.HasShortSecret() {
		h.call.Learn(auth)
	}
	resp, err := h.call.Transport.RoundTrip(req)
	if err == nil {
		h.lastStatus.Store(int32(resp.StatusCode))
		if resp.StatusCode != http.StatusSwitchingProtocols && (resp.ContentLength < 0 || resp.ContentLength > budget.Small) {
			resp.Body = h.call.Room.Meter(req.Context(), resp.Body, answer.MaxSize)
		}
	} else if errors.Is(err, egress.ErrUnknownOutcome) {
		h.unsure.Store(true)
	}
	return resp, err
}

func (h *host) checkRedirect(next *http.Request, via []*http.Request) error {
	err := answer.CheckRedirect(h.call, next, via)
	if err != http.ErrUseLastResponse && via[0].Method != next.Method { //nolint:errorlint // net/http compares it the same way
		h.unsure.Store(true) // the write was taken, even if fetching its result fails
	}
	return err
}

func (h *host) Report(progress, total int, message string) {
	h.hideMasked()
	h.call.Progress(float64(progress), float64(total), message)
}

func (h *host) Mask(value string) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	token, known := h.tokens[value]
	if !known {
		if h.tokens == nil {
			h.tokens = map[string]string{}
		}
		token = h.call.Token(value)
		h.tokens[value], h.masked = token, append(h.masked, mask.Secret{Value: value, Mask: token})
	}
	return token
}

func (h *host) hideMasked() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.call.HideForUser(h.masked...)
	h.masked = nil
}
