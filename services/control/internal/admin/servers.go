package admin

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/importer"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

// registrationOf returns a copy of an MCP server's definition without what a sync
// puts in it. A header that plainly holds a credential is secret, marked or not.
func registrationOf(def *definition.Definition) *definition.Definition {
	bare, server := *def, *def.MCP
	bare.Source, bare.MCP, server.Synced = definition.SourceMCP, &server, nil
	bare.Ops = slices.DeleteFunc(slices.Clone(def.Ops), func(op definition.Operation) bool { return op.MCPSource != nil })
	if server.OAuth != nil {
		server.OAuth = new(*server.OAuth)
	}
	for _, rows := range []*[]definition.Header{&server.AuthHeaders, &server.Headers} {
		*rows = slices.Clone(*rows)
		for i, row := range *rows {
			(*rows)[i].Secret = row.Secret || isMask(row.Value) || importer.IsCredentialLabel(row.Key)
		}
	}
	return &bare
}

// A registration is an MCP server as an admin gave it, with its secrets sealed.
type registration struct {
	*definition.Definition
	secrets map[string]string
}

// register checks a registration and seals its secrets. It returns nil if it refuses.
// The stored connector, if there is one, must have been loaded.
func (e *edit) register(given *definition.Definition, c *store.Connector, at place) *registration {
	problems := len(e.problems)
	if !e.valid(given, at) {
		return nil
	}
	r := &registration{registrationOf(given), map[string]string{}}
	entered := r.MCP.TakeSecrets()
	names := e.takeURLSecrets(r.MCP, entered, at)
	for name := range r.MCP.Secrets() {
		names = append(names, name)
	}
	for _, name := range names {
		var stored string
		if c != nil {
			stored = c.Secrets[name]
		}
		path := at(secretPath(r.MCP, name))
		if text := entered[name]; text != "" && !isMask(text) {
			r.secrets[name] = e.sealServerSecret(e.redeem(text, path), stored, seal.ServerBinding(r.Key, name))
		} else if stored != "" && e.keepsServerSecret(r, name, path) {
			r.secrets[name] = stored
		}
	}
	if len(e.problems) > problems {
		return nil
	}
	return r
}

// takeURLSecrets moves the credentials in a server's URL to entered, and returns their names.
func (e *edit) takeURLSecrets(server *definition.MCPServer, entered map[string]string, at place) (names []string) {
	server.URL = definition.EditURL(server.URL, func(part definition.URLPart) string {
		if !isURLSecret(server, part) {
			return part.Value
		}
		name := definition.URLSecret(part.Name)
		if slices.Contains(names, name) {
			e.refuse(at("mcp.url"), "has the credential %s twice; remove one", part.Name)
		}
		names, entered[name] = append(names, name), part.Value
		return definition.SealedURLValue
	})
	return names
}

func isURLSecret(server *definition.MCPServer, part definition.URLPart) bool {
	switch {
	case isMask(part.Value), strings.HasPrefix(part.Value, seal.UserPrefix):
		return true
	case part.After == "":
		return part.Value != "" && (importer.IsCredentialLabel(part.Name) || importer.HoldsCredential(part.Value))
	}
	// A server that has no auth scheme is often guarded by its address alone.
	unguarded := server.AuthScheme == "" || server.AuthScheme == definition.AuthNone
	return importer.IsPathCredential(part.Value, part.After) || unguarded && importer.MayBePathCredential(part.Value)
}

// sealServerSecret keeps the stored form of a value that is entered again, so that it is no change.
func (e *edit) sealServerSecret(text, stored string, binding seal.Binding) string {
	if was, err := e.keys.Open(stored, binding); err == nil && was == text {
		return stored
	}
	return e.keys.Seal(text, binding)
}

func (e *edit) keepsServerSecret(r *registration, name, path string) bool {
	before := e.served[r.Key]
	moved := !slices.Equal(before.RequestOrigins(nil), r.RequestOrigins(nil))
	if name == definition.SecretOAuthClient {
		if was, _ := before.OAuth(); was.ClientID != r.MCP.OAuth.ClientID {
			return false
		}
		moved = moved || !slices.Equal(before.Origins(nil), r.Origins(nil))
	}
	if moved {
		e.refuse(path, "the stored secret would be sent to a new origin; enter it again")
	}
	return !moved
}

func secretPath(server *definition.MCPServer, name string) string {
	for field, rows := range map[string][]definition.Header{"auth_headers": server.AuthHeaders, "headers": server.Headers} {
		if i := slices.IndexFunc(rows, func(row definition.Header) bool { return definition.HeaderSecret(row.Key) == name }); i >= 0 {
			return fmt.Sprintf("mcp.%s[%d].value", field, i)
		}
	}
	if strings.HasPrefix(name, definition.URLSecret("")) {
		return "mcp.url"
	}
	return "mcp." + name
}

// MaskSecrets shows in an MCP server's definition which of its secrets are stored.
func MaskSecrets(def *definition.Definition, c *store.Connector) {
	if def.MCP == nil {
		return
	}
	for name, value := range def.MCP.Secrets() {
		if c.Secrets[name] != "" {
			*value = adminapi.Mask
		}
	}
}

