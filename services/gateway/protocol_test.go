package gateway_test

import (
	"bufio"
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
)

const (
	getItem    = `{"tool_id":"conn:shop/get_item","params":{"id":"42"}}`
	pay        = `{"tool_id":"conn:shop/pay","params":{"id":"42"}}`
	modernMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
)

func modern(method string, more ...string) []string {
	return append([]string{"Mcp-Protocol-Version", "2026-07-28", "Mcp-Method", method}, more...)
}

func TestARealClientOfEveryRevisionListsAndCalls(t *testing.T) {
	s := newStack(t)
	s.addWorker(echoArguments)
	for _, revision := range []string{"2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"} {
		c := must(client.NewStreamableHttpClient(s.gateways[0]+"/mcp", transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer ana"})))
		greeting := must(c.Initialize(t.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{ProtocolVersion: revision}}))
		tools := must(c.ListTools(t.Context(), mcp.ListToolsRequest{}))
		result := must(c.CallTool(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{
			Name: "wick_execute", Arguments: map[string]any{"tool_id": "conn:shop/get_item", "params": map[string]any{"id": "42"}},
		}}))
		if text := result.Content[0].(mcp.TextContent).Text; greeting.ProtocolVersion != revision || len(tools.Tools) != 7 || text != `{"id":"42"}` {
			t.Errorf("%s: got revision %s, %d tools and %s", revision, greeting.ProtocolVersion, len(tools.Tools), text)
		}
		c.Close()
	}
}

