package endpoint

import (
	"crypto/sha256"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/rawjson"
	"github.com/wickgate/wickgate/services/gateway/internal/wire"
)

const (
	keepAliveEvery = 25 * time.Second
	minRefollow    = 250 * time.Millisecond
)

// A listener is a client's stream of notifications.
type listener struct {
	*exchange
	r *request
	// lists holds the notifications of changed lists that the client wants.
	lists []string
	// meta tags each notification of a modern client.
	meta []byte
	// news brings what workers announce, and a legacy session's word that its settings changed.
	news          chan *nats.Msg
	subscriptions []*nats.Subscription

	resources []string
	feed      feed
	// refollow fires when a broken feed is due another try.
	refollow <-chan time.Time
	delay    time.Duration
}

func (x *exchange) newListener(r *request) *listener {
	return &listener{exchange: x, r: r, news: make(chan *nats.Msg, 64)}
}

// subscribe serves a modern client's subscriptions/listen.
func (x *exchange) subscribe(r *request) wire.Reply {
	defer x.closeStream()
	if failure := x.openStream(); failure != nil {
		return failure
	}
	l, wanted, meta := x.newListener(r), r.params.Notifications, wire.Object{mcp.MetaKeySubscriptionID: r.ID}
	defer l.close()
	l.meta = wire.Marshal(meta)
	honoured, err := l.hearLists(wanted.ToolsListChanged, wanted.PromptsListChanged, wanted.ResourcesListChanged)
	if err != nil {
		return unavailable(err)
	}
	if len(wanted.Resources) > 0 && x.server.Describe().offers("resources", "subscribe") {
		if err := checkSubscriptions(wanted.Resources); err != nil {
			return wire.InvalidParams("%v", err)
		}
		if failure, failed := x.relay(r, func() error { return l.setResources(wanted.Resources) }).(*wire.Error); failed {
			return failure
		}
		honoured["resourceSubscriptions"] = wanted.Resources
	}
	x.out.notify(wire.Notification(mcp.MethodNotificationSubscriptionsAcknowledged, wire.Object{"_meta": meta, "notifications": honoured}))
	l.run()
	return wire.Object{"resultType": "complete", "_meta": meta}
}

// listenLegacy serves a legacy client's GET.
func (x *exchange) listenLegacy() *wire.Error {
	defer x.closeStream()
	if failure := x.openStream(); failure != nil {
		return failure
	}
	l := x.newListener(&request{revision: wire.November2025})
	defer l.close()
	_, err := l.hearLists(true, true, true)
	if err == nil && x.caller.Session != "" && x.server.Describe().Connector != "" {
		if err = l.hear(streamSubject(x.sessionKey())); err == nil {
			_ = l.loadResources() // it is tried again
			err = x.sessions.conn.Flush()
		}
	}
	if err != nil {
		return unavailable(err)
	}
	l.run()
	return nil
}

// hearLists returns those of the wanted changes that the server announces.
func (l *listener) hearLists(tools, prompts, resources bool) (wire.Object, error) {
	server, honoured := l.server.Describe(), wire.Object{}
	for list, heard := range map[string]bool{
		"tools":     tools && server.ListChanges,
		"prompts":   prompts && server.offers("prompts", "listChanged"),
		"resources": resources && server.offers("resources", "listChanged"),
	} {
		if heard {
			honoured[list+"ListChanged"], l.lists = true, append(l.lists, "notifications/"+list+"/list_changed")
		}
	}
	if server.Connector == "" {
		return honoured, nil
	}
	return honoured, l.hear(bus.ListChangeSubject)
}

func (l *listener) hear(subject string) error {
	subscription, err := l.sessions.conn.ChanSubscribe(subject, l.news)
	if err == nil {
		l.subscriptions = append(l.subscriptions, subscription)
	}
	return err
}

func (l *listener) close() {
	for _, subscription := range l.subscriptions {
		_ = subscription.Unsubscribe() // it fails only with the connection
	}
}

// run returns when the client leaves or loses access, or the gateway stops.
func (l *listener) run() {
	l.out.keepAlive()
	keepAlive, keepSettings := time.NewTicker(keepAliveEvery), time.NewTicker(bus.StateLifetime/3)
	defer keepAlive.Stop()
	defer keepSettings.Stop()
	served, user, tools := l.caller.Snapshot.Tools, l.caller.User, l.fingerprint()
	for {
		reloaded := l.runner.Catalog.Changed()
		if l.authenticate() != nil {
			return
		}
		// Most revisions are about other users.
		if l.caller.Snapshot.Tools != served || !proto.Equal(l.caller.User, user) {
			before := tools
			if served, user, tools = l.caller.Snapshot.Tools, l.caller.User, l.fingerprint(); tools != before {
				l.listChanged(mcp.MethodNotificationToolsListChanged)
			}
		}
		if l.server == nil {
			return
		}
		select {
		case <-l.request.Context().Done():
			return
		case <-l.stopping:
			return
		case <-keepAlive.C:
			l.out.keepAlive()
		case <-keepSettings.C:
			l.keepSettings()
		case msg := <-l.news:
			l.take(msg)
		case update, open := <-l.feed.updates:
			if open {
				l.send(update.Method, update.Params)
			} else {
				l.feed.updates = nil
				l.retryLater()
			}
		case <-l.refollow:
			_ = l.setResources(l.resources) // it is tried again
		case <-reloaded:
		}
	}
}

func (l *listener) listChanged(method string) {
	if slices.Contains(l.lists, method) {
		l.send(method, nil)
	}
}

func (l *listener) send(method string, params []byte) {
	members := rawjson.Members(params)
	meta := rawjson.Members(members.Get("_meta"))
	meta.Delete(mcp.MetaKeySubscriptionID)
	members.Delete("_meta")
	if meta = append(meta, rawjson.Members(l.meta)...); len(meta) > 0 {
		members.Set("_meta", meta.JSON())
	}
	l.out.notify(wire.RelayedMessage("", method, members.JSON()))
}

func (l *listener) take(msg *nats.Msg) {
	if msg.Subject != bus.ListChangeSubject {
		var refusal []byte
		if err := l.loadResources(); err != nil {
			refusal = []byte(err.Error())
		}
		_ = msg.Respond(refusal) // whoever asked then times out
		return
	}
	// Tools are announced once they are synced, and only if this caller's have changed.
	var change pb.ListChange
	if proto.Unmarshal(msg.Data, &change) == nil && change.Connector == l.server.Describe().Connector && change.Method != mcp.MethodNotificationToolsListChanged {
		l.listChanged(change.Method)
	}
}

func (x *exchange) fingerprint() string {
	hash := sha256.New()
	if x.server != nil {
		for _, tool := range x.server.Tools(wire.July2026) {
			hash.Write(tool)
		}
	}
	return string(hash.Sum(nil))
}
