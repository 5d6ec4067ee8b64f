package access

import (
	"fmt"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/catalog"
)

func connector(t *testing.T, disabled bool) *catalog.Connector {
	c, err := catalog.NewConnector(&pb.Definition{Disabled: disabled, Json: []byte(
		`{"key":"shop","configs":[{"key":"url","required":true}],"ops":[{"key":"read"},{"key":"wipe","destructive":true}]}`)})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestTheWholeAccessMatrix(t *testing.T) {
	users := []*pb.User{
		{Id: "admin", Active: true, Admin: true},
		{Id: "tagged", Active: true, Tags: []string{"other", "b"}},
		{Id: "untagged", Active: true, Tags: []string{"other"}},
		{Id: "inactive admin", Admin: true, Tags: []string{"b"}},
	}
	// Each verdict has one letter for each of the users above: y allows.
	instances := []struct {
		name              string
		tags              []string
		off, connectorOff bool
		unfilled          bool
		verdicts          string
	}{
		{name: "restricted", tags: []string{"a", "b"}, verdicts: "yynn"},
		{name: "open to all", verdicts: "yyyn"},
		{name: "instance disabled", off: true, verdicts: "nnnn"},
		{name: "connector disabled", connectorOff: true, verdicts: "nnnn"},
		{name: "needs setup", unfilled: true, verdicts: "nnnn"},
	}
	on, off := proto.Bool(true), proto.Bool(false)
	operations := []struct {
		key      string
		switches *pb.OpSwitch
		verdicts string
	}{
		{"read", nil, "yyyy"},
		{"read", &pb.OpSwitch{Enabled: on}, "yyyy"},
		{"read", &pb.OpSwitch{Enabled: off}, "nnnn"},
		{"read", &pb.OpSwitch{AdminOnly: true}, "ynny"},
		{"read", &pb.OpSwitch{Enabled: off, AdminOnly: true}, "nnnn"},
		{"wipe", nil, "nnnn"},
		{"wipe", &pb.OpSwitch{AdminOnly: true}, "nnnn"},
		{"wipe", &pb.OpSwitch{Enabled: on}, "yyyy"},
		{"wipe", &pb.OpSwitch{Enabled: on, AdminOnly: true}, "ynny"},
		{"missing", &pb.OpSwitch{Enabled: on}, "nnnn"},
	}
	for _, row := range instances {
		for _, op := range operations {
			instance := &pb.Instance{FilterTags: row.tags, Disabled: row.off, Ops: map[string]*pb.OpSwitch{op.key: op.switches}}
			if !row.unfilled {
				instance.Config = map[string]string{"url": "https://example.com"}
			}
			for u, user := range users {
				verdict := Decide(new(catalog.Snapshot), user, instance, connector(t, row.connectorOff), op.key)
				if want := row.verdicts[u] == 'y' && op.verdicts[u] == 'y'; verdict.Allowed != want || verdict.Reason.Explain() == "" {
					t.Errorf("%s, %s, %s {%v}: got %v", user.Id, row.name, op.key, op.switches, verdict)
				}
			}
		}
	}
}

func TestWhatIsMissingIsDenied(t *testing.T) {
	admin := &pb.User{Active: true, Admin: true}
	got := fmt.Sprint(Decide(new(catalog.Snapshot), nil, &pb.Instance{}, connector(t, false), "read"), Decide(new(catalog.Snapshot), admin, nil, nil, "read"), Decide(new(catalog.Snapshot), admin, &pb.Instance{}, nil, "read"))
	if want := "{false user-inactive} {false no-such-instance} {false no-such-instance}"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestATokenWorksUntilItExpires(t *testing.T) {
	hash := HashToken("secret")
	snapshot, _ := new(catalog.Snapshot).Apply(&pb.Change{Entries: []*pb.Entry{
		{Value: &pb.Entry_User{User: &pb.User{Id: "ana"}}},
		{Value: &pb.Entry_Token{Token: &pb.Token{Hash: hash[:], UserId: "ana", ExpiresAt: 100}}},
	}})
	for _, c := range []struct {
		bearer string
		now    int64
		want   string
	}{{"secret", 99, "ana"}, {"secret", 100, ""}, {"Secret", 99, ""}, {"", 99, ""}} {
		if user, _ := Authenticate(snapshot, c.bearer, time.Unix(c.now, 0)); user.GetId() != c.want {
			t.Errorf("%q at %d: got %v", c.bearer, c.now, user)
		}
	}
}
