package main

import (
	"context"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2"

	"github.com/wickgate/wickgate/internal/adminapi"
)

// accessToken connects a client by URL, as the site's user, doing the part of their browser too.
func (s *site) accessToken() string {
	const callback = "http://127.0.0.1/callback" // which is never visited
	var registered struct {
		ID string `json:"client_id"`
	}
	_, answer := s.stack.Request(s, "", http.MethodPost, "/oauth/register", `{"redirect_uris":["`+callback+`"]}`)
	s.check(json.Unmarshal(answer, &registered))
	config, verifier := oauth2.Config{ClientID: registered.ID, RedirectURL: callback, Endpoint: oauth2.Endpoint{
		AuthURL: s.stack.URL + "/oauth/authorize", TokenURL: s.stack.URL + "/oauth/token", AuthStyle: oauth2.AuthStyleInParams,
	}}, oauth2.GenerateVerifier()

	page, err := http.Get(config.AuthCodeURL("state", oauth2.S256ChallengeOption(verifier), oauth2.SetAuthURLParam("resource", s.stack.URL+"/mcp")))
	s.check(err)
	page.Body.Close()
	consent := s.encode(map[string]any{"request": page.Request.URL.Query().Get("request"), "allow": true})
	_, answer = s.stack.Request(s, s.token, http.MethodPost, adminapi.BasePath+"/consent", consent)
	var next adminapi.Redirect
	s.check(json.Unmarshal(answer, &next))
	back, err := url.Parse(next.URL)
	s.check(err)
	token, err := config.Exchange(context.Background(), back.Query().Get("code"), oauth2.VerifierOption(verifier))
	s.check(err)
	return token.AccessToken
}
