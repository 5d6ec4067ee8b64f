package wicktools

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/services/gateway/internal/calls"
	"github.com/wickgate/wickgate/services/gateway/internal/endpoint"
)

const (
	maxBatchCalls    = 100
	batchConcurrency = 5
)

type batchItem struct {
	Index      int            `json:"index"`
	ToolID     string         `json:"tool_id"`
	OK         bool           `json:"ok"`
	Result     jsontext.Value `json:"result,omitzero"`
	Notice     string         `json:"notice,omitempty"`
	Error      string         `json:"error,omitempty"`
	TimedOut   bool           `json:"timed_out,omitzero"`
	DurationMS int64          `json:"duration_ms"`
}

type batchResult struct {
	Results       []batchItem `json:"results"`
	OKCount       int         `json:"ok_count"`
	ErrorCount    int         `json:"error_count"`
	TimedOutCount int         `json:"timed_out_count"`
}

func (s *server) executeBatch(ctx context.Context, args *executeArgs, timeout time.Duration, notify func(*pb.Event)) *batchResult {
	batch := &batchResult{Results: make([]batchItem, len(args.Calls))}
	var kept calls.Batch
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(batchConcurrency)
	for i, call := range args.Calls {
		group.Go(func() error {
			call.SessionID, call.Select = cmp.Or(call.SessionID, args.SessionID), cmp.Or(call.Select, args.Select)
			item := itemOf(s.run(ctx, &call, timeout, new(endpoint.ToolCall)), cmp.Or(timeout, calls.DefaultTimeout))
			item.Index, item.ToolID = i, call.ToolID
			if err := kept.Keep(ctx, s.caller, len(item.Result)); err != nil && len(item.Result) > 0 {
				item.OK, item.Result, item.Error = false, nil, err.Error()
			}
			mu.Lock()
			defer mu.Unlock()
			if batch.add(item); notify != nil {
				notify(progress(batch.OKCount+batch.ErrorCount, len(args.Calls), ""))
			}
			return nil
		})
	}
	_ = group.Wait()
	return batch
}

func (b *batchResult) add(item batchItem) {
	b.Results[item.Index] = item
	if item.OK {
		b.OKCount++
	} else {
		b.ErrorCount++
	}
	if item.TimedOut {
		b.TimedOutCount++
	}
}

func itemOf(outcome calls.Outcome, timeout time.Duration) batchItem {
	item := batchItem{Result: outcome.JSON(), Notice: outcome.Notice, Error: outcome.Error, DurationMS: outcome.Latency.Milliseconds()}
	if outcome.Failed() {
		item.TimedOut = outcome.Latency >= timeout
		return item
	}
	var verdict struct {
		OK jsontext.Value `json:"ok"`
	}
	_ = json.Unmarshal(item.Result, &verdict) // any other shape is a success
	if item.OK = verdict.OK.Kind() != 'f'; !item.OK {
		item.Error = `the result says "ok": false`
	}
	return item
}