// putServer saves and serves a registration with the tools that its probe found.
func (e *edit) putServer(spec *bundle.Connector, c *store.Connector, at place) error {
	r := e.register(&spec.Definition, c, at)
	if r == nil {
		return nil
	}
	if c == nil {
		c = &store.Connector{Key: spec.Key, Disabled: spec.Disabled}
	} else if changed := changedPaths("secret", encode(c.Secrets), encode(r.secrets)); e.recordUpdate(adminapi.KindConnector, c.Key, changed) {
		c.Secrets = r.secrets
		e.stageConnector(c)
		if err := e.writeConnector(c); err != nil {
			return err
		}
	}
	c.Secrets = r.secrets
	status, err := e.mirror(c, r.Definition, e.listings[c.Key], at)
	if err != nil {
		return err
	}
	if !status.Connected && !spec.Disabled {
		e.warn(at("mcp"), "%q is saved as Disconnected, and is tried again in the background: %s", c.Key, status.Reason)
	}
	return e.setDisabled(c, spec.Disabled)
}

// mirror serves a registration with the tools of a listing, or if that failed
// or is nil, with the last good ones. The caller then refits the instances.
func (e *edit) mirror(c *store.Connector, def *definition.Definition, found *listing, at place) (adminapi.ServerStatus, error) {
	status, err := store.ServerStatus(e.ctx, e.tx, c.Key)
	if err != nil {
		return status, err
	}
	// A server that was not asked, or has been asked since, is asked again.
	stale := found == nil || status.CheckedAt.After(found.began)
	if found != nil {
		status.Connected, status.Reason, status.CheckedAt = found.reason == "", found.reason, found.began
	} else if status.CheckedAt.IsZero() {
		status.Reason, status.CheckedAt = "the server has not been asked for its tools yet", e.now
	}
	if before := e.served[c.Key]; before != nil && before.MCP != nil {
		def.Ops, def.MCP.Synced = before.Ops, before.MCP.Synced
	}
	if found != nil && status.Connected {
		var ops []definition.Operation
		if ops, status.Skipped, err = e.toolsToServe(def, found, at); err != nil {
			return status, err
		}
		if !sameTools(ops, def.Ops) {
			def.Ops = ops
		}
		def.MCP.Synced = found.info
		e.warnOfTools(def, found, status.Skipped, at)
	} else {
		def.Ops = slices.DeleteFunc(slices.Clone(def.Ops), func(op definition.Operation) bool {
			return slices.Contains(def.MCP.Excluded, op.MCPSource.ToolName)
		})
	}
	v := versionOf(def)
	e.unrecorded = true
	return status, inOrder(
		func() error { return e.save(c, v) },
		func() error { return e.serve(c, v, func(string, string) string { return at("") }) },
		func() error { return store.SetServerStatus(e.ctx, e.tx, c.Key, status, stale) },
	)
}

// sameTools ignores the order, which some servers change with every list.
func sameTools(a, b []definition.Operation) bool {
	byKey := func(ops []definition.Operation) map[string][]byte {
		texts := make(map[string][]byte, len(ops))
		for i := range ops {
			texts[ops[i].Key] = encode(&ops[i])
		}
		return texts
	}
	return len(a) == len(b) && maps.EqualFunc(byKey(a), byKey(b), bytes.Equal)
}

func (e *edit) warnOfTools(def *definition.Definition, found *listing, skipped []definition.SkippedTool, at place) {
	for _, tool := range skipped[:min(len(skipped), maxDetails)] {
		e.warn(at("mcp"), "the tool %q of %q is skipped: %s", tool.Name, def.Key, tool.Reason)
	}
	if more := len(skipped) - maxDetails; more > 0 {
		e.warn(at("mcp"), "%d more tools of %q are skipped", more, def.Key)
	}
	listed := set(found.names())
	for i, name := range def.MCP.Excluded {
		if !inSet(listed, name) && i < maxDetails {
			e.warn(at(fmt.Sprintf("mcp.excluded[%d]", i)), "%q lists no tool %q to exclude%s", def.Key, name, suggest(name, listed))
		}
	}
}

// redeem opens a token that the admin made with wick_encrypt. Other text stays as it is.
func (e *edit) redeem(text, path string) string {
	switch {
	case strings.HasPrefix(text, seal.SystemPrefix):
		e.refuse(path, "this is a sealed value, which opens only where it was stored; give the value itself")
	case strings.HasPrefix(text, seal.UserPrefix):
		var err error
		if text, err = e.keys.OpenForUser(text, e.by.ID); err != nil {
			e.refuse(path, "this %s token was not made by %s; encrypt the value again, or give it as it is", seal.UserPrefix, e.by.Email)
		}
	}
	return text
}

func (e *edit) resealServers() error {
	connectors, err := store.Connectors.All(e.ctx, e.tx)
	if err != nil {
		return err
	}
	for _, c := range slices.DeleteFunc(connectors, func(c *store.Connector) bool { return len(c.Secrets) == 0 }) {
		for name, sealed := range c.Secrets {
			if c.Secrets[name], err = e.reseal(sealed, seal.ServerBinding(c.Key, name)); err != nil {
				return fmt.Errorf("open %s of connector %s: %w", name, c.Key, err)
			}
		}
		if err := e.load(c.Key); err != nil {
			return err
		}
		e.stageConnector(c)
		if err := store.Connectors.Put(e.ctx, e.tx, c); err != nil {
			return err
		}
	}
	return nil
}

func (e *edit) reseal(sealed string, binding seal.Binding) (string, error) {
	text, err := e.keys.Open(sealed, binding)
	return e.keys.Seal(text, binding), err
}
