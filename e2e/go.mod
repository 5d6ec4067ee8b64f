// Built only in the workspace, which supplies the product and its libraries.
module github.com/wickgate/wickgate/e2e

go 1.26.0

require (
	github.com/Shopify/toxiproxy/v2 v2.11.0
	github.com/getkin/kin-openapi v0.153.0
	github.com/rs/zerolog v1.33.0
)
