package doctor

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/checkup"
)

const (
	// Records reach Postgres within a second or so, even under load.
	lateRecord, stuckRecord = 30 * time.Second, 5 * time.Minute
	// safeCopies is the fewest servers that can lose one and still agree.
	safeCopies = 3
	silentCopy = 5 * time.Second
)

func (d *Doctor) nats(ctx context.Context, p checkup.Part) error {
	if !d.Bus.IsConnected() {
		p.Fail("start NATS, and check WICKGATE_NATS_URL", "control can't reach NATS; a gateway that can't either refuses calls")
		return nil
	}
	dialling, cancel := context.WithTimeout(ctx, dialWait)
	defer cancel()
	monitor, err := bus.Connect(dialling, d.BusConfig, bus.Monitor, d.Log)
	var servers []bus.ServerState
	if err == nil {
		defer monitor.Close()
		checkCertificates(p, monitor)
		servers, err = monitor.Servers(ctx)
	} else if errors.Is(err, context.DeadlineExceeded) {
		p.Fail("with TLS, check the certificates and CAs of both, and send NATS a SIGHUP so that it reads its files again",
			"control can't make a new connection to NATS, so a service that restarts may not either: %v", err)
		return nil
	}
	if err != nil {
		p.Warn(`give NATS the user "monitor" of deploy/nats.conf`, "the sync setting and the room of NATS can't be read: %v", err)
		return nil
	}
	if size := servers[0].ClusterSize; len(servers) < size {
		p.Warn("start the others, or mend their links, before another fails", "only %d of %d servers answer", len(servers), size)
	}
	for _, s := range servers {
		if !s.SyncsAlways {
			p.Fail(`set "sync_interval: always" in its jetstream block, as deploy/nats.conf does`,
				"%s confirms audit records that are not on disk, so a power cut can lose them", s.Name)
		}
		p.Room("the store of "+s.Name, s.Stored, s.MaxStored, "give it a larger disk or max_file_store; when it is full, calls are refused")
		if s.Skew.Abs() > maxSkew {
			p.Warn(syncClocks, "the clock of %s is %s from control's", s.Name, s.Skew.Abs().Round(time.Second))
		}
	}
	p.Pass("servers: %d; each syncs every record and has room", len(servers))
	return nil
}

// checkCertificates needs a new connection: an old one shows what may have been renewed since.
func checkCertificates(p checkup.Part, conn *bus.Conn) {
	state, err := conn.TLSConnectionState()
	if err != nil || len(state.VerifiedChains) == 0 {
		return
	}
	holder := "NATS"
	for _, certificate := range state.VerifiedChains[0] {
		p.Expiry(holder, certificate.NotBefore, certificate.NotAfter)
		holder = "the CA " + certificate.Subject.CommonName
	}
}

func (d *Doctor) streams(ctx context.Context, p checkup.Part) error {
	if !d.Bus.IsConnected() {
		return nil
	}
	for _, name := range []string{bus.CatalogStream, bus.AuditStream, bus.StateStream, bus.ApprovalStream} {
		stream, err := d.Bus.JS.Stream(ctx, name)
		if err != nil {
			p.Fail("start the NATS servers that are down: a stream needs most of its copies; control makes a missing one again", "%s does not answer: %v", name, err)
			return nil
		}
		checkStream(p, stream.CachedInfo(), d.Bus.ConnectedClusterName() != "")
	}
	p.Pass("every stream is on disk, with all its copies current")
	return nil
}

func checkStream(p checkup.Part, info *jetstream.StreamInfo, clustered bool) {
	cfg := info.Config
	if cfg.Storage != jetstream.FileStorage || cfg.PersistMode == jetstream.AsyncPersistMode {
		p.Fail("once the audit has caught up, delete the stream; control makes it again", "%s is not synced to disk", cfg.Name)
	}
	if cfg.Name == bus.AuditStream && (cfg.Discard != jetstream.DiscardNew || cfg.MaxAge > 0) {
		p.Fail("run: nats stream edit AUDIT --discard new --max-age 0s", "AUDIT is set to drop records that are not in Postgres yet")
	}
	if clustered && cfg.Replicas < safeCopies {
		p.Warn("start control with --nats-replicas 3, and run: nats stream edit "+cfg.Name+" --replicas 3",
			"%s has too few copies (%d) to outlast the loss of a server", cfg.Name, cfg.Replicas)
	}
	if info.Cluster != nil {
		for _, peer := range info.Cluster.Replicas {
			// A copy is briefly behind at each write. Active is zero if the leader has never heard from it.
			if peer.Offline || peer.Active > silentCopy || !peer.Current && peer.Active == 0 {
				p.Warn("start that NATS server, or mend its link, before another fails", "the copy of %s on %s is out of date", cfg.Name, peer.Name)
			}
		}
	}
	p.Room(cfg.Name, info.State.Bytes, cfg.MaxBytes, "raise its limit; when AUDIT is full, calls are refused")
}

func (d *Doctor) audit(ctx context.Context, p checkup.Part) error {
	if !d.Bus.IsConnected() {
		return nil
	}
	backlog, err := d.Bus.AuditBacklog(ctx)
	if err != nil {
		return err
	}
	if age := time.Since(backlog.FirstTime); backlog.Msgs > 0 && age > lateRecord {
		report := p.Warn
		if age > stuckRecord {
			report = p.Fail
		}
		report("unless this shrinks, see control's log, and give Postgres more room or speed",
			"%d records wait for Postgres, the oldest for %s", backlog.Records, age.Round(time.Second))
	}
	p.Pass("%d records are on their way to Postgres", backlog.Records)
	return nil
}
