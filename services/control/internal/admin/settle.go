package admin

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/importer"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

// settle returns the instance that a spec makes of a stored one, which may be nil.
func (e *edit) settle(spec bundle.Instance, old *store.Instance, v *version, at place) (*store.Instance, error) {
	next := blankInstance()
	next.ID, next.Connector, next.Revision, next.UpdatedAt = spec.ID, spec.Connector, e.revision, e.now
	next.Settings = store.Settings{
		Label: spec.Label, Note: spec.Note, Disabled: spec.Disabled, OmitContent: spec.OmitContent, PerUser: spec.PerUser,
		AllowSessionConfig: spec.AllowSessionConfig, TimeoutSeconds: spec.TimeoutSeconds, RateLimitRPM: spec.RateLimitRPM,
		UserRateLimitRPM: spec.UserRateLimitRPM, MaxConcurrency: spec.MaxConcurrency, ApprovalTTLSeconds: spec.ApprovalTTLSeconds,
	}
	if spec.TLS != nil {
		next.Settings.CA, next.Settings.Cert = spec.TLS.CA, spec.TLS.Cert
	}
	if next.Tags = e.nameSet(at("tags"), spec.Tags); spec.Tags == nil {
		next.Tags = []string{definition.Tag(spec.Connector)}
	}
	if old == nil {
		old = blankInstance()
	}
	maps.Copy(next.Ops, old.Ops)
	maps.DeleteFunc(next.Ops, func(key string, _ bundle.OpSwitch) bool { return v.operation(key) != nil })
	maps.Copy(next.Ops, spec.Ops)
	maps.DeleteFunc(next.Ops, func(_ string, s bundle.OpSwitch) bool { return s == bundle.OpSwitch{} })

	if err := e.confineInstance(spec, next, v, at); err != nil {
		return nil, err
	}
	e.checkPerUser(next.Settings, v, at)
	stored, err := e.open(old)
	if err != nil {
		return nil, err
	}
	entered := e.entered(spec, stored, v, at)
	values := e.carryOver(stored, entered, old, next, v, at)
	e.chooseConfig(old, stored, values, v, at)
	e.checkKeyPair(next.Settings.Cert, values[store.TLSKey].text, at)
	if next.Settings.ConfigRevision = e.revision; old.Connector == next.Connector && maps.Equal(values, stored) {
		next.Settings.ConfigRevision = old.Settings.ConfigRevision
	}
	for key, val := range values {
		e.concealed = e.concealed || val.secret && old.Config[key] != ""
		switch {
		case !val.secret:
			next.Config[key] = val.text
		case val == stored[key]:
			next.Secrets[key] = old.Secrets[key]
		default:
			next.Secrets[key] = e.keys.Seal(val.text, binding(next.ID, key))
		}
	}
	return next, nil
}

// A value is a config in the clear.
type value struct {
	text string
	// secret values are stored sealed.
	secret bool
}

type values map[string]value

func (vs values) texts() map[string]string {
	texts := make(map[string]string, len(vs))
	for key, val := range vs {
		texts[key] = val.text
	}
	return texts
}

func binding(instanceID, key string) seal.Binding {
	if key == store.TLSKey {
		return seal.TLSKeyBinding(instanceID)
	}
	return seal.ConfigBinding(instanceID, key)
}

func (e *edit) open(instance *store.Instance) (values, error) {
	opened := values{}
	for key, text := range instance.Config {
		opened[key] = value{text: text}
	}
	for key, sealed := range instance.Secrets {
		text, err := e.keys.Open(sealed, binding(instance.ID, key))
		if err != nil {
			return nil, fmt.Errorf("open %s of instance %s: %w", key, instance.ID, err)
		}
		opened[key] = value{text, true}
	}
	return opened, nil
}

func fieldOf(key string) string {
	if key == store.TLSKey {
		return key
	}
	return "config." + key
}

// entered returns the values that a spec gives. One that is or was confidential stays so.
func (e *edit) entered(spec bundle.Instance, stored values, v *version, at place) values {
	given := map[string]string{}
	maps.Copy(given, spec.Config)
	if spec.TLS != nil && spec.TLS.Key != "" {
		given[store.TLSKey] = spec.TLS.Key
	}
	entered := values{}
	for key, text := range given {
		secret := v.isSecret(key)
		if isMask(text) && (secret || stored[key].secret) {
			continue
		}
		secret = secret || strings.HasPrefix(text, seal.UserPrefix)
		text = e.redeem(text, at(fieldOf(key)))
		if field := v.config(key); field != nil && text != stored[key].text {
			if want := wantedForm(v, field, strings.TrimSpace(text)); want != "" {
				e.refuse(at(fieldOf(key)), "%s must be %s", key, want)
			}
		}
		secret = secret || stored[key] == value{text, true}
		if !secret && importer.HoldsCredential(strings.TrimSpace(text)) {
			secret = true
			e.warn(at(fieldOf(key)), "%s holds a credential, so it is sealed, masked and left out of exports like a secret config", key)
		}
		entered[key] = value{text, secret}
	}
	return entered
}

// carryOver adds to the entered values the stored ones that stay: secrets, and
// those of configs that v has dropped. No stored secret goes to a new origin.
func (e *edit) carryOver(stored, entered values, old, next *store.Instance, v *version, at place) values {
	all := maps.Clone(entered)
	var kept []string
	for key, val := range stored {
		val.secret = val.secret || v.isSecret(key)
		if _, replaced := entered[key]; replaced || key == store.TLSKey && next.Settings.Cert == "" {
			continue
		}
		if val.secret {
			kept = append(kept, key)
		}
		if val.secret || v.config(key) == nil {
			all[key] = val
		}
	}
	for key, val := range all {
		if val.text == "" && (val.secret || stored[key].secret) {
			delete(all, key)
			if stored[key].secret {
				e.warn(at(fieldOf(key)), "the value is empty, so the stored secret %s of instance %q is removed", key, next.ID)
			}
		}
	}
	if len(kept) == 0 || !reachesNewOrigin(e.servedBefore(old.Connector), stored, v, all) {
		return all
	}
	for _, key := range set(kept) {
		if key != store.TLSKey && v.config(key) == nil {
			delete(all, key)
		} else if all[key].text != "" {
			e.refuse(at(fieldOf(key)), "the stored secret %s of instance %q would be sent to a new origin; enter it again", key, next.ID)
		}
	}
	return all
}

func (e *edit) servedBefore(key string) *version {
	if swap, swapped := e.swaps[key]; swapped {
		return swap.before
	}
	return e.served[key]
}

func reachesNewOrigin(before *version, stored values, after *version, next values) bool {
	was, is := stored.texts(), next.texts()
	toGo := after.Source == definition.SourceGo
	if toGo && before.Key != after.Key {
		return true // other Go code may send anywhere
	}
	// An upgrade of Go code has nobody to ask.
	if (before == after || toGo) && maps.Equal(was, is) {
		return false
	}
	known := before.Origins(was)
	return slices.ContainsFunc(after.Origins(is), func(origin string) bool { return !slices.Contains(known, origin) })
}
