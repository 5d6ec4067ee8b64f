package relay

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/rawjson"
	"github.com/wickgate/wickgate/services/worker/internal/call"
	"github.com/wickgate/wickgate/services/worker/internal/upstream"
)

const (
	// announceDelay gathers a burst of announcements, from all of a server's sessions, into one.
	announceDelay = 50 * time.Millisecond
	minRewatch    = time.Second
	maxRewatch    = time.Minute
)

type change struct{ connector, method string }

// announce tells control to re-sync, and gateways to tell their clients.
func (r *Relay) announce(c change) {
	if _, waiting := r.announcing.LoadOrStore(c, nil); waiting {
		return
	}
	time.AfterFunc(announceDelay, func() {
		r.announcing.Delete(c)
		if data, err := proto.Marshal(&pb.ListChange{Connector: c.connector, Method: c.method}); err == nil {
			_ = r.bus.Publish(bus.ListChangeSubject, data) // Without NATS, nobody could act on it.
		}
	})
}

// A watch listens to one server, for as long as its target stays the same.
type watch struct {
	target string
	stop   context.CancelFunc
}

// Run listens to every server that announces changes to its lists. When ctx
// ends, it ends every session.
func (r *Relay) Run(ctx context.Context) error {
	var running sync.WaitGroup
	defer r.pool.Close()
	defer running.Wait()
	defer r.suspended.Range(func(ticket, _ any) bool { r.abandon(ticket); return true })
	watches := map[string]watch{}
	for starting := true; ; {
		changed, snapshot := r.runner.Catalog.Changed(), r.runner.Catalog.Latest()
		wanted := r.watchable(snapshot)
		maps.DeleteFunc(watches, func(key string, w watch) bool {
			if wanted[key] != w.target {
				w.stop()
			}
			return wanted[key] != w.target
		})
		for key, target := range wanted {
			if _, watched := watches[key]; !watched {
				watchCtx, stop := context.WithCancel(ctx)
				watches[key] = watch{target, stop}
				missed := starting
				running.Go(func() { r.keepWatching(watchCtx, key, missed) })
			}
		}
		r.endStaleSessions(r.runner.Catalog.Latest())
		starting = starting && snapshot.Revision == 0
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
		}
	}
}

// watchable returns the target ID of each connector that should be listened to.
func (r *Relay) watchable(snapshot *catalog.Snapshot) map[string]string {
	ids := map[string]string{}
	for key, connector := range snapshot.Connectors {
		if server := connector.MCP; server == nil || server.Synced == nil || connector.Entry.Disabled ||
			!bytes.Contains(server.Synced.Capabilities, []byte("listChanged")) {
			continue
		}
		if target, _, err := r.asSystem(snapshot, key); err == nil {
			ids[key] = target.ID
		}
	}
	return ids
}

// firstInstances holds each connector's enabled instance with the lowest id, of those with an account if any has one.
type firstInstances map[string]*pb.Instance

// asSystem connects with the account of a connector's first instance.
func (r *Relay) asSystem(snapshot *catalog.Snapshot, key string) (*upstream.Target, upstream.Caller, error) {
	first, _ := catalog.Derive(snapshot.Tools, func() (firstInstances, error) {
		first := firstInstances{}
		for _, id := range slices.Backward(slices.Sorted(maps.Keys(snapshot.Instances))) {
			instance := snapshot.Instances[id]
			if !instance.Disabled && (snapshot.Accounts.Get(id) != nil || snapshot.Accounts.Get(first[instance.Connector].GetId()) == nil) {
				first[instance.Connector] = instance
			}
		}
		return first, nil
	})
	connector := snapshot.Connectors[key]
	if connector == nil || connector.MCP == nil {
		return nil, upstream.Caller{}, context.Canceled // Run is about to end the watch.
	}
	c, err := r.open(snapshot, connector, &pb.Draft{Instance: first[key]}, "", "")
	if err != nil {
		return nil, upstream.Caller{}, err
	}
	return r.connect(c)
}

// keepWatching announces a change whenever it may have missed one.
func (r *Relay) keepWatching(ctx context.Context, key string, missed bool) {
	for delay := minRewatch; ; missed = true {
		began := time.Now()
		if target, caller, err := r.asSystem(r.runner.Catalog.Latest(), key); err == nil {
			catchUp := missed
			// A sync reports what is wrong with a server; this only tries again.
			_ = r.pool.Listen(ctx, target, &upstream.Listener{Caller: caller, Lists: true, Notify: func(method string, _ jsontext.Value) {
				if method == upstream.Acknowledged && catchUp {
					target.Changed("notifications/tools/list_changed")
				}
			}})
		}
		if time.Since(began) > maxRewatch {
			delay = minRewatch
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(delay):
			delay = min(2*delay, maxRewatch)
		}
	}
}

// listen sends a client what the server says between requests, such as updates of resources.
func (r *Relay) listen(ctx context.Context, c *call.Call, target *upstream.Target, caller upstream.Caller) error {
	l := &upstream.Listener{Caller: caller, LogLevel: c.Request.Relay.LogLevel, Notify: func(method string, params jsontext.Value) {
		notify(c, method, params)
	}}
	if err := json.Unmarshal(rawjson.Members(c.Arguments).Get("uris"), &l.Resources); err != nil {
		return err
	}
	return r.pool.Listen(ctx, target, l)
}
