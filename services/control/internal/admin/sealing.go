package admin

import (
	"strings"

	"github.com/wickgate/wickgate/internal/seal"
)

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

// sealSecret keeps the stored form of a value that is entered again, so that it is no change.
func (e *edit) sealSecret(text, stored string, binding seal.Binding) string {
	if was, err := e.keys.Open(stored, binding); err == nil && was == text {
		return stored
	}
	return e.keys.Seal(text, binding)
}

// reseal moves a secret, if there is one, to the newest key.
func (e *edit) reseal(sealed string, binding seal.Binding) (string, error) {
	if sealed == "" {
		return "", nil
	}
	text, err := e.keys.Open(sealed, binding)
	return e.keys.Seal(text, binding), err
}

// isMask accepts the API's mask, and the rows of dots that forms show.
func isMask(text string) bool { return len(text) >= 3 && strings.Trim(text, "*•●") == "" }
