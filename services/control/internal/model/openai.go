package model

import (
	"context"
	"net/http"
)

// openAIRequest and openAIAnswer are the parts of the Chat Completions API that are used here.
type openAIRequest struct {
	Model          string          `json:"model"`
	Messages       []openAIMessage `json:"messages"`
	ResponseFormat openAIFormat    `json:"response_format"`
}

type openAIAnswer struct {
	Choices []struct {
		FinishReason string        `json:"finish_reason"`
		Message      openAIMessage `json:"message"`
	} `json:"choices"`
}

type openAIMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
	Refusal string `json:"refusal,omitempty"`
}

type openAIFormat struct {
	Type       string       `json:"type"`
	JSONSchema openAISchema `json:"json_schema"`
}

type openAISchema struct {
	Name   string         `json:"name"`
	Strict bool           `json:"strict"`
	Schema map[string]any `json:"schema"`
}

func (m *Model) askOpenAI(ctx context.Context, instructions, text string, schema map[string]any) (string, error) {
	request := openAIRequest{
		Model:          m.Name,
		Messages:       []openAIMessage{{Role: "system", Content: instructions}, {Role: "user", Content: text}},
		ResponseFormat: openAIFormat{Type: "json_schema", JSONSchema: openAISchema{Name: "answer", Strict: true, Schema: schema}},
	}
	header := http.Header{}
	if m.APIKey != "" {
		header.Set("Authorization", "Bearer "+m.APIKey)
	}
	var completion openAIAnswer
	if err := m.post(ctx, "chat/completions", header, request, &completion); err != nil {
		return "", err
	}
	if len(completion.Choices) == 0 {
		return "", errUnreadable
	}
	choice := completion.Choices[0]
	if choice.FinishReason != "stop" || choice.Message.Refusal != "" {
		return "", errUnfinished
	}
	return choice.Message.Content, nil
}
