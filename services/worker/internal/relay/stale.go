package relay

import (
	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/services/worker/internal/upstream"
)

// endStaleSessions ends the sessions that no call could use any more, so that
// no stream stays open with old credentials or for a user who has left.
func (r *Relay) endStaleSessions(snapshot *catalog.Snapshot) {
	current := map[string]bool{} // by target ID
	r.pool.Keep(func(target *upstream.Target, user string) bool {
		if user != "" && !snapshot.Users.Get(user).GetActive() {
			return false
		}
		if _, known := current[target.ID]; !known {
			current[target.ID] = r.isCurrent(snapshot, target, user)
		}
		return current[target.ID]
	})
}

func (r *Relay) isCurrent(snapshot *catalog.Snapshot, target *upstream.Target, user string) bool {
	connector, instance := snapshot.Connectors[target.Connector], snapshot.Instances[target.Instance]
	if connector == nil || connector.MCP == nil || connector.Entry.Disabled || instance.GetDisabled() {
		return false
	}
	c, err := r.open(snapshot, connector, &pb.Draft{Instance: instance}, user, target.Owner)
	if err != nil {
		return false
	}
	now, _, err := r.connect(c)
	return err == nil && now.ID == target.ID
}
