package admin

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/internal/httpd"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

var providerKey = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,39}$`)

func (e *edit) putProviders(specs []bundle.Provider, at list) error {
	stored, err := store.Providers.Find(e.ctx, e.tx, namesOf(e, specs, at, "key", func(p *bundle.Provider) string { return p.Key }))
	if err != nil {
		return err
	}
	for i, spec := range specs {
		if err := e.putProvider(spec, stored[spec.Key], at(i)); err != nil {
			return err
		}
	}
	return nil
}

func (e *edit) putProvider(spec bundle.Provider, old *store.Provider, at place) error {
	for _, pasted := range []*string{&spec.Issuer, &spec.ClientID, &spec.ClientSecret, &spec.JWTAudience, &spec.GroupsClaim} {
		*pasted = strings.TrimSpace(*pasted)
	}
	spec.Issuer = strings.TrimSuffix(spec.Issuer, "/.well-known/openid-configuration")
	if err := cmp.Or(e.checkProvider(spec, at), e.refusal()); err != nil {
		return err
	}
	next := &store.Provider{Key: spec.Key, Spec: spec, Revision: e.revision}
	next.Spec.ClientSecret = ""
	newSecret := e.settleClientSecret(next, old, spec.ClientSecret, at)
	if old == nil {
		e.record(adminapi.KindProvider, spec.Key, adminapi.ActionCreated, describe(bundle.Provider{Key: spec.Key}, next.Spec)...)
	} else if !e.recordUpdate(adminapi.KindProvider, spec.Key, append(describe(old.Spec, next.Spec), newSecret...)) {
		return nil
	}
	if err := cmp.Or(store.Providers.Put(e.ctx, e.tx, next), e.stageProviders()); err != nil {
		return err
	}
	if old != nil && old.Spec.Issuer != spec.Issuer {
		if err := e.remapUsers(old.Spec.Issuer, nil); err != nil {
			return err
		}
	}
	return cmp.Or(e.remapUsers(spec.Issuer, next), store.ConfirmSoon(e.ctx, e.tx, spec.Issuer))
}

func (e *edit) checkProvider(spec bundle.Provider, at place) error {
	if !providerKey.MatchString(spec.Key) {
		e.refuse(at("key"), "%q is not a key; use up to 40 lower-case letters, digits, - and _, such as okta", spec.Key)
	}
	e.checkLength(at("name"), spec.Name, maxName)
	if issuer, err := url.Parse(spec.Issuer); err != nil || !httpd.Confidential(issuer) || issuer.User != nil || strings.ContainsAny(spec.Issuer, "?#") {
		e.refuse(at("issuer"), "give the provider's issuer, an https address such as https://example.okta.com")
	}
	if spec.ClientID == "" && spec.JWTAudience == "" {
		e.refuse(at("client_id"), "give a client_id for sign-in, a jwt_audience for JWTs, or both")
	}
	if within, err := time.ParseDuration(spec.ConfirmWithin); spec.ConfirmWithin != "" && (err != nil || within < time.Second) {
		e.refuse(at("confirm_within"), "%q is not a length of time such as 30m, 24h or 168h", spec.ConfirmWithin)
	}
	var named []string
	for _, name := range spec.Groups {
		e.checkName(at("groups"), name)
		named = append(named, name)
	}
	groups, err := store.Groups.Find(e.ctx, e.tx, named)
	if err != nil {
		return err
	}
	for _, name := range without(set(named), func(name string) bool { return groups[name] != nil }) {
		e.warn(at("groups"), "there is no group %q, so it gives no tags until you add it", name)
	}
	twin, err := store.ProviderOf(e.ctx, e.tx, spec.Issuer)
	if twin != nil && twin.Key != spec.Key {
		e.refuse(at("issuer"), "provider %q has this issuer already; edit that one, or delete it first", twin.Key)
	}
	return err
}

// settleClientSecret gives next its secret, and describes the change, if there is one.
func (e *edit) settleClientSecret(next, old *store.Provider, entered string, at place) []string {
	if old != nil && old.Spec.ClientID == next.Spec.ClientID {
		next.Secret = old.Secret
	}
	if entered == "" || isMask(entered) {
		if next.Secret != "" && old.Spec.Issuer != next.Spec.Issuer || entered != "" && next.Secret == "" && next.Spec.ClientID != "" {
			e.refuse(at("client_secret"), "the stored secret is for another issuer or client; enter it again")
		}
		return nil
	}
	stored := next.Secret
	if next.Secret = e.sealSecret(entered, stored, next.SecretBinding()); next.Secret == stored {
		return nil
	}
	return []string{"client_secret"}
}

func (e *edit) resealProviders() error {
	providers, err := store.Providers.All(e.ctx, e.tx)
	if err != nil {
		return err
	}
	for _, p := range providers {
		if p.Secret, err = e.reseal(p.Secret, p.SecretBinding()); err != nil {
			return err
		}
	}
	return store.Providers.Put(e.ctx, e.tx, providers...)
}

func (e *edit) deleteProviders(providers ...*store.Provider) error {
	for _, p := range providers {
		e.record(adminapi.KindProvider, p.Key, adminapi.ActionDeleted)
		e.unstageProvider(p.Key)
		if err := cmp.Or(store.Providers.Delete(e.ctx, e.tx, p.Key), e.remapUsers(p.Spec.Issuer, nil)); err != nil {
			return err
		}
	}
	return nil
}

func exportedProvider(p *store.Provider) (bundle.Provider, bool) { return p.Spec, true }

var providerResource = resource[store.Provider, bundle.Provider]{
	table: store.Providers, put: (*edit).putProviders,
	key:      func(p bundle.Provider) string { return p.Key },
	revision: func(p *store.Provider) int64 { return p.Revision },
}

// CreateProvider adds an identity provider.
func (a *Admin) CreateProvider(ctx context.Context, by Actor, spec bundle.Provider) (adminapi.Outcome, error) {
	return providerResource.create(ctx, a, by, spec)
}

// UpdateProvider replaces a provider that is still at the revision seen.
func (a *Admin) UpdateProvider(ctx context.Context, by Actor, key string, seen int64, spec bundle.Provider) (adminapi.Outcome, error) {
	return providerResource.update(ctx, a, by, key, seen, spec)
}

// DeleteProvider deletes a provider. Its users stay, without access.
func (a *Admin) DeleteProvider(ctx context.Context, by Actor, key string) (adminapi.Outcome, error) {
	return changeRow(ctx, a, by, store.Providers, key, func(e *edit, old *store.Provider) error { return e.deleteProviders(old) })
}
