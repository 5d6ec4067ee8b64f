package calls

import (
	"crypto/rand"
	"fmt"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/rawjson"
	"github.com/wickgate/wickgate/services/gateway/internal/wire"
)

// connectQuestion names the gateway's own question among a client's input responses.
const connectQuestion = "wickgate_connect"

// checkOwnAccount refuses a call to a per-user instance by a user who has no usable account on it.
func (r *Runner) checkOwnAccount(c *call) *refusal {
	instance := c.target.Instance
	if !instance.GetPerUser() || c.Draft != nil {
		return nil
	}
	need := "needs a key or an account of your own"
	if account := c.caller.Snapshot.Accounts.Get(catalog.AccountID(instance.Id, c.caller.User.Id)); account != nil {
		expired := account.RenewAt == 0 && account.ExpiresAt != 0 && account.ExpiresAt <= time.Now().UnixMilli()
		if account.Problem == "" && !expired {
			return nil
		}
		need = "needs you to sign in to your account again"
	}
	link := r.PublicURL + catalog.CredentialsPath + instance.Id
	return &refusal{status: pb.RunStatus_RUN_STATUS_DENIED, cause: causeSetup, link: link, reason: fmt.Sprintf("%s %s; connect it at %s and call again", instance.Id, need, link)}
}

// elicit turns a refusal into a URL elicitation, if the client takes those and has not just answered one.
func (c *call) elicit(result *pb.Result, link string) {
	if c.Client == nil || c.Method {
		return
	}
	client := c.Client.Relay()
	if rawjson.Members(rawjson.Members(client.Capabilities).Get("elicitation")).Get("url") == nil || answersConnect(client) {
		return
	}
	question := wire.Object{"mode": mcp.ElicitationModeURL, "url": link, "message": "Connect your own key or account to use " + c.Tool.Instance + "."}
	if client.Rounds {
		result.Kind, result.Body = pb.BodyKind_BODY_KIND_MCP_INPUT, wire.Marshal(wire.Object{
			"resultType":    "input_required",
			"inputRequests": wire.Object{connectQuestion: wire.Object{"method": mcp.MethodElicitationCreate, "params": question}},
		})
		return
	}
	question["elicitationId"] = rand.Text()
	result.Kind, result.Body = pb.BodyKind_BODY_KIND_MCP_ERROR, wire.Marshal(wire.Object{
		"code": mcp.URL_ELICITATION_REQUIRED, "message": result.Error, "data": wire.Object{"elicitations": []wire.Object{question}},
	})
}

func answersConnect(client *pb.Relay) bool {
	return len(client.InputResponses) > 0 && rawjson.Members(client.InputResponses).Get(connectQuestion) != nil
}
