package admin

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/url"
	"strings"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/importer"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

const minSigningKey = 24

// signingKey reads a secret as Standard Webhooks writes it. Any other text is the key itself.
func signingKey(secret string) ([]byte, error) {
	if encoded, ok := strings.CutPrefix(secret, "whsec_"); ok {
		return base64.StdEncoding.DecodeString(encoded)
	}
	return []byte(secret), nil
}

func (e *edit) putWebhooks(specs []bundle.Webhook, at list) error {
	stored, err := store.Webhooks.Find(e.ctx, e.tx, namesOf(e, specs, at, "key", func(w *bundle.Webhook) string { return w.Key }))
	for i, spec := range specs {
		if err == nil {
			err = e.putWebhook(spec, stored[spec.Key], at(i))
		}
	}
	return err
}

func (e *edit) putWebhook(spec bundle.Webhook, old *store.Webhook, at place) error {
	next := &store.Webhook{Key: spec.Key, URL: strings.TrimSpace(spec.URL), Revision: e.revision}
	if spec.Key == "" || definition.Slug(spec.Key, "") != spec.Key {
		e.refuse(at("key"), "%q is not a key; use lower-case letters, digits and _, such as on_call", spec.Key)
	}
	e.checkLength(at("url"), next.URL, maxText)
	if address, err := url.Parse(next.URL); err != nil || address.Scheme != "https" && address.Scheme != "http" || address.Host == "" {
		e.refuse(at("url"), "give a whole URL, such as https://hooks.example.com/wickgate")
	} else if address.User != nil || address.RawQuery != "" || importer.HoldsCredential(next.URL) {
		e.refuse(at("url"), "the URL is shown and exported, so it can't have a password, a key or a query; let the receiver check the signature instead")
	}
	was := cmp.Or(old, new(store.Webhook))
	next.Secret = was.Secret
	if secret := e.redeem(strings.TrimSpace(spec.Secret), at("secret")); secret != "" && !isMask(secret) {
		if key, err := signingKey(secret); err != nil || len(key) < minSigningKey {
			e.refuse(at("secret"), "give at least %d characters, or whsec_ and that many bytes in base64", minSigningKey)
		}
		next.Secret = e.sealSecret(secret, was.Secret, next.SecretBinding())
	} else if next.Secret == "" {
		e.warn(at("secret"), "webhook %q has no secret to sign with, so it is sent nothing", spec.Key)
	}
	if err := e.refusal(); err != nil {
		return err
	}
	details := describe(bundle.Webhook{URL: was.URL}, bundle.Webhook{URL: next.URL})
	if next.Secret != was.Secret {
		details = append(details, "secret")
	}
	if old == nil {
		e.record(adminapi.KindWebhook, spec.Key, adminapi.ActionCreated, details...)
	} else if !e.recordUpdate(adminapi.KindWebhook, spec.Key, details) {
		return nil
	}
	return store.Webhooks.Put(e.ctx, e.tx, next)
}

func (e *edit) resealWebhooks() error {
	webhooks, err := store.Webhooks.All(e.ctx, e.tx)
	for _, w := range webhooks {
		if err == nil {
			w.Secret, err = e.reseal(w.Secret, w.SecretBinding())
		}
	}
	if err != nil {
		return err
	}
	return store.Webhooks.Put(e.ctx, e.tx, webhooks...)
}

func (e *edit) deleteWebhooks(webhooks ...*store.Webhook) error {
	keys := pluck(webhooks, func(w *store.Webhook) string { return w.Key })
	for _, key := range keys {
		e.record(adminapi.KindWebhook, key, adminapi.ActionDeleted)
	}
	return store.Webhooks.Delete(e.ctx, e.tx, keys...)
}

func exportedWebhook(w *store.Webhook) (bundle.Webhook, bool) {
	return bundle.Webhook{Key: w.Key, URL: w.URL}, true
}

var webhookResource = resource[store.Webhook, bundle.Webhook]{
	table: store.Webhooks, put: (*edit).putWebhooks,
	key:      func(w bundle.Webhook) string { return w.Key },
	revision: func(w *store.Webhook) int64 { return w.Revision },
}

// CreateWebhook adds a webhook.
func (a *Admin) CreateWebhook(ctx context.Context, by Actor, spec bundle.Webhook) (adminapi.Outcome, error) {
	return webhookResource.create(ctx, a, by, spec)
}

// UpdateWebhook replaces a webhook that is still at the revision seen.
func (a *Admin) UpdateWebhook(ctx context.Context, by Actor, key string, seen int64, spec bundle.Webhook) (adminapi.Outcome, error) {
	return webhookResource.update(ctx, a, by, key, seen, spec)
}

// DeleteWebhook deletes a webhook.
func (a *Admin) DeleteWebhook(ctx context.Context, by Actor, key string) (adminapi.Outcome, error) {
	return changeRow(ctx, a, by, store.Webhooks, key, func(e *edit, old *store.Webhook) error { return e.deleteWebhooks(old) })
}
