TOOLS := $(CURDIR)/.tools
CONDA ?= $(firstword $(foreach program,micromamba mamba conda,$(shell command -v $(program))))
export PATH := $(TOOLS)/bin:$(PATH)

# Tests start the binary, whose sources Go's test cache does not watch.
# A build guided by cmd/wickgate/default.pgo shares no package with the tests'.
GO_TEST := go test -count=1 -pgo=off

.PHONY: run build test recovery check lint generate fresh deploy-check monitoring-check release conformance corpus faults faults-short bench tools console lint-web browser browser-speed

## run: build, and start everything on one port
run: build
	@exec bin/wickgate up

## build: make bin/wickgate
build:
	go build -o bin/wickgate ./cmd/wickgate

## test: every test that needs only Go, in all modules
test:
	$(GO_TEST) work

## check: everything else that CI runs
check: lint lint-web fresh deploy-check recovery conformance browser faults-short

## lint: Go and protobuf
lint: tools
	golangci-lint run --build-tags corpus,recovery,deploy,faults,conformance $$(go list -m -f '{{.Dir}}/...')
	cd api/proto && buf lint

## generate: rewrite the generated code
generate: tools console
	cd api/proto && buf generate
	go generate work

## fresh: fail if generating changes a file
fresh: tools
	.ci/unchanged-by $(MAKE) generate

## console: rebuild web/dist, which the binary embeds
console: web/node_modules
	cd web && npm run build

## lint-web: the console's types, ESLint and layout
lint-web: web/node_modules
	cd web && npm run lint

## browser: drive the console in Chromium; BROWSER_TESTS names files under web/
BROWSER_TESTS ?= test/*.test.ts
browser: build web/node_modules
	@cd web && npm test --silent -- $(BROWSER_TESTS)

## browser-speed: time the console's pages on a large install; needs psql
browser-speed:
	@$(MAKE) browser BROWSER_TESTS=test/speed.ts

web/node_modules: web/package-lock.json | tools
	cd web && npm ci --ignore-scripts
	@touch $@

## deploy-check: the image, Compose, the chart and the release, as far as they go without a container engine
deploy-check: tools monitoring-check
	goreleaser check
	$(GO_TEST) -tags deploy ./e2e/deploy

## release: archives for Linux and macOS in dist/; RELEASE=--snapshot builds them without a tag
release: tools
	goreleaser release --clean $(RELEASE)

## monitoring-check: test the alert rules and the dashboard's queries; needs promtool
monitoring-check: tools
	deploy/monitoring/check.sh

## conformance: the official MCP suite and clients, through gateways and workers
conformance: e2e/conformance/node_modules
	go test -c -tags conformance -o bin/conformance.test ./e2e/conformance
	bin/conformance.test -test.timeout 20m

e2e/conformance/node_modules: e2e/conformance/package-lock.json .tools/installed
	npm ci --ignore-scripts --no-audit --no-fund --prefix e2e/conformance
	@touch $@

## recovery: restores, doctor on broken deployments, and control behind PgBouncer
recovery:
	PATH="$$PATH:/usr/sbin" $(GO_TEST) -tags recovery -run Recovery ./services/control ./e2e ./e2e/upstream

## corpus: the tests on outside data, which WICKGATE_CORPUS names
corpus:
	$(GO_TEST) -tags corpus -run Corpus work

## faults: the long runs under reloads and faults; PHASE picks phases, such as PHASE=kill/worker
faults: tools
	$(GO_TEST) -tags faults -timeout 30m -v -run 'Faults$(if $(PHASE),/$(PHASE))' $(if $(PHASE),,./e2e) ./e2e/faults

## faults-short: one fault of each kind
faults-short: tools
	$(GO_TEST) -tags faults -timeout 15m -v -short ./e2e/faults

## bench: Wickgate beside Google's MCP Toolbox; BENCH holds flags, such as BENCH=-h
bench: bench/peer/node_modules
	go run ./bench $(BENCH)

bench/peer/node_modules: bench/peer/package.json
	npm install --no-package-lock --ignore-scripts --prefix bench/peer
	@touch $@

## tools: install the programs of tools/conda.txt into .tools
tools: .tools/installed

.tools/installed: tools/conda.txt
	$(if $(CONDA),,$(error installing the linters needs micromamba, mamba or conda; on macOS: brew install micromamba))
	rm -rf "$(TOOLS)"
	$(CONDA) create --yes --quiet --prefix "$(TOOLS)" --override-channels --channel conda-forge --file $<
	@touch $@
