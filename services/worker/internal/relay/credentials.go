package relay

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/services/worker/internal/call"
)

var userAgent = []string{"wickgate"}

// credentials opens a server's secrets anew for each request, since a session keeps it.
type credentials struct {
	keys      *seal.Keys
	connector *catalog.Connector
	identity  call.Identity
	own       *call.OwnKeys
	address   *url.URL // set with identity
	// first holds the rows that were opened for masking, until the first request takes them.
	first atomic.Pointer[[]headerRow]
}

// A headerRow has its value in the clear, and what goes before that value.
type headerRow struct {
	definition.Header
	prefix string
	// In the URL, its value is escaped.
	place rowPlace
}

type rowPlace int

const (
	inHeader rowPlace = iota
	inPath
	inQuery
)

func (c *credentials) rows() (rows []headerRow, err error) {
	if first := c.first.Swap(nil); first != nil {
		return *first, nil
	}
	server := c.connector.MCP
	if server.AuthScheme == definition.AuthBearer {
		token, err := c.open(definition.SecretBearer, server.AuthSecret)
		if err != nil {
			return nil, err
		}
		if scheme, rest, found := strings.Cut(token, " "); found && strings.EqualFold(scheme, "Bearer") {
			token = strings.TrimSpace(rest)
		}
		rows = append(rows, headerRow{Header: definition.Header{Key: "Authorization", Value: token, Secret: true}, prefix: "Bearer "})
	}
	for _, row := range server.SentHeaders() {
		if row.Secret {
			if row.Value, err = c.open(definition.HeaderSecret(row.Key), row.Value); err != nil {
				return nil, err
			}
		}
		rows = append(rows, headerRow{Header: row})
	}
	if !strings.Contains(server.URL, definition.SealedURLValue) {
		return rows, nil
	}
	definition.EditURL(server.URL, func(part definition.URLPart) string {
		if part.Value == definition.SealedURLValue && err == nil {
			row := headerRow{Header: definition.Header{Key: part.Name, Secret: true}, place: inPath}
			if part.After == "" {
				row.place = inQuery
			}
			row.Value, err = c.open(definition.URLSecret(part.Name), "")
			rows = append(rows, row)
		}
		return part.Value
	})
	return rows, err
}

func (c *credentials) Authorize(req *http.Request) error {
	req.Header["User-Agent"] = userAgent
	rows, err := c.rows()
	for _, row := range rows {
		if row.place == inHeader {
			req.Header.Set(row.Key, row.prefix+strings.TrimSpace(row.Value))
		} else {
			req.URL = row.unseal(*req.URL)
		}
	}
	if err != nil || c.identity == nil {
		return err
	}
	return c.identity.Authorize(req.Context(), c.address, req.Header)
}

// unseal puts the row's value in the first place of the address that waits for it.
func (row headerRow) unseal(address url.URL) *url.URL {
	if row.place == inQuery {
		address.RawQuery = strings.Replace("&"+address.RawQuery, "&"+row.Key+"="+definition.SealedURLValue, "&"+row.Key+"="+row.Value, 1)[1:]
		return &address
	}
	address.RawPath = strings.Replace(address.EscapedPath(), "/"+definition.SealedURLValue, "/"+row.Value, 1)
	if path, err := url.PathUnescape(address.RawPath); err == nil {
		address.Path = path
	}
	return &address
}

func (c *credentials) Challenged(ctx context.Context, resp *http.Response, retried bool) (bool, error) {
	if c.identity == nil {
		return false, nil
	}
	return c.identity.Challenged(ctx, resp, retried)
}

// open returns a secret, or the value that a draft gives in its place.
func (c *credentials) open(name, value string) (_ string, err error) {
	if c.own != nil && c.connector.IsPersonal(name) {
		values, err := c.own.Open(c.keys)
		return values[name], err
	}
	if sealed := c.connector.Entry.GetSecrets()[name]; sealed != "" {
		if value, err = c.keys.Open(sealed, seal.ServerBinding(c.connector.Key, name)); err != nil {
			return "", fmt.Errorf("the MCP server's secret %s can't be opened, so enter it again: %w", name, err)
		}
	}
	if value = strings.TrimSpace(value); value == "" {
		return "", fmt.Errorf("the MCP server's secret %s is not set; an admin must enter it", name)
	}
	return value, nil
}
