// Package access decides who may use what. Listing, search, execution and the
// admin's "why" all ask here, so they can't disagree.
package access

import (
	"slices"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/definition"
)

// A Reason is the stable code of a verdict.
type Reason string

// Reasons to allow.
const (
	Admin     Reason = "admin"
	OpenToAll Reason = "open-to-all"
	SharedTag Reason = "shared-tag"
)

// Reasons to deny, in the order in which they are checked.
const (
	UserInactive      Reason = "user-inactive"
	NoSuchInstance    Reason = "no-such-instance"
	NoSharedTag       Reason = "no-shared-tag"
	ConnectorDisabled Reason = "connector-disabled"
	InstanceDisabled  Reason = "instance-disabled"
	NoSuchOperation   Reason = "no-such-operation"
	OpDisabled        Reason = "op-disabled"
	OpDestructive     Reason = "op-destructive"
	OpAdminOnly       Reason = "op-admin-only"
	OutsideToolset    Reason = "outside-toolset"
	ReadOnlyToken     Reason = "read-only-token"
	NeedsSetup        Reason = "needs-setup"
	NoAccount         Reason = "no-account"
)

var explanations = map[Reason]string{
	Admin:             "the user is an admin",
	OpenToAll:         "the instance has no filter tag, so it is open to every approved user",
	SharedTag:         "the user has one of the instance's filter tags",
	UserInactive:      "the user is disabled or waits for approval",
	NoSuchInstance:    "there is no such instance",
	NoSharedTag:       "the user has none of the instance's filter tags",
	ConnectorDisabled: "the connector is disabled",
	InstanceDisabled:  "the instance is disabled",
	NoSuchOperation:   "the connector has no such operation",
	OpDisabled:        "the operation is switched off in this instance",
	OpDestructive:     "the operation is destructive, and no admin has switched it on in this instance",
	OpAdminOnly:       "the operation is for admins only",
	OutsideToolset:    "the token is narrowed to a toolset that does not hold this",
	ReadOnlyToken:     "the token is read-only, and the operation is a write",
	NeedsSetup:        "the instance lacks required config",
	NoAccount:         "the instance's account is not connected",
}

// Explain puts the reason in words, for admins and the audit trail. A caller is never told it.
func (r Reason) Explain() string { return explanations[r] }

// A Verdict is the outcome of an access check. The zero value denies.
type Verdict struct {
	Allowed bool
	Reason  Reason
}

// ToInstance decides whether a user may use an instance at all. Any argument may be nil.
func ToInstance(user *pb.User, instance *pb.Instance, connector *catalog.Connector) Verdict {
	var granted Reason
	switch {
	case !user.GetActive():
		return Verdict{Reason: UserInactive}
	case instance == nil || connector == nil:
		return Verdict{Reason: NoSuchInstance}
	case user.Admin:
		granted = Admin
	case len(instance.FilterTags) == 0:
		granted = OpenToAll
	case slices.ContainsFunc(instance.FilterTags, func(tag string) bool { return slices.Contains(user.Tags, tag) }):
		granted = SharedTag
	default:
		return Verdict{Reason: NoSharedTag}
	}
	switch {
	case connector.Entry.GetDisabled():
		return Verdict{Reason: ConnectorDisabled}
	case instance.Disabled:
		return Verdict{Reason: InstanceDisabled}
	case outsideToolset(user.Scope, instance.Id, ""):
		return Verdict{Reason: OutsideToolset}
	}
	return Verdict{Allowed: true, Reason: granted}
}

// ToOperation narrows the verdict on an instance to one of its operations.
func (v Verdict) ToOperation(user *pb.User, instance *pb.Instance, op *catalog.Operation) Verdict {
	if !v.Allowed {
		return v
	}
	if op == nil {
		return Verdict{Reason: NoSuchOperation}
	}
	switches := instance.Ops[op.Key]
	chosen := switches != nil && switches.Enabled != nil
	switch {
	case chosen && !switches.GetEnabled():
		return Verdict{Reason: OpDisabled}
	case !chosen && op.Destructive:
		return Verdict{Reason: OpDestructive}
	case switches.GetAdminOnly() && !user.Admin:
		return Verdict{Reason: OpAdminOnly}
	case outsideToolset(user.Scope, instance.Id, op.Key):
		return Verdict{Reason: OutsideToolset}
	case user.Scope.GetReadOnly() && !op.IsRead():
		return Verdict{Reason: ReadOnlyToken}
	}
	return v
}

// Decide is the whole verdict on one call.
func Decide(snapshot *catalog.Snapshot, user *pb.User, instance *pb.Instance, connector *catalog.Connector, operation string) Verdict {
	verdict := ToInstance(user, instance, connector).ToOperation(user, instance, connector.Operation(operation))
	if !verdict.Allowed {
		return verdict
	}
	if lack := Lack(instance, connector.Definition, snapshot.Accounts.Get(instance.Id) != nil); lack != "" {
		return Verdict{Reason: lack}
	}
	return verdict
}

// Lack says why an instance needs set-up, and is empty if it is ready.
func Lack(instance *pb.Instance, def *definition.Definition, hasAccount bool) Reason {
	if len(MissingConfig(instance, def)) > 0 {
		return NeedsSetup
	}
	settings, usesOAuth := def.OAuth()
	if usesOAuth && !hasAccount && settings.Grant != definition.GrantClient && !instance.PerUser {
		return NoAccount
	}
	return ""
}

// MissingConfig lists the required configs that an instance lacks, and the key
// of its client certificate, which a duplicate or an export comes without.
func MissingConfig(instance *pb.Instance, def *definition.Definition) []string {
	missing := def.MissingConfig(func(key string) bool {
		return instance.Config[key] != "" || instance.Secrets[key] != "" || instance.PerUser && def.IsPersonal(key)
	})
	if instance.Tls.GetCertPem() != "" && instance.Tls.SealedKey == "" {
		missing = append(missing, "tls.key")
	}
	return missing
}
