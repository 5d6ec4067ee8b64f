package admin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wickgate/wickgate/internal/adminapi"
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
			r.secrets[name] = e.sealSecret(e.redeem(text, path), stored, seal.ServerBinding(r.Key, name))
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
