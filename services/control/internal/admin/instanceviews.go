package admin

import (
	"context"
	"maps"

	"github.com/jackc/pgx/v5"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/access"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

func blankInstance() *store.Instance {
	return &store.Instance{Config: map[string]string{}, Secrets: map[string]string{}, Ops: map[string]bundle.OpSwitch{}}
}

// instanceSpec leaves out the secrets, and whatever v has no config or operation for.
func instanceSpec(i *store.Instance, v *version) bundle.Instance {
	s := i.Settings
	spec := bundle.Instance{
		ID: i.ID, Connector: i.Connector, Label: s.Label, Note: s.Note, Disabled: s.Disabled, OmitContent: s.OmitContent, PerUser: s.PerUser,
		Config: maps.Clone(i.Config), Tags: i.Tags, Ops: maps.Clone(i.Ops),
		AllowSessionConfig: s.AllowSessionConfig, TimeoutSeconds: s.TimeoutSeconds, RateLimitRPM: s.RateLimitRPM,
		UserRateLimitRPM: s.UserRateLimitRPM, MaxConcurrency: s.MaxConcurrency, ApprovalTTLSeconds: s.ApprovalTTLSeconds,
	}
	maps.DeleteFunc(spec.Config, func(key, _ string) bool { return v.config(key) == nil })
	maps.DeleteFunc(spec.Ops, func(key string, _ bundle.OpSwitch) bool { return v.operation(key) == nil })
	if s.CA != "" || s.Cert != "" {
		spec.TLS = &bundle.TLS{CA: s.CA, Cert: s.Cert}
	}
	return spec
}

// instanceEntry takes every tag for a filter tag.
func instanceEntry(i *store.Instance) *pb.Instance {
	s := i.Settings
	entry := &pb.Instance{
		Id: i.ID, Connector: i.Connector, Label: s.Label, Note: s.Note, Disabled: s.Disabled, OmitContent: s.OmitContent, PerUser: s.PerUser,
		Config: i.Config, Secrets: maps.Clone(i.Secrets), FilterTags: i.Tags, Ops: map[string]*pb.OpSwitch{},
		AllowSessionConfig: s.AllowSessionConfig, TimeoutSeconds: uint32(s.TimeoutSeconds), RateLimitRpm: uint32(s.RateLimitRPM),
		UserRateLimitRpm: uint32(s.UserRateLimitRPM), MaxConcurrency: uint32(s.MaxConcurrency),
		ApprovalTtlSeconds: uint32(s.ApprovalTTLSeconds), ConfigRevision: s.ConfigRevision,
	}
	delete(entry.Secrets, store.TLSKey)
	for key, opSwitch := range i.Ops {
		entry.Ops[key] = &pb.OpSwitch{
			Enabled: opSwitch.Enabled, AdminOnly: opSwitch.AdminOnly, Approval: opSwitch.Approval, RateLimitRpm: uint32(opSwitch.RateLimitRPM),
		}
	}
	if s.CA != "" || s.Cert != "" {
		entry.Tls = &pb.ClientTLS{CaPem: s.CA, CertPem: s.Cert, SealedKey: i.Secrets[store.TLSKey]}
	}
	return entry
}

func missingKeys(i *store.Instance, v *version) []string {
	return access.MissingConfig(instanceEntry(i), v.Definition)
}

func describeInstance(i *store.Instance, v *version, account *store.Account) adminapi.Instance {
	described := adminapi.Instance{
		Spec: instanceSpec(i, v), Status: adminapi.InstanceStatusReady, MissingKeys: missingKeys(i, v),
		LinkedTags: linkedTags(v.Definition), Revision: i.Revision, UpdatedAt: i.UpdatedAt,
	}
	for key := range i.Secrets {
		if key == store.TLSKey {
			described.Spec.TLS.Key = adminapi.Mask
		} else if v.config(key) != nil {
			described.Spec.Config[key] = adminapi.Mask
		}
	}
	if _, usesOAuth := v.OAuth(); usesOAuth {
		described.Account = describeAccount(account)
	}
	if i.Settings.Disabled {
		described.Status = adminapi.InstanceStatusDisabled
	} else if access.Lack(instanceEntry(i), v.Definition, account != nil) != "" {
		described.Status = adminapi.InstanceStatusNeedsSetup
	}
	return described
}

// DescribeInstances returns the instances that find gives as the API shows them, with secrets masked.
func (a *Admin) DescribeInstances(ctx context.Context, find func(store.DB) ([]*store.Instance, error)) (described []adminapi.Instance, err error) {
	snapshot, err := a.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	err = store.View(ctx, a.DB, func(tx pgx.Tx) error {
		instances, err := find(tx)
		if err != nil {
			return err
		}
		served, err := servedVersionsFrom(ctx, tx, snapshot, pluck(instances, connectorOf))
		if err != nil {
			return err
		}
		accounts, err := store.Accounts.Find(ctx, tx, pluck(instances, instanceIDOf))
		if err != nil {
			return err
		}
		for _, instance := range instances {
			described = append(described, describeInstance(instance, served[instance.Connector], accounts[instance.ID]))
		}
		return nil
	})
	return described, err
}
