package control_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/wickgate/wickgate/internal/adminapi"
)

func TestValuesAndSwitchesFollowARename(t *testing.T) {
	_, api, worker := withShop(t)
	api.apply(strings.Replace(shop, "    connector: shop\n", "    connector: shop\n    ops: {get_item: {admin_only: true}, drop_item: {enabled: true}}\n", 1))
	api.reloadShop(func(def *adminapi.Definition) {
		def.Ops[0].Key, def.Ops[1].Key = "read_item", "delete_item"
		equal(t, "renames", []error{def.RenameConfig("api_key", "token"), def.RenameConfig("base_url", "address")}, []error{nil, nil})
	})
	instance := api.instance("shop")
	equal(t, "status", instance.Status, adminapi.InstanceStatusReady)
	equal(t, "config", instance.Spec.Config, map[string]string{"address": "https://shop.example", "token": adminapi.Mask, "region": "north"})
	equal(t, "the secret", worker.secret("shop", "token"), shopKey)
	equal(t, "switches", []bool{instance.Spec.Ops["read_item"].AdminOnly, *instance.Spec.Ops["delete_item"].Enabled}, []bool{true, true})

	api.write(api.instanceEdit("shop", func(spec *adminapi.InstanceSpec) { spec.Config["token"] = "a-newer-secret" }))
	api.write("POST /connectors/shop/rollback", adminapi.Rollback{Version: 2, To: 1})
	equal(t, "the secret after a rollback", worker.secret("shop", "api_key"), "a-newer-secret")
}

func TestAnotherConfigDoesNotInheritAValue(t *testing.T) {
	_, api, _ := withShop(t)
	api.reloadShop(func(def *adminapi.Definition) {
		def.Configs[1].Key, def.Ops[0].Request.Headers = "signature", map[string]string{"X-Signature": "{{.cfg.signature}}"}
	})
	equal(t, "missing", api.instance("shop").MissingKeys, []string{"signature"})
}

func TestARenameTakesNoSecretToANewOrigin(t *testing.T) {
	_, api, _ := withShop(t)
	reload := api.saveShop(func(def *adminapi.Definition) {
		equal(t, "rename", def.RenameConfig("api_key", "token"), nil)
		def.Ops[0].Request.URLTemplate = "https://elsewhere.example/items/{{.in.id}}"
	})
	api.refused(http.StatusBadRequest, "POST /connectors/shop/reload", reload, "enter it again")
}
