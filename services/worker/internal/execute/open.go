package execute

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/services/worker/internal/call"
	"github.com/wickgate/wickgate/services/worker/internal/mask"
)

// Open fills in the config, arguments and transport of a call that has its
// request, keys, connector and instance, and has it mask all that was opened.
func (r *Runner) Open(c *call.Call) (err error) {
	if err := openConfig(c); err != nil {
		return err
	}
	if missing := c.Connector.MissingConfig(func(key string) bool { return c.Config[key] != "" }); len(missing) > 0 {
		return fmt.Errorf("the instance needs setup: give it the config %s", strings.Join(missing, ", "))
	}
	if err := openArguments(c); err != nil {
		return err
	}
	c.Identity = r.Identity(c)
	c.Transport, err = r.transport(c)
	return err
}

// A configSource is an instance or a clone.
type configSource interface {
	GetId() string
	GetConfig() map[string]string
	GetSecrets() map[string]string
}

func readConfig(def *definition.Definition, from configSource, keys *seal.Keys) (map[string]string, error) {
	config := make(map[string]string, len(def.Configs))
	for i := range def.Configs {
		field := &def.Configs[i]
		value := from.GetConfig()[field.Key]
		if sealed := from.GetSecrets()[field.Key]; sealed != "" {
			var err error
			if value, err = keys.Open(sealed, seal.ConfigBinding(from.GetId(), field.Key)); err != nil {
				return nil, fmt.Errorf("the secret %s can't be opened, so enter it again: %w", field.Key, err)
			}
		}
		config[field.Key] = cmp.Or(value, field.Default)
	}
	return config, nil
}

func openConfig(c *call.Call) (err error) {
	var from configSource = c.Instance
	if c.Request.Clone != nil {
		from = c.Request.Clone
	}
	if c.Config, err = readConfig(c.Connector.Definition, from, c.Keys); err != nil {
		return err
	}
	if err := useOwnKeys(c); err != nil {
		return err
	}
	var secrets []mask.Secret
	for i := range c.Connector.Configs {
		field := &c.Connector.Configs[i]
		value := c.Config[field.Key]
		isToken := strings.HasPrefix(value, seal.UserPrefix)
		if isToken {
			if value, err = c.Keys.OpenForUser(value, c.Request.UserId); err != nil {
				return badToken("the config "+field.Key, err)
			}
			c.Config[field.Key] = value
		}
		if value != "" && (isToken || field.IsSecret() || from.GetSecrets()[field.Key] != "") {
			secrets = append(secrets, mask.Secret{Value: value, Mask: mask.Label(field.Key)})
		}
	}
	c.Hide(secrets...)
	return nil
}

// useOwnKeys replaces every secret config, so that one which the user left out is nobody else's either.
func useOwnKeys(c *call.Call) error {
	own := c.OwnKeys()
	if own == nil {
		return nil
	}
	values, err := own.Open(c.Keys)
	for i := range c.Connector.Configs {
		if field := &c.Connector.Configs[i]; field.IsSecret() {
			c.Config[field.Key] = values[field.Key]
		}
	}
	return err
}

func badToken(where string, err error) error {
	return fmt.Errorf("%s has a %s token that can't be opened: %w; make a new one with wick_encrypt", where, seal.UserPrefix, err)
}
