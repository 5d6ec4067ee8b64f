package admin

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/fleet"
	"github.com/wickgate/wickgate/internal/recipe"
	"github.com/wickgate/wickgate/internal/spell"
)

const (
	maxValueBytes  = 64 << 10
	maxCABytes     = 1 << 20
	maxRateLimit   = 100_000_000
	maxConcurrency = 100_000
	maxApprovalTTL = int(bus.ApprovalLifetime / time.Second)
	maxTimeout     = int(fleet.MaxCall / time.Second)
	// sessionPrefix starts the id of a session's own instance.
	sessionPrefix = "sw_"
)

var instanceID = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// checkInstance refuses what is wrong with a spec whatever is stored.
func (e *edit) checkInstance(spec bundle.Instance, v *version, at place) {
	if !instanceID.MatchString(spec.ID) || strings.HasPrefix(spec.ID, sessionPrefix) {
		e.refuse(at("id"), "%q is not an instance id; use up to 64 of a-z, 0-9, - and _, and don't start with -, _ or %s", spec.ID, sessionPrefix)
	}
	e.checkLength(at("label"), spec.Label, maxName)
	e.checkLength(at("note"), spec.Note, maxText)
	if spec.TimeoutSeconds < 0 || spec.TimeoutSeconds > maxTimeout {
		e.refuse(at("timeout_seconds"), "the timeout must be from 1 to %d seconds, or left out for the default", maxTimeout)
	}
	e.checkControls(spec, at)
	for _, key := range slices.Sorted(maps.Keys(spec.Config)) {
		if v.MCP != nil {
			e.refuse(at("config."+key), `an MCP server has no config; replace a secret of it with "wickgate connectors set %s"`, v.Key)
		} else if v.config(key) == nil {
			known := pluck(v.Configs, func(f definition.Field) string { return f.Key })
			e.refuse(at("config."+key), "%s", spell.Unknown("config", key, known))
		} else if size := len(spec.Config[key]); size > maxValueBytes {
			e.refuse(at("config."+key), "the value has %d bytes; the limit is %d", size, maxValueBytes)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(spec.Ops)) {
		if v.operation(key) == nil {
			known := pluck(v.Ops, func(op definition.Operation) string { return op.Key })
			complain := e.refuse
			if v.MCP != nil { // the tool may come with a later sync
				complain = e.warn
			}
			complain(at("ops."+key), "%s", spell.Unknown("operation", key, known))
		}
	}
	if spec.TLS != nil {
		for field, text := range map[string]string{"tls.ca": spec.TLS.CA, "tls.cert": spec.TLS.Cert} {
			if err := checkCertificates(text); err != nil {
				e.refuse(at(field), "%v", err)
			}
		}
	}
}

func (e *edit) checkControls(spec bundle.Instance, at place) {
	e.checkRate(at("rate_limit_rpm"), spec.RateLimitRPM)
	e.checkRate(at("user_rate_limit_rpm"), spec.UserRateLimitRPM)
	for _, key := range slices.Sorted(maps.Keys(spec.Ops)) {
		e.checkRate(at("ops."+key+".rate_limit_rpm"), spec.Ops[key].RateLimitRPM)
	}
	if spec.MaxConcurrency < 0 || spec.MaxConcurrency > maxConcurrency {
		e.refuse(at("max_concurrency"), "the limit must be from 1 to %d calls at once, or left out for the default", maxConcurrency)
	}
	if spec.ApprovalTTLSeconds < 0 || spec.ApprovalTTLSeconds > maxApprovalTTL {
		e.refuse(at("approval_ttl_seconds"), "the time must be from 1 to %d seconds, or left out for an hour", maxApprovalTTL)
	}
}

func (e *edit) checkRate(path string, perMinute int) {
	if perMinute < 0 || perMinute > maxRateLimit {
		e.refuse(path, "the limit must be from 1 to %d calls a minute, or left out for none", maxRateLimit)
	}
}

// wantedForm says what a config's value should be, or "" if it is that or empty.
func wantedForm(v *version, field *definition.Field, text string) string {
	raw, kind := jsontext.Value(text), v.Type(field)
	switch choices := field.Choices(); {
	case text == "":
	case kind != recipe.TypeString && kind != recipe.TypeAny && (!raw.IsValid() || !definition.HasType(raw, kind)):
		return "a JSON " + string(kind)
	case len(choices) > 0 && !slices.Contains(choices, text):
		return "one of " + strings.Join(choices, ", ")
	case field.Widget == definition.WidgetURL:
		if address, err := url.Parse(text); err != nil || address.Scheme == "" || address.Host == "" {
			return "a whole URL, such as https://api.example.com"
		}
	}
	return ""
}

// checkCertificates allows nothing but certificates, since the text is stored
// and shown in the clear, and people keep keys in the same file.
func checkCertificates(text string) error {
	if len(text) > maxCABytes {
		return fmt.Errorf("this has %d bytes; the limit is %d", len(text), maxCABytes)
	}
	if strings.Contains(text, "PRIVATE KEY") {
		return errors.New("this holds a private key; give only certificates here, and the key as tls.key")
	}
	found := 0
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		found++
		if _, err := x509.ParseCertificate(block.Bytes); err != nil {
			return fmt.Errorf("PEM block %d is not a certificate: %w", found, err)
		}
	}
	if text != "" && (found == 0 || found != strings.Count(text, "-----BEGIN ")) {
		return errors.New("this is not whole PEM; give the text from -----BEGIN CERTIFICATE----- to -----END CERTIFICATE-----")
	}
	return nil
}

func (e *edit) checkKeyPair(cert, key string, at place) {
	if key == "" {
		return
	}
	if cert == "" {
		e.refuse(at("tls.cert"), "a client key needs its certificate")
	} else if _, err := tls.X509KeyPair([]byte(cert), []byte(key)); err != nil {
		e.refuse(at("tls.key"), "this is not the certificate's unencrypted private key in PEM; give both of the pair")
	}
}
