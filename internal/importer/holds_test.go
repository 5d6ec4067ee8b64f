package importer_test

import (
	"testing"

	"github.com/wickgate/wickgate/internal/importer"
)

func TestAURLHoldsACredentialInItsPath(t *testing.T) {
	for address, want := range map[string]bool{
		"https://hooks.example.com/services/T01/B02/x7Kq2mPz9LwR4tYv8NbC3dFg": true,
		"https://rpc.example.com/v2/9f8e7d6c5b4a39281706f5e4d3c2b1a0":         true,
		"https://api.example.com/bot123456:AAEx7Kq2mPz9LwR4tYv":               true,
		"https://api.example.com/accounts/9f8e7d6c5b4a39281706f5e4d3c2b1a0":   false,
		"https://api.example.com/v1/3f2b8c1e-5a4d-4e6f-9b7a-0c1d2e3f4a5b":     false,
		"https://api.example.com/api/2024-06-01-preview-release":              false,
		"https://api.example.com":                                             false,
	} {
		if got := importer.HoldsCredential(address); got != want {
			t.Errorf("%s: got %v", address, got)
		}
	}
}

func TestASegmentThatLooksRandomMayBeAKey(t *testing.T) {
	for segment, want := range map[string]bool{
		"fc-9f8e7d6c5b4a39281706f5e4d3c2b1a0": true, "3f2b8c1e-5a4d-4e6f-9b7a-0c1d2e3f4a5b": true, "eDdL-cTJt_UHo5THdS%3D%3D": true,
		"mcp": false, "orders-2024-archive": false, "customerSupportDesk": false, "2025-06-18": false, "": false,
	} {
		if got := importer.MayBePathCredential(segment); got != want {
			t.Errorf("%s: got %v", segment, got)
		}
	}
}
