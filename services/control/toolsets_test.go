package control_test

import (
	"strings"
	"testing"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
)

func TestAToolsetTakesEveryKeyThatAnOperationCanHave(t *testing.T) {
	_, api, _ := withShop(t)
	keys := []string{"items__list_", strings.Repeat("long_", 20) + "key"}
	api.reloadShop(func(def *adminapi.Definition) { def.Ops[0].Key, def.Ops[1].Key = keys[0], keys[1] })
	api.write("POST /toolsets", bundle.Toolset{Key: "odd", Tools: []string{"conn:shop/" + keys[0], "conn:shop/" + keys[1]}})
	tools := get[adminapi.Toolset](api, "/toolsets/odd").Tools
	equal(t, "found", []bool{tools[0].Exists, tools[1].Exists}, []bool{true, true})
}
