package bus

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// Monitor is a user of NATS's system account, with control's password. It may only ask how JetStream is.
const Monitor Role = "monitor"

// serversWait is how long the other servers have to answer after one has.
const serversWait = 2 * time.Second

// A ServerState is how JetStream is on one server.
type ServerState struct {
	Name        string
	SyncsAlways bool
	Stored      uint64
	MaxStored   int64
	// ClusterSize counts the servers that are down too. It is 0 without a cluster.
	ClusterSize int
	// Skew is how far the server's clock is ahead of ours.
	Skew time.Duration
}

type jetStreamReport struct {
	Server struct {
		Name string    `json:"name"`
		Time time.Time `json:"time"`
	} `json:"server"`
	Data struct {
		Disabled bool   `json:"disabled"`
		Storage  uint64 `json:"storage"`
		Config   struct {
			MaxStorage int64 `json:"max_storage"`
			SyncAlways bool  `json:"sync_always"`
		} `json:"config"`
		Cluster struct {
			Size int `json:"cluster_size"`
		} `json:"meta_cluster"`
	} `json:"data"`
}

// Servers lists, by name, the servers with JetStream that answer: at least one. The connection must be Monitor's.
func (c *Conn) Servers(ctx context.Context) (servers []ServerState, _ error) {
	answers, err := c.SubscribeSync(c.NewInbox())
	if err != nil {
		return nil, err
	}
	defer answers.Unsubscribe() //nolint:errcheck // fails only once the connection is closed
	if err := c.PublishRequest("$SYS.REQ.SERVER.PING.JSZ", answers.Subject, nil); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, serversWait)
	defer cancel()
	for expected := 1; len(servers) < expected; {
		answer, err := answers.NextMsgWithContext(ctx)
		if errors.Is(err, context.DeadlineExceeded) && len(servers) > 0 {
			break
		} else if err != nil {
			return nil, err
		}
		var r jetStreamReport
		if err := json.Unmarshal(answer.Data, &r); err != nil {
			return nil, err
		}
		if expected = max(expected, r.Data.Cluster.Size); !r.Data.Disabled {
			servers = append(servers, ServerState{
				Name: r.Server.Name, SyncsAlways: r.Data.Config.SyncAlways, Stored: r.Data.Storage, MaxStored: r.Data.Config.MaxStorage,
				ClusterSize: r.Data.Cluster.Size, Skew: time.Until(r.Server.Time),
			})
		}
	}
	slices.SortFunc(servers, func(a, b ServerState) int { return strings.Compare(a.Name, b.Name) })
	return servers, nil
}
