// Package call is what every kind of operation is given and gives back.
package call

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/budget"
	"github.com/wickgate/wickgate/internal/calllog"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/egress"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/services/worker/internal/mask"
)

// An Executor runs one kind of operation. It need not mask its result or its
// error, and may leave a successful result's status unset.
type Executor interface {
	Execute(ctx context.Context, c *Call) (*pb.Result, error)
}

// An Identity adds a token to a call's requests, and has the call mask it. It may outlive the call.
type Identity interface {
	Authorize(ctx context.Context, target *url.URL, header http.Header) error
	// Challenged is told of a 401 or 403, and reports whether the request
	// should go again. It goes again once; retried says that it has.
	Challenged(ctx context.Context, resp *http.Response, retried bool) (again bool, err error)
	// Epoch changes when the upstream would see someone else.
	Epoch() int64
}

// A Call is one run of an operation, with its secrets open. Keep nothing of it afterwards.
type Call struct {
	Request   *pb.Call
	Snapshot  *catalog.Snapshot
	Keys      *seal.Keys
	Connector *catalog.Connector
	// Operation is nil for an MCP request other than tools/call.
	Operation *catalog.Operation
	// Instance is the saved instance or the draft; for a clone, its base.
	Instance *pb.Instance
	// Owner is the user whose own credentials take the place of the instance's, if it is per-user.
	Owner string
	// Config has every config of the definition, with defaults applied.
	Config map[string]string
	// Arguments is a JSON object with the caller's tokens opened; Inputs holds its members.
	Arguments jsontext.Value
	Inputs    map[string]jsontext.Value
	Transport *egress.Transport
	// Identity is nil unless the connector uses OAuth or SSO.
	Identity Identity
	// Room must be asked before much of an answer is read.
	Room *budget.Hold
	// Emit sends an event to the caller as it is, without blocking. It fills in the call's id.
	Emit func(*pb.Event)
	// Trace is the request as it was sent, if the caller wants it and the executor has one.
	Trace *pb.Trace

	// Masking takes two passes. In one, a caller could overlap a guess with a
	// config secret, and tell from the mask whether the guess was right.
	mu           sync.Mutex
	system, user *mask.Masker
}

// A Failure is an error that decides more of a result than its message.
type Failure struct {
	Err        error
	HTTPStatus int
	// Declined says that nothing was run, and that another worker may be able to.
	Declined bool
}

func (f *Failure) Error() string { return f.Err.Error() }
func (f *Failure) Unwrap() error { return f.Err }

// Decline returns the error of a call that should go to another worker.
func Decline(format string, args ...any) error {
	return &Failure{Err: fmt.Errorf(format, args...), Declined: true}
}

// A TimeoutError is the cause with which WithTimeout ends a context.
type TimeoutError struct {
	After time.Duration
	// ByCaller says that the limit was the caller's, not the instance's.
	ByCaller bool
}

func (e *TimeoutError) Error() string {
	if e.ByCaller {
		return fmt.Sprintf("timed out after %s, the call's timeout_ms; raise it, or ask for less", e.After)
	}
	return fmt.Sprintf("timed out after %s; ask for less, or have an admin raise the instance's timeout", e.After)
}

// Is makes a TimeoutError a context.DeadlineExceeded.
func (e *TimeoutError) Is(target error) bool { return target == context.DeadlineExceeded }

// WithTimeout bounds ctx by the instance's timeout, or fallback if it has none,
// and by the time that the caller waits. Every executor starts with it.
func (c *Call) WithTimeout(ctx context.Context, fallback time.Duration) (context.Context, context.CancelFunc) {
	limit := &TimeoutError{After: fallback}
	if seconds := c.Instance.GetTimeoutSeconds(); seconds > 0 {
		limit.After = time.Duration(seconds) * time.Second
	}
	if waits := time.Duration(c.Request.TimeoutMs) * time.Millisecond; waits > 0 && waits < limit.After {
		limit.After, limit.ByCaller = waits, true
	}
	return context.WithTimeoutCause(ctx, limit.After, limit)
}

// Progress tells the caller, if they asked, how far the call is. It never blocks.
func (c *Call) Progress(progress, total float64, message string) {
	if c.Request.WantProgress {
		c.Emit(&pb.Event{Kind: &pb.Event_Progress{Progress: &pb.Progress{
			Progress: progress, Total: total, Message: c.Excerpt(message, maxProgress),
		}}})
	}
}

const maxProgress = 4 << 10

// Hide adds secrets that the caller must never get back.
func (c *Call) Hide(secrets ...mask.Secret) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.system = c.system.With(secrets...)
}

// HideForUser adds secrets of the caller's own, masked with tokens from Token.
func (c *Call) HideForUser(secrets ...mask.Secret) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.user = c.user.With(secrets...)
}

// Token returns a mask that the caller can redeem, unless value holds a secret that isn't theirs.
func (c *Call) Token(value string) string {
	if system, _ := c.maskers(); system.Holds([]byte(value)) {
		return mask.Label("config")
	}
	return c.Keys.SealForUser(value, c.Request.UserId)
}

// Learn also hides what a template made of the secrets in sent, or cut to the given lengths.
func (c *Call) Learn(sent string, cuts ...int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.system, c.user = c.system.Cut(cuts).Learn(sent), c.user.Cut(cuts).Learn(sent)
}

// HasShortSecret reports whether a secret is too short to be found in every encoding.
func (c *Call) HasShortSecret() bool {
	system, user := c.maskers()
	return system.HasShort() || user.HasShort()
}

func (c *Call) maskers() (system, user *mask.Masker) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.system, c.user
}

// MaskBody masks data. JSON stays valid.
func (c *Call) MaskBody(body []byte) ([]byte, error) {
	system, user := c.maskers()
	body, err := system.Body(body)
	if err != nil {
		return nil, err
	}
	return user.Body(body)
}

// MaskText masks a message, and makes it the valid UTF-8 that gRPC insists on.
func (c *Call) MaskText(text string) string {
	system, user := c.maskers()
	return strings.ToValidUTF8(user.Text(system.Text(text)), "\ufffd")
}

// Excerpt masks a message, then cuts it to about limit bytes and says so.
func (c *Call) Excerpt(text string, limit int) string {
	masked := c.MaskText(text)
	if len(masked) <= limit {
		return masked
	}
	return fmt.Sprintf("%s… (cut from %d bytes)", strings.ToValidUTF8(masked[:limit], ""), len(masked))
}

// ErrSecretInBinary is the error of an answer that can't be masked.
var ErrSecretInBinary = errors.New("the answer is binary and holds a secret, so it was withheld; ask the upstream for a text format")

// HoldsSecret reports whether data has a secret in it.
func (c *Call) HoldsSecret(data []byte) bool {
	system, user := c.maskers()
	return system.Holds(data) || user.Holds(data)
}

// Panicked logs a panic, masked, and returns the error that fails this call alone.
func (c *Call) Panicked(log *slog.Logger, value any, stack []byte) error {
	message := c.MaskText(fmt.Sprint(value))
	log.Error("an operation panicked", "run_id", calllog.RunID(c.Request.RunId), "instance", c.Request.InstanceId, "operation", c.Request.Operation, "panic", message, "stack", string(stack))
	return fmt.Errorf("the operation panicked: %s; the worker's log has the stack", message)
}
