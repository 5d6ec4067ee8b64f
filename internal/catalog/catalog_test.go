package catalog_test

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/bus/bustest"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/fleet"
)

// A world stands in for control's database: one entry for each revision.
type world struct {
	t         *testing.T
	nats      *bus.Server
	conn      *bus.Conn
	publisher *catalog.Publisher

	mu      sync.Mutex
	entries []*pb.Entry
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{t: t, nats: bustest.Start(t)}
	w.conn = bustest.Connect(t, w.nats, bus.Control)
	w.publisher = catalog.NewPublisher(w.conn, w.since)
	return w
}

func (w *world) since(_ context.Context, after uint64) (uint64, []*pb.Entry, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return uint64(len(w.entries)), w.entries[min(int(after), len(w.entries)):], nil
}

func (w *world) commit(entry *pb.Entry) uint64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.entries = append(w.entries, entry)
	return uint64(len(w.entries))
}

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Error(err)
	}
}

func (w *world) publish(entry *pb.Entry) uint64 {
	revision := w.commit(entry)
	w.check(w.publisher.Publish(w.t.Context()))
	return revision
}

func (w *world) follow(prepare func(*catalog.Snapshot) error) *catalog.Follower {
	conn := bustest.Connect(w.t, w.nats, bus.Worker)
	member, err := fleet.Join(conn, fleet.Network{Memory: new(fleet.Memory)})
	w.check(err)
	follower := catalog.Follow(conn, member, prepare, slog.Default())
	var running sync.WaitGroup
	running.Go(func() { w.check(follower.Run(w.t.Context())) })
	w.t.Cleanup(running.Wait)
	return follower
}

func (w *world) reach(follower *catalog.Follower, revision uint64) *catalog.Snapshot {
	w.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		if snapshot, err := follower.Current(w.t.Context(), revision); err == nil {
			return snapshot
		}
	}
	w.t.Fatalf("revision %d never came", revision)
	return nil
}

func user(id string) *pb.Entry { return &pb.Entry{Value: &pb.Entry_User{User: &pb.User{Id: id}}} }

func definition(version int64, description string) *pb.Entry {
	json := fmt.Appendf(nil, `{"key":"shop","description":%q}`, description)
	return &pb.Entry{Value: &pb.Entry_Definition{Definition: &pb.Definition{Key: "shop", Version: version, Json: json}}}
}

func TestADefinitionMayBeLargerThanAMessage(t *testing.T) {
	w := newWorld(t)
	follower := w.follow(nil)
	noise := make([]byte, 3*bus.MaxMessageBytes)
	rand.Read(noise)
	w.publish(user("ana"))
	large := w.reach(follower, w.publish(definition(1, hex.EncodeToString(noise)))).Connectors["shop"]
	if large.Description != hex.EncodeToString(noise) {
		t.Error("the definition arrived changed")
	}
	// The next change compacts the stream into a snapshot.
	if w.reach(follower, w.publish(user("bo"))).Connectors["shop"] != large {
		t.Error("an unchanged connector was compiled again")
	}
}

func TestRacingPublishersLoseNothingAcrossCompactions(t *testing.T) {
	w := newWorld(t)
	early := w.follow(nil)
	var writers sync.WaitGroup
	for writer := range 3 {
		publisher := catalog.NewPublisher(w.conn, w.since)
		writers.Go(func() {
			for n := range 250 {
				w.commit(user(fmt.Sprint(writer, "-", n)))
				w.check(publisher.Publish(t.Context()))
			}
		})
	}
	writers.Wait()
	removal := user("0-0")
	removal.Removed = true
	revision := w.publish(removal)
	for _, follower := range []*catalog.Follower{early, w.follow(nil)} {
		if users := w.reach(follower, revision).Users; len(slices.Collect(users.All())) != 749 || users.Get("0-0") != nil {
			t.Errorf("has %d users", len(slices.Collect(users.All())))
		}
	}
}

func TestALostStreamIsRepaired(t *testing.T) {
	w := newWorld(t)
	follower := w.follow(nil)
	w.reach(follower, w.publish(user("ana")))
	w.check(w.conn.JS.DeleteStream(t.Context(), bus.CatalogStream))
	if users := w.reach(follower, w.publish(user("bo"))).Users; len(slices.Collect(users.All())) != 2 {
		t.Errorf("has %v", users)
	}
}

func TestAReplicaThatCannotConfirmItsCatalogStopsServing(t *testing.T) {
	w := newWorld(t)
	follower := w.follow(nil)
	w.reach(follower, w.publish(user("ana")))
	w.nats.Close()
	for deadline := time.Now().Add(time.Minute); follower.Ready(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still ready")
		}
	}
	ended, end := context.WithCancel(t.Context())
	end()
	if _, err := follower.Current(ended, 0); !errors.Is(err, catalog.ErrStale) {
		t.Errorf("got %v", err)
	}
}

func TestAReplicaThatRejectsARevisionIsNamedAndStopsServing(t *testing.T) {
	w := newWorld(t)
	roster, err := fleet.Watch(t.Context(), w.conn, fleet.Network{}, bus.Worker)
	w.check(err)
	follower := w.follow(func(s *catalog.Snapshot) error {
		if s.Users.Get("bad") != nil {
			return errors.New("can't serve it")
		}
		return nil
	})
	w.reach(follower, w.publish(user("ana")))
	lagging := roster.Await(t.Context(), w.publish(user("bad")))
	if len(lagging) != 1 || lagging[0].Error != "can't serve it" || follower.Ready() {
		t.Errorf("lagging: %v; ready: %v", lagging, follower.Ready())
	}
}

func TestACallOnItsWayFindsTheVersionThatWasReplaced(t *testing.T) {
	w := newWorld(t)
	follower := w.follow(nil)
	w.publish(&pb.Entry{Value: &pb.Entry_Instance{Instance: &pb.Instance{Id: "eu", Connector: "shop"}}})
	w.reach(follower, w.publish(definition(1, "old")))
	w.reach(follower, w.publish(definition(2, "new")))
	if old := follower.Serving("eu", 1); old == nil || old.Connectors["shop"].Description != "old" || follower.Serving("eu", 3) != nil {
		t.Errorf("got %v", old)
	}
}

func TestAReplicaThatIsBehindCanWaitForWhatIsPublished(t *testing.T) {
	w := newWorld(t)
	follower := w.follow(func(*catalog.Snapshot) error {
		time.Sleep(20 * time.Millisecond)
		return nil
	})
	w.reach(follower, w.publish(user("ana")))
	revision := w.publish(user("bo"))
	if follower.AwaitPublished(t.Context()); follower.Latest().Revision != revision {
		t.Errorf("it serves revision %d; want %d", follower.Latest().Revision, revision)
	}
}
