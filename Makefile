# Tools are built into .tools/, so that they stay out of go.mod.
TOOLS := .tools
LINT := $(TOOLS)/golangci-lint-2.15.0/golangci-lint
SQLC := $(TOOLS)/sqlc-1.31.1/sqlc
MCP_CLIENT := $(TOOLS)/mcp-client/node_modules/@modelcontextprotocol/sdk

# Runs a command beside one Postgres, which all of its tests share.
WITH_POSTGRES := go run ./internal/platform/postgres/pgtest/withpostgres

# The race detector needs cgo; the program itself never does.
TESTFLAGS ?=

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)

.PHONY: build dist run test test-live eval bench faults lint generate

build:
	@CGO_ENABLED=0 go build -ldflags '-X aerie/internal/platform/build.release=$(VERSION)' -o .build/aerie ./cmd/aerie

dist:
	rm -rf .dist
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name='aerie_$(VERSION)'_$${os}_$$arch; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -trimpath \
			-ldflags '-s -w -X aerie/internal/platform/build.release=$(VERSION)' -o ".dist/$$name/aerie" ./cmd/aerie; \
		COPYFILE_DISABLE=1 tar -czf ".dist/$$name.tar.gz" --no-xattrs -C ".dist/$$name" aerie; \
		rm -r ".dist/$$name"; \
	done
	cd .dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) *.tar.gz >SHA256SUMS

run: export AERIE_HOME := $(CURDIR)/.run
run: build
	@test -f .run/aerie.yaml || .build/aerie init --sample >/dev/null
	@.build/aerie serve --chat

# The race detector would otherwise have each package's tests sleep for a second at their end.
test: $(if $(shell command -v npm),$(MCP_CLIENT))
	GORACE=atexit_sleep_ms=0 $(WITH_POSTGRES) go test -timeout 20m $(TESTFLAGS) ./...

test-live:
	go test -tags live -count=1 -timeout 30m -run '^TestLive' -v ./internal/chat

eval:
	$(WITH_POSTGRES) go test -tags eval -count=1 -timeout 2h -run '^TestEval' -v ./internal/eagle

bench: build
	go test -tags bench -count=1 -p 1 -timeout 30m -run '^TestBench' -v ./internal/app ./internal/daily

faults:
	$(WITH_POSTGRES) go test -count=1 -timeout 6h -v ./internal/gate/faults -all

lint: $(LINT)
	'$(LINT)' run

generate: $(SQLC)
	'$(SQLC)' generate -f sql/sqlc.yaml

$(LINT):
	GOBIN='$(CURDIR)/$(@D)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

$(MCP_CLIENT):
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix '$(TOOLS)/mcp-client' @modelcontextprotocol/sdk@1.32.3

$(SQLC):
	GOBIN='$(CURDIR)/$(@D)' CGO_ENABLED=0 go install github.com/sqlc-dev/sqlc/cmd/sqlc@v1.31.1
