// Package doctor checks a deployment from the inside, and says what to fix.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/checkup"
	"github.com/wickgate/wickgate/services/control/internal/admin"
	"github.com/wickgate/wickgate/services/control/internal/trail"
)

const (
	// patience bounds the whole examination, whatever is down.
	patience = 10 * time.Second
	// maxSkew leaves room for a message that was slow on its way.
	maxSkew = 5 * time.Second
	// namesShown keeps a check of thousands of instances to a line.
	namesShown = 10
)

// A Doctor examines the deployment that one replica of control is part of.
type Doctor struct {
	*admin.Admin
	Trail *trail.Trail
	// BusConfig is how control reaches NATS.
	BusConfig bus.Config
}

// Examine changes nothing. A part that can't be examined is a failed check.
func (d *Doctor) Examine(ctx context.Context) []adminapi.Check {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	parts := []struct {
		name    string
		examine func(context.Context, checkup.Part) error
	}{
		{"postgres", d.postgres}, {"nats", d.nats}, {"streams", d.streams}, {"audit", d.audit}, {"siem", d.siem},
		{"replicas", d.replicas}, {"links", d.links}, {"master key", d.masterKey}, {"clocks", d.clocks}, {"certificates", d.certificates},
		{"instances", d.instances}, {"mcp servers", d.servers},
	}
	reports := make([]checkup.Report, len(parts))
	var running sync.WaitGroup
	for i, part := range parts {
		running.Go(func() {
			reports[i].Examine(part.name, func(p checkup.Part) {
				if err := part.examine(ctx, p); err != nil {
					p.Fail("fix the other failures first; control's log may say more", "this could not be checked: %v", err)
				}
			})
		})
	}
	running.Wait()
	return slices.Concat(reports...)
}

func list(names []string) string {
	if len(names) > namesShown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:namesShown], ", "), len(names)-namesShown)
	}
	return strings.Join(names, ", ")
}
