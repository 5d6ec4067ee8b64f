package model

import (
	"context"
	"net/http"
)

const (
	anthropicVersion = "2023-06-01"
	// maxTokens leaves room for thinking, which counts towards it.
	maxTokens = 16_000
)

// anthropicRequest and anthropicAnswer are the parts of the Messages API that are used here.
type anthropicRequest struct {
	Model        string             `json:"model"`
	MaxTokens    int                `json:"max_tokens"`
	System       []anthropicBlock   `json:"system"`
	Messages     []anthropicMessage `json:"messages"`
	OutputConfig struct {
		Format anthropicFormat `json:"format"`
	} `json:"output_config"`
}

type anthropicAnswer struct {
	StopReason string           `json:"stop_reason"`
	Content    []anthropicBlock `json:"content"`
}

type anthropicMessage struct {
	Role    string           `json:"role"`
	Content []anthropicBlock `json:"content"`
}

type anthropicBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type anthropicFormat struct {
	Type   string         `json:"type"`
	Schema map[string]any `json:"schema"`
}

func (m *Model) askAnthropic(ctx context.Context, instructions, text string, schema map[string]any) (answer string, err error) {
	request := anthropicRequest{
		Model:     m.Name,
		MaxTokens: maxTokens,
		System:    []anthropicBlock{{Type: "text", Text: instructions}},
		Messages:  []anthropicMessage{{Role: "user", Content: []anthropicBlock{{Type: "text", Text: text}}}},
	}
	request.OutputConfig.Format = anthropicFormat{Type: "json_schema", Schema: schema}
	header := http.Header{"Anthropic-Version": {anthropicVersion}}
	if m.APIKey != "" {
		header.Set("X-Api-Key", m.APIKey)
	}
	var message anthropicAnswer
	if err := m.post(ctx, "v1/messages", header, request, &message); err != nil {
		return "", err
	}
	if message.StopReason != "end_turn" {
		return "", errUnfinished
	}
	for _, block := range message.Content {
		if block.Type == "text" {
			answer = block.Text
		}
	}
	return answer, nil
}
