package wicktools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/services/gateway/internal/calls"
)

const (
	pageSize      = 100
	untitledGroup = "Other"
)

type instanceInfo struct {
	ID           string `json:"id"`
	Connector    string `json:"connector"`
	Description  string `json:"description"`
	OperatorNote string `json:"operator_note,omitempty"`
}

func infoOf(t calls.Target) instanceInfo {
	return instanceInfo{t.Instance.Id, cmp.Or(t.Instance.Label, t.Connector.Name), t.Connector.Description, t.Instance.Note}
}

// statusOf is only ever asked of what is listed, and a saved instance that needs set-up is not.
func statusOf(t calls.Target) string {
	if len(t.Missing()) > 0 {
		return "needs_setup_workspace"
	}
	return "ready"
}

type toolInfo struct {
	ToolID      string         `json:"tool_id"`
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Destructive bool           `json:"destructive"`
	Category    string         `json:"category,omitempty"`
	InputSchema jsontext.Value `json:"input_schema,omitzero"`
}

func toolOf(t calls.Target, op *catalog.Operation) toolInfo {
	id := definition.ToolID{Instance: t.Instance.Id, Operation: op.Key}
	return toolInfo{ToolID: id.String(), Name: op.Name, Description: op.Description, Destructive: op.Destructive, Category: op.Category}
}

type inputSchema jsontext.Value

func toolWithSchema(t calls.Target, op *catalog.Operation) toolInfo {
	schema, _ := catalog.Derive(&op.Memo, func() (inputSchema, error) { return inputSchema(op.Connector.InputSchema(op.Operation)), nil })
	tool := toolOf(t, op)
	tool.InputSchema = jsontext.Value(schema)
	return tool
}

type listArgs struct {
	SessionID string `json:"session_id"`
	Cursor    string `json:"cursor"`
}

type listedInstance struct {
	instanceInfo
	TotalTools int    `json:"total_tools"`
	Status     string `json:"status"`
	Kind       string `json:"kind"`
}

func (s *server) list(ctx context.Context, args *listArgs) (any, error) {
	targets, err := s.runner.Visible(ctx, s.caller, args.SessionID)
	if err != nil {
		return nil, err
	}
	result := struct {
		Connectors      []listedInstance `json:"connectors"`
		TotalConnectors int              `json:"total_connectors"`
		TotalTools      int              `json:"total_tools"`
		Bases           []base           `json:"session_config_bases,omitempty"`
		NextCursor      string           `json:"next_cursor,omitempty"`
	}{Bases: s.bases()}
	count := func(t calls.Target) int { return len(t.Connector.Operations) - len(s.caller.Denied(t)) }
	targets = slices.DeleteFunc(targets, func(t calls.Target) bool {
		tools := count(t)
		result.TotalTools += tools
		return tools == 0 && t.Clone == nil
	})
	result.TotalConnectors = len(targets)
	targets, result.NextCursor, err = page(targets, args.Cursor)
	for _, t := range targets {
		listed := listedInstance{infoOf(t), count(t), statusOf(t), "connector"}
		if t.Clone != nil {
			listed.Kind = "session"
		}
		result.Connectors = append(result.Connectors, listed)
	}
	return result, err
}

type getArgs struct {
	ID        string `json:"id"`
	Selector  string `json:"selector"`
	Category  string `json:"category"`
	OpKey     string `json:"op_key"`
	SessionID string `json:"session_id"`
	Cursor    string `json:"cursor"`
}

type category struct {
	Category    string `json:"category"`
	Description string `json:"description"`
	TotalTools  int    `json:"total_tools"`
}

type getResult struct {
	instanceInfo
	Categories []category  `json:"categories,omitempty"`
	Tools      *[]toolInfo `json:"tools"`
	NextCursor string      `json:"next_cursor,omitempty"`
}

func (s *server) get(ctx context.Context, args *getArgs) (any, error) {
	target, err := s.runner.Find(ctx, s.caller, args.ID, args.SessionID)
	if err != nil {
		return nil, err
	}
	ops := s.caller.Operations(target)
	if len(ops) == 0 {
		return nil, errors.New("id not found or not accessible; wick_list gives the ids")
	}
	result := getResult{instanceInfo: infoOf(target)}
	selector := cmp.Or(args.Selector, args.OpKey, args.Category)
	if op := target.Connector.Operation(selector); slices.Contains(ops, op) {
		result.Tools = &[]toolInfo{toolWithSchema(target, op)}
		return result, nil
	}
	if selector == "" && slices.ContainsFunc(ops, func(op *catalog.Operation) bool { return op.Category != "" }) {
		result.Categories, result.NextCursor, err = page(categoriesOf(ops), args.Cursor)
		return result, err
	}
	ops = slices.DeleteFunc(ops, func(op *catalog.Operation) bool {
		return selector != "" && !strings.EqualFold(selector, cmp.Or(op.Category, untitledGroup))
	})
	if len(ops) == 0 {
		return nil, fmt.Errorf("%.128q is neither an operation nor a category of %s; call wick_get without a selector to see them", selector, args.ID)
	}
	ops, result.NextCursor, err = page(ops, args.Cursor)
	listed := make([]toolInfo, len(ops))
	for i, op := range ops {
		listed[i] = toolOf(target, op)
	}
	result.Tools = &listed
	return result, err
}

// categoriesOf describes each category by the first few of its tools.
func categoriesOf(ops []*catalog.Operation) (categories []category) {
	const named = 3
	position := map[string]int{}
	for _, op := range ops {
		title := cmp.Or(op.Category, untitledGroup)
		if _, seen := position[title]; !seen {
			position[title] = len(categories)
			categories = append(categories, category{Category: title})
		}
		c := &categories[position[title]]
		switch c.TotalTools++; {
		case c.TotalTools == 1:
			c.Description = op.Name
		case c.TotalTools <= named:
			c.Description += "; " + op.Name
		case c.TotalTools == named+1:
			c.Description += "; …"
		}
	}
	return categories
}

func page[T any](all []T, cursor string) (items []T, next string, err error) {
	start, err := strconv.Atoi(cmp.Or(cursor, "0"))
	if err != nil || start < 0 {
		return nil, "", errors.New("unknown cursor; pass the next_cursor of the page before, or none")
	}
	items = all[min(start, len(all)):]
	if len(items) > pageSize {
		return items[:pageSize], strconv.Itoa(start + pageSize), nil
	}
	return items, "", nil
}
