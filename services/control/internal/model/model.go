// Package model makes one structured-output call to a language model. Its
// errors never quote the provider, whose words may repeat what was sent.
package model

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wickgate/wickgate/internal/egress"
	"github.com/wickgate/wickgate/services/control/internal/fault"
)

const (
	// A local model may have to be loaded first.
	timeout        = 2 * time.Minute
	maxAnswerBytes = 4 << 20
)

// Config names a model. The zero value is none.
type Config struct {
	// Provider is anthropic, or openai for any endpoint with OpenAI's Chat Completions API.
	Provider string
	Name     string
	// URL is by default the provider's own.
	URL    string
	APIKey string
}

// A Model is a language model that an admin chose.
type Model struct {
	Config
	base   *url.URL
	client *http.Client
	call   func(m *Model, ctx context.Context, instructions, text string, schema map[string]any) (string, error)
}

// New returns the model that cfg names, or nil if it names none.
func New(cfg Config, guard *egress.Guard) (*Model, error) {
	m := &Model{Config: cfg}
	switch {
	case cfg == Config{}:
		return nil, nil
	case cfg.Provider == "anthropic":
		m.URL, m.call = cmp.Or(cfg.URL, "https://api.anthropic.com"), (*Model).askAnthropic
	case cfg.Provider == "openai":
		m.URL, m.call = cmp.Or(cfg.URL, "https://api.openai.com/v1"), (*Model).askOpenAI
	default:
		return nil, errors.New("--ai-provider must be anthropic, or openai for any compatible endpoint such as Ollama")
	}
	u, err := url.Parse(m.URL)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil:
		return nil, errors.New("--ai-url must be an address without credentials, such as http://127.0.0.1:11434/v1")
	case cfg.Name == "":
		return nil, errors.New("set --ai-model to a model that supports structured output")
	case cfg.URL == "" && cfg.APIKey == "":
		return nil, errors.New("set --ai-api-key, or --ai-url for an endpoint that needs no key")
	}
	m.base = u
	m.client = guard.DocumentClient(maxAnswerBytes, m.URL)
	m.client.Timeout = timeout
	m.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return m, nil
}

// Ask returns the model's answer, which should be JSON of the given schema.
func (m *Model) Ask(ctx context.Context, instructions, text string, schema map[string]any) (string, error) {
	return m.call(m, ctx, instructions, text, schema)
}

// post sends request to path, below the model's URL, and reads the answer.
func (m *Model) post(ctx context.Context, path string, header http.Header, request, answer any) error {
	body, err := json.Marshal(request, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, m.base.JoinPath(path).String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header = header
	req.Header.Set("Content-Type", "application/json")
	resp, err := m.client.Do(req)
	if err != nil {
		// The wrapper would repeat the URL, whose query may hold a key.
		return fault.Unavailable("the AI provider can't be reached: %v", errors.Unwrap(err))
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return refusal(resp.StatusCode)
	}
	if json.UnmarshalRead(resp.Body, answer) != nil {
		return errUnreadable
	}
	return nil
}

var (
	errUnfinished = errors.New("the model declined or did not finish its answer: trim the paste to one endpoint, and try again")
	errUnreadable = fault.Unavailable("the AI provider gave an answer that can't be read; check --ai-url and --ai-provider")
)

func refusal(status int) error {
	fix := "try again in a moment"
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		fix = "check --ai-api-key"
	case status == http.StatusBadRequest:
		fix = "check that --ai-model supports structured output, and that the account has credit"
	case status < http.StatusTooManyRequests:
		fix = "check --ai-url and --ai-model"
	}
	return fault.Unavailable("the AI provider answered %d; %s", status, fix)
}
