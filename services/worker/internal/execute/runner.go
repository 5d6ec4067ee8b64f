// Package execute takes a call from the gateway's words to a masked result: it
// finds the operation, opens the secrets, and hands over to an executor.
package execute

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"
	"sync"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/budget"
	"github.com/wickgate/wickgate/internal/calllog"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/egress"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/services/worker/internal/call"
)

// sifting bounds how many large answers are masked and trimmed at once, since
// that takes several times their size and goes no faster than there are cores.
var sifting = make(chan struct{}, 2*runtime.GOMAXPROCS(0))

// A Runner runs calls. Set its fields before its first use.
type Runner struct {
	Catalog *catalog.Follower
	Masters *seal.Masters
	Guard   *egress.Guard
	Log     *slog.Logger
	Calls   *calllog.Log
	// Identity returns nil for a call that needs none.
	Identity func(*call.Call) call.Identity

	// The executors, one for each kind of operation.
	HTTP, Go, MCP call.Executor

	routes  sync.Map // instance id to *route
	routing sync.Mutex
	// Only Prepare touches these.
	keyring *pb.Keyring
	keys    *seal.Keys
}

// executor is the one place where the kind of an operation picks what runs it.
func (r *Runner) executor(c *call.Call) (call.Executor, error) {
	switch {
	case c.Connector.MCP != nil && (c.Operation != nil || c.Request.Relay.GetMethod() != ""):
		return r.MCP, nil
	case c.Operation == nil:
		return nil, fmt.Errorf("the connector %s has no operation %q", c.Connector.Key, c.Request.Operation)
	case c.Connector.Source == definition.SourceGo:
		return r.Go, nil
	}
	return r.HTTP, nil
}

// Prepare readies a snapshot to be served, or says why its secrets can't be opened.
func (r *Runner) Prepare(snapshot *catalog.Snapshot) error {
	if r.keys == nil || snapshot.Keyring != r.keyring {
		keys, err := seal.Unlock(r.Masters, snapshot.Keyring)
		if err != nil {
			return err
		}
		r.keyring, r.keys = snapshot.Keyring, keys
	}
	r.forgetRoutes(snapshot)
	_, err := catalog.Derive(&snapshot.Memo, func() (*seal.Keys, error) { return r.keys, nil })
	return err
}

// Keys returns the unlocked keyring of a snapshot.
func (r *Runner) Keys(snapshot *catalog.Snapshot) (*seal.Keys, error) {
	return catalog.Derive(&snapshot.Memo, func() (*seal.Keys, error) { return seal.Unlock(r.Masters, snapshot.Keyring) })
}

// Run runs one call. Whatever happens, a panic included, it returns a result without a secret.
func (r *Runner) Run(ctx context.Context, request *pb.Call, room *budget.Hold, emit func(*pb.Event)) (result *pb.Result) {
	c := &call.Call{Request: request, Room: room, Emit: emit}
	ctx, observed := observe(ctx, request)
	var err error
	defer func() {
		if value := recover(); value != nil {
			result = failed(ctx, c, c.Panicked(r.Log, value, debug.Stack()))
		}
		result.Trace = c.Trace
		observed.end(ctx, r.Calls, c, result, err)
	}()
	if result, err = r.run(ctx, c); err != nil {
		return failed(ctx, c, err)
	}
	return result
}

func (r *Runner) run(ctx context.Context, c *call.Call) (*pb.Result, error) {
	if err := r.resolve(ctx, c); err != nil {
		return nil, err
	}
	executor, err := r.executor(c)
	if err != nil {
		return nil, err
	}
	if err := r.Open(c); err != nil {
		return nil, err
	}
	selector, err := selectorOf(c) // a wrong one must stop the call before it is sent
	if err != nil {
		return nil, err
	}
	result, err := executor.Execute(ctx, c)
	if err != nil {
		return nil, err
	}
	if len(result.Body) > budget.Small {
		sifting <- struct{}{}
		defer func() { <-sifting }()
	}
	if err := finish(c, result); err != nil {
		return nil, err
	}
	if selector != nil && result.Status == pb.RunStatus_RUN_STATUS_SUCCESS {
		trim(result, selector)
	}
	return result, nil
}

// resolve finds what the call names, in the version that it names.
func (r *Runner) resolve(ctx context.Context, c *call.Call) (err error) {
	request := c.Request
	if c.Snapshot, err = r.Catalog.Current(ctx, request.Revision); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return call.Decline("%w", err)
	}
	if c.Keys, err = r.Keys(c.Snapshot); err != nil {
		return err
	}
	if draft := request.Draft; draft != nil {
		c.Instance = draft.Instance
		if c.Connector, err = catalog.NewConnector(&pb.Definition{Json: draft.Definition, Reach: draft.Reach}); err != nil {
			return fmt.Errorf("read the draft: %w", err)
		}
	} else {
		if c.Snapshot = r.Catalog.Serving(request.InstanceId, request.Version); c.Snapshot == nil {
			return call.Decline("the instance %s changed or was deleted while the call was on its way; call again", request.InstanceId)
		}
		c.Instance = c.Snapshot.Instances[request.InstanceId]
		c.Connector = c.Snapshot.Connectors[c.Instance.Connector]
		if c.Instance.PerUser {
			c.Owner = request.UserId
		}
	}
	c.Operation = c.Connector.Operation(request.Operation)
	return nil
}
