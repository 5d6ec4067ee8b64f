package doctor

import (
	"context"
	"slices"
	"time"

	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/checkup"
	"github.com/wickgate/wickgate/internal/fleet"
	"github.com/wickgate/wickgate/internal/version"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

const syncClocks = "run NTP on every machine; expiry of tokens and the order of runs go by these clocks"

func nameOf(peer fleet.Peer) string { return peer.Id + " on " + peer.Hostname }

// peersThat names the replicas of a role, or of all if it is empty, of which something holds.
func (d *Doctor) peersThat(role bus.Role, holds func(fleet.Peer) bool) (names []string) {
	for _, peer := range d.Roster.Peers(role) {
		if holds(peer) {
			names = append(names, nameOf(peer))
		}
	}
	return names
}

func (d *Doctor) replicas(ctx context.Context, p checkup.Part) error {
	if !d.Bus.IsConnected() {
		return nil
	}
	head, err := store.ReadHead(ctx, d.DB)
	if err != nil {
		return err
	}
	for _, peer := range d.Roster.Await(ctx, uint64(head.Revision)) {
		if peer.Error == "" {
			p.Fail("see its log and control's, and check its link to NATS", "%s is stuck at revision %d of %d", nameOf(peer), peer.Revision, head.Revision)
		}
	}
	for _, peer := range d.Roster.Peers("") {
		if peer.Error != "" {
			p.Fail("remove that cause, or replace the replica", "%s serves nothing: %s", nameOf(peer), peer.Error)
		}
	}
	serving := map[bus.Role]int{}
	for _, role := range []bus.Role{bus.Gateway, bus.Worker} {
		if serving[role] = len(d.peersThat(role, fleet.Peer.Serving)); serving[role] == 0 {
			p.Fail(`start "wickgate `+string(role)+`" on the same NATS as control; if one runs, see its log`, "no %s is serving, so every call fails", role)
		}
	}
	if others := d.peersThat("", func(peer fleet.Peer) bool { return peer.Version != version.String() }); others != nil {
		p.Warn("finish the upgrade", "control is version %s, but not so %s", version.String(), list(others))
	}
	p.Pass("gateways: %d, workers: %d; all serve revision %d on version %s", serving[bus.Gateway], serving[bus.Worker], head.Revision, version.String())
	return nil
}

func (d *Doctor) masterKey(ctx context.Context, p checkup.Part) error {
	head, err := store.ReadHead(ctx, d.DB)
	if err != nil {
		return err
	}
	held, err := d.Masters.IDs()
	if err != nil {
		p.Fail("put the key back before control restarts", "control can't read its master key: %v", err)
		return nil
	}
	lacking := func(id string) []string {
		return d.peersThat(bus.Worker, func(peer fleet.Peer) bool { return len(peer.MasterIds) > 0 && !slices.Contains(peer.MasterIds, id) })
	}
	inUse := head.Keyring.MasterId
	without := lacking(inUse)
	if !slices.Contains(held, inUse) {
		without = append(without, "control")
	}
	spare := d.peersThat(bus.Worker, func(peer fleet.Peer) bool { return len(peer.MasterIds) > 1 })
	if len(held) > 1 {
		spare = append(spare, "control")
	}
	switch {
	case without != nil:
		p.Fail("give each that key in WICKGATE_MASTER_KEY or its file", "the secrets are under key %s, which is not held by %s", inUse, list(without))
	case held[0] != inUse && lacking(held[0]) != nil:
		p.Warn("give them the new key, then run: wickgate key rotate", "a rotation to key %s is unfinished: it is not held by %s", held[0], list(lacking(held[0])))
	case held[0] != inUse || len(held) > 1 && d.Masters.Managed():
		p.Warn("run: wickgate key rotate", "a rotation to key %s is unfinished", held[0])
	case spare != nil && !d.Masters.Managed(): // up's worker reads the same file, a moment later
		p.Warn("finish the rotation: remove every other key", "the secrets are under key %s, but another is still held by %s", inUse, list(spare))
	}
	p.Pass("control and every worker hold key %s", inUse)
	return nil
}

func (d *Doctor) clocks(ctx context.Context, p checkup.Part) error {
	asked := time.Now()
	now, err := store.Now(ctx, d.DB)
	if err != nil {
		return err
	}
	if skew := max(asked.Sub(now), time.Until(now)); skew > maxSkew {
		p.Warn(syncClocks, "the clock of Postgres is %s from control's", skew.Round(time.Second))
	}
	for _, peer := range d.Roster.Peers("") {
		if peer.Skew.Abs() > maxSkew {
			p.Warn(syncClocks, "the clock of %s is %s from control's", nameOf(peer), peer.Skew.Abs().Round(time.Second))
		}
	}
	p.Pass("Postgres and every replica are within %s of control", maxSkew)
	return nil
}

func (d *Doctor) certificates(_ context.Context, p checkup.Part) error {
	if d.BusConfig.TLS == nil {
		return nil
	}
	own := d.BusConfig.TLS.Config().Certificates[0].Leaf
	p.Expiry("control", own.NotBefore, own.NotAfter)
	for _, peer := range d.Roster.Peers("") {
		if peer.CertificateUntil != 0 {
			p.Expiry(nameOf(peer), time.Unix(peer.CertificateFrom, 0), time.Unix(peer.CertificateUntil, 0))
		}
	}
	p.Pass("no certificate of a service is about to expire")
	return nil
}