func TestToolListStaysUnderSixKilobytes(t *testing.T) {
	s := newStack(t)
	_, list := s.post(s.gateways[0]+"/mcp", "ana", `{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{`+modernMeta+`}}`, modern("tools/list")...)
	wantParts(t, list, "wick_execute", `"cacheScope":"private"`, `"resultType":"complete"`)
	if len(list) >= 6000 {
		t.Errorf("the list has %d bytes", len(list))
	}
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	s := newStack(t)
	ping := `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	list := `{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{` + modernMeta + `}}`
	for _, c := range []struct {
		name, as, body string
		headers        []string
		status         int
		want           string
	}{
		{"unknown token", "nobody", ping, nil, 401, "token create"},
		{"foreign origin", "ana", ping, []string{"Origin", "https://evil.example.com"}, 403, "ALLOWED_ORIGINS"},
		{"own origin", "ana", ping, []string{"Origin", "https://gate.example.com"}, 200, `"result":{}`},
		{"broken JSON", "ana", `{"jsonrpc":`, nil, 400, "-32700"},
		{"repeated member", "ana", `{"jsonrpc":"2.0","id":1,"method":"ping","method":"tools/list"}`, nil, 400, "duplicate"},
		{"null id", "ana", `{"jsonrpc":"2.0","id":null,"method":"ping"}`, nil, 400, "string or an integer"},
		{"no version", "ana", `{"id":1,"method":"ping"}`, nil, 400, `"id":1,"error":{"code":-32600`},
		{"too large", "ana", strings.Repeat(" ", 4<<20+1), []string{"Expect", "100-continue"}, 413, "4 MB"},
		{"notification", "ana", `{"jsonrpc":"2.0","method":"notifications/initialized"}`, nil, 202, ""},
		{"large id survives", "ana", `{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}`, nil, 200, "9007199254740993"},
		{"unknown method", "ana", `{"jsonrpc":"2.0","id":1,"method":"nope"}`, nil, 200, "-32601"},
		{"unknown tool", "ana", toolCall("nope", "{}"), nil, 200, "-32602"},
		{"unknown version", "ana", ping, []string{"Mcp-Protocol-Version", "2020-01-01"}, 400, "-32022"},
		{"batch", "ana", "[" + ping + ",1]", nil, 200, `[{"jsonrpc":"2.0","id":1,"result":{}},{"jsonrpc":"2.0","id":null,"error"`},
		{"batch after March 2025", "ana", "[" + ping + "]", []string{"Mcp-Protocol-Version", "2025-06-18"}, 400, "one message at a time"},
		{"modern without meta", "ana", ping, modern("ping"), 400, "-32602"},
		{"modern header mismatch", "ana", list, modern("ping"), 400, "-32020"},
		{"modern ping", "ana", strings.Replace(list, "tools/list", "ping", 1), modern("ping"), 404, "-32601"},
	} {
		if status, answer := s.post(s.gateways[0]+"/mcp", c.as, c.body, c.headers...); status != c.status || !strings.Contains(answer, c.want) {
			t.Errorf("%s: got %d %s; want %d with %s", c.name, status, answer, c.status, c.want)
		}
	}
}

func TestProgressComesBeforeTheResultOnAStream(t *testing.T) {
	s := newStack(t)
	s.addWorker(func(_ context.Context, _ *pb.Call, emit func(*pb.Progress), _ func()) *pb.Result {
		emit(&pb.Progress{Progress: 1, Total: 2, Message: "half"})
		return succeed("done")
	})
	_, stream := s.post(s.gateways[0]+"/mcp", "ana", toolCall("wick_execute", getItem+`,"_meta":{"progressToken":"p"}`))
	before, _, found := strings.Cut(stream, `"text":"done"`)
	if wantParts(t, before, `"progressToken":"p","progress":1,"total":2,"message":"half"`); !found {
		t.Errorf("no result in %s", stream)
	}
}

func waitForCancel(started chan<- struct{}, cancelled chan<- struct{}) script {
	return func(ctx context.Context, _ *pb.Call, _ func(*pb.Progress), _ func()) *pb.Result {
		close(started)
		<-ctx.Done()
		close(cancelled)
		return &pb.Result{Status: pb.RunStatus_RUN_STATUS_CANCELLED, Error: "cancelled"}
	}
}

func TestALegacyCancellationReachesACallOnAnotherGateway(t *testing.T) {
	s := newStack(t)
	started, answered := make(chan struct{}), make(chan string)
	s.addWorker(waitForCancel(started, make(chan struct{})))
	go func() {
		text, _ := s.use(0, "ana", "wick_execute", getItem, "Mcp-Session-Id", "one")
		answered <- text
	}()
	<-started
	s.post(s.gateways[1]+"/mcp", "ana", `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`, "Mcp-Session-Id", "one")
	wantParts(t, <-answered, "cancelled")
	if status := s.runs()[0].Status; status != pb.RunStatus_RUN_STATUS_CANCELLED {
		t.Errorf("the run is %s", status)
	}
}

func TestAModernClientCancelsByHangingUp(t *testing.T) {
	s := newStack(t)
	started, cancelled := make(chan struct{}), make(chan struct{})
	s.addWorker(waitForCancel(started, cancelled))
	ctx, hangUp := context.WithCancel(t.Context())
	go func() { <-started; hangUp() }()
	response, err := s.open(ctx, http.MethodPost, s.gateways[0]+"/mcp", "ana", toolCall("wick_execute", getItem+","+modernMeta), modern("tools/call", "Mcp-Name", "wick_execute")...)
	if err == nil {
		response.Body.Close()
		t.Fatalf("answered with %s", response.Status)
	}
	<-cancelled
}

func TestClientsOfAnInstanceHearWhenItsToolsChange(t *testing.T) {
	s := newStack(t)
	url := s.gateways[0] + "/mcp/instances/shop"
	legacy := s.stream(http.MethodGet, url, "ana", "")
	listen := `{"jsonrpc":"2.0","id":"l","method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},` + modernMeta + `}}`
	current := s.stream(http.MethodPost, url, "ana", listen, modern("subscriptions/listen")...)

	s.change(shop(func(i *pb.Instance) { i.Ops = map[string]*pb.OpSwitch{"pay": {AdminOnly: true}} }))
	for _, stream := range []*bufio.Scanner{bufio.NewScanner(legacy), bufio.NewScanner(current)} {
		for !strings.Contains(stream.Text(), "tools/list_changed") {
			if !stream.Scan() {
				t.Fatal("the stream ended without a notification")
			}
		}
	}
	_, list := s.post(url, "ana", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	wantParts(t, list, `"name":"get_item"`, `!"name":"pay"`, `!"name":"wipe"`)
}

func TestAWrongPathUnderMCPNamesTheRightOnes(t *testing.T) {
	s := newStack(t)
	_, answer := s.post(s.gateways[0]+"/mcp/shop", "ana", toolCall("get_item", "{}"))
	wantParts(t, answer, "/mcp/instances/ID")
}
