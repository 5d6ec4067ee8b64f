package doctor

import (
	"context"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/checkup"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

func (d *Doctor) postgres(ctx context.Context, p checkup.Part) error {
	var (
		major, used, allowed int
		readOnly, durable    bool
		size                 string
	)
	err := d.DB.QueryRow(ctx, `
		SELECT current_setting('server_version_num')::int / 10000, current_setting('transaction_read_only')::bool,
			current_setting('fsync')::bool AND current_setting('synchronous_commit') <> 'off',
			(SELECT sum(numbackends)::int FROM pg_stat_database), current_setting('max_connections')::int,
			pg_size_pretty(pg_database_size(current_database()))`).Scan(&major, &readOnly, &durable, &used, &allowed, &size)
	if err != nil {
		return err
	}
	schema, err := store.SchemaVersion(ctx, d.DB)
	if err != nil {
		return err
	}
	if readOnly {
		p.Fail("point WICKGATE_DATABASE_URL at the primary, or give a full disk room", "the database is read-only, so no change or run can be stored")
	}
	if !durable {
		p.Warn("turn on fsync and synchronous_commit", "Postgres confirms writes that are not on disk, so a power cut can lose changes and runs")
	}
	if used*10 >= allowed*9 {
		p.Warn("raise max_connections, or put a pooler in front", "%d of %d connections are in use", used, allowed)
	}
	switch latest := store.LatestSchema(); {
	case schema > latest:
		p.Warn("finish the upgrade of control", "the schema is at %d, but this control knows only %d", schema, latest)
	case schema < latest:
		p.Fail("restart control, which migrates", "the schema is at %d, but this control needs %d", schema, latest)
	}
	p.Pass("Postgres %d holds %s on schema %d", major, size, schema)
	return nil
}

func (d *Doctor) siem(ctx context.Context, p checkup.Part) error {
	head, err := d.Trail.Head(ctx)
	for _, sink := range head.Sinks {
		if sink.Error != "" {
			p.Fail("check that it runs, and --siem-"+sink.Format+"-url and --siem-headers; it catches up by itself",
				"%s is %d batches behind: %s", sink.Host, sink.Behind, sink.Error)
		}
	}
	if len(head.Sinks) > 0 {
		p.Pass("no delivery is failing")
	}
	return err
}

func (d *Doctor) instances(ctx context.Context, p checkup.Part) error {
	instances, err := d.DescribeInstances(ctx, func(db store.DB) ([]*store.Instance, error) { return store.Instances.All(ctx, db) })
	if err != nil {
		return err
	}
	var lacking, signedOut []string
	for _, instance := range instances {
		switch {
		case instance.Status == adminapi.InstanceStatusDisabled:
		case instance.Status == adminapi.InstanceStatusNeedsSetup && len(instance.MissingKeys) > 0:
			lacking = append(lacking, instance.Spec.ID+" ("+list(instance.MissingKeys)+")")
		case instance.Status == adminapi.InstanceStatusNeedsSetup || instance.Account.Status == adminapi.AccountStatusNeedsAuthorization:
			signedOut = append(signedOut, instance.Spec.ID)
		}
	}
	if lacking != nil {
		p.Warn("run: wickgate instances set ID --set CONFIG=VALUE", "these lack a config: %s", list(lacking))
	}
	if signedOut != nil {
		p.Warn("run: wickgate connect ID", "these need a sign-in to their upstream: %s", list(signedOut))
	}
	p.Pass("none of %d needs setup", len(instances))
	return nil
}

func (d *Doctor) servers(ctx context.Context, p checkup.Part) error {
	connectors, err := store.Summaries(ctx, d.DB, "")
	var servers int
	var down []string
	for _, c := range connectors {
		if c.Disabled || c.Server.CheckedAt.IsZero() {
			continue
		}
		if servers++; !c.Server.Connected {
			down = append(down, c.Key+" ("+c.Server.Reason+")")
		}
	}
	if down != nil {
		p.Warn("start the server or correct its settings, then run: wickgate sync KEY", "disconnected: %s", list(down))
	}
	if servers > 0 {
		p.Pass("all %d are connected", servers)
	}
	return err
}
