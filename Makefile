# Tools are built into .tools/, so that they stay out of go.mod.
TOOLS := .tools
LINT := $(TOOLS)/golangci-lint-2.15.0/golangci-lint
SQLC := $(TOOLS)/sqlc-1.31.1/sqlc
MCP_CLIENT := $(TOOLS)/mcp-client/node_modules/@modelcontextprotocol/sdk
JS_TOOLS := $(TOOLS)/js/node_modules
AGENTS := $(TOOLS)/agents
HERMES := $(AGENTS)/hermes/bin/hermes
NODE := $(AGENTS)/node/bin/node
NPM_AGENTS := $(AGENTS)/npm/node_modules/.bin/openclaw
SKILLS := $(AGENTS)/skills/node_modules/.bin/skills
BROWSER := $(AGENTS)/browser/node_modules/.bin/agent-browser
SANDBOX_RUNTIME := $(TOOLS)/sandbox-runtime/node_modules/.bin/srt
SERVERS := $(TOOLS)/servers
ACTIVITYWATCH := $(SERVERS)/activitywatch/bin/aw-server
RADICALE := $(SERVERS)/radicale/bin/radicale
HINDSIGHT := $(SERVERS)/hindsight/bin/hindsight-api
PGVECTOR := $(SERVERS)/pgvector/bin/postgres
EMBEDDER := $(SERVERS)/embedder/onnx/model.onnx
POSTGRES_VERSIONS := $(SERVERS)/postgres-16/bin/postgres $(SERVERS)/postgres-17/bin/postgres
TELEGRAM := $(TOOLS)/telegram/node_modules/telegram-test-api
LLAMA := $(SERVERS)/llama/bin/llama-server
OLLAMA := $(SERVERS)/ollama/bin/ollama
TINY_MODEL := $(SERVERS)/tiny.gguf

# Runs a command beside one Postgres, which all of its tests share.
WITH_POSTGRES := go run ./internal/platform/postgres/pgtest/withpostgres

# Tests spend much of their time waiting for Postgres and git, so more run at once than a small machine has cores.
# Still more would only poll for longer.
# A higher GOGC saves the linker a quarter of its work, and `make lint` runs vet. The race detector
# would have each package's tests sleep for a second at their end.
GO_TEST := GOGC=400 GORACE=atexit_sleep_ms=0 $(WITH_POSTGRES) go test -vet=off -p 3 -parallel 3 -timeout 20m

# The race detector needs cgo; the program itself never does.
TESTFLAGS ?=
PACKAGES ?= ./...
SHORT := true

BASELINE ?= 5b24ac6

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# Where the formula looks for the archives.
DIST_URL ?= file://$(CURDIR)/.dist
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)

.PHONY: build dist run test test-long test-live test-real test-real-agents fortnight-baseline test-real-servers test-real-systemd eval bench faults lint generate

build:
	@CGO_ENABLED=0 go build -ldflags '-w -X aerie/internal/platform/build.release=$(VERSION)' -o .build/ ./cmd/...

# aerie-hook knows its aerie by the commit that Go records in both, so build the archives in a clean checkout.
dist:
	rm -rf .dist
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name='aerie_$(VERSION)'_$${os}_$$arch; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -trimpath -buildvcs=auto \
			-ldflags '-s -w -X aerie/internal/platform/build.release=$(VERSION)' -o ".dist/$$name/" ./cmd/...; \
		COPYFILE_DISABLE=1 tar -czf ".dist/$$name.tar.gz" --no-xattrs -C ".dist/$$name" aerie aerie-hook; \
		rm -r ".dist/$$name"; \
	done
	cd .dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) *.tar.gz >SHA256SUMS
	{ awk '{ n = split($$2, name, /[_.]/); print "s|@" name[n-3] "_" name[n-2] "@|" $$1 "|" }' .dist/SHA256SUMS; \
		echo 's|@VERSION@|$(VERSION)|g; s|@URL@|$(DIST_URL)|'; } >.dist/formula.sed
	sed -f .dist/formula.sed deploy/aerie.rb.in >deploy/aerie.rb
	rm .dist/formula.sed

run: export AERIE_HOME := $(CURDIR)/.run
run: build
	@test -f .run/aerie.yaml || .build/aerie init --sample >/dev/null
	@.build/aerie serve --chat

test: $(if $(shell command -v npm),$(MCP_CLIENT))
	$(GO_TEST) -short=$(SHORT) $(TESTFLAGS) $(PACKAGES)

test-long: SHORT := false
test-long: test

test-live:
	go test -tags live -count=1 -timeout 30m -run '^TestLive' -v ./internal/chat

# ONLY=Hermes runs the tests of one agent or server.
test-real: test-real-agents test-real-servers test-real-systemd

# RECORD=1 renews the recordings that `make test` replays.
test-real-agents: $(HERMES) $(NPM_AGENTS) $(SKILLS) $(BROWSER)
	$(WITH_POSTGRES) go test -tags real -count=1 -timeout 2h -run '^TestReal$(ONLY)' -v ./internal/agents/realtest $(if $(RECORD),-record)

# The fortnight of test-real-agents, with the aerie of an earlier commit.
fortnight-baseline: $(HERMES) $(NPM_AGENTS) .build/$(BASELINE)/aerie
	$(WITH_POSTGRES) go test -tags real -count=1 -timeout 2h -run '^TestReal$(ONLY).*Fortnight' -v ./internal/agents/realtest -baseline '$(CURDIR)/.build/$(BASELINE)/aerie'

.build/%/aerie:
	mkdir -p '$(@D)/source'
	git archive '$*' | tar -x -C '$(@D)/source'
	cd '$(@D)/source' && CGO_ENABLED=0 go build -buildvcs=false -o ../aerie ./cmd/aerie
	rm -r '$(@D)/source'

test-real-servers: $(ACTIVITYWATCH) $(RADICALE) $(HINDSIGHT) $(PGVECTOR) $(EMBEDDER) $(LLAMA) $(OLLAMA) $(TINY_MODEL) $(TELEGRAM) $(POSTGRES_VERSIONS)
	$(WITH_POSTGRES) go test -tags real -count=1 -p 1 -timeout 30m -run '^TestReal$(ONLY)' -v ./internal/daily ./internal/eagle/memory ./internal/model ./internal/chat/telegram ./internal/platform/postgres

test-real-systemd: $(TOOLS)/vm/disk.img
	go test -tags real -count=1 -timeout 2h -run '^TestReal$(ONLY)' -v ./internal/install/vmtest

$(TOOLS)/vm/disk.img: | $(HERMES)
	internal/install/vmtest/testdata/image.sh '$(CURDIR)/$(@D)' '$(CURDIR)/$(AGENTS)/hermes'

eval:
	$(WITH_POSTGRES) go test -tags eval -count=1 -timeout 2h -run '^TestEval' -v ./internal/eagle

bench: build .build/5b24ac6/aerie $(if $(shell command -v npm),$(SANDBOX_RUNTIME))
	go test -tags bench -count=1 -p 1 -timeout 1h -run '^TestBench$(ONLY)' -v ./internal/app ./internal/daily

# STRIDE=30 tries a tenth as many faults, and STRIDE=1 all that there are. ONLY=undo runs one scenario.
faults:
	$(GO_TEST) -count=1 -parallel 6 -timeout 6h -run 'TestFaults/$(ONLY)' -v ./internal/gate/faults -all $(if $(STRIDE),-stride $(STRIDE))

lint: $(LINT) $(JS_TOOLS)
	'$(LINT)' run
	'$(JS_TOOLS)/.bin/eslint' .
	'$(JS_TOOLS)/.bin/tsc' --noEmit --strict --allowJs --checkJs --module nodenext --target es2023 \
		--typeRoots '$(JS_TOOLS)/@types' --types node internal/agents/known/openclaw-plugin/index.js internal/server/web/static/*.js

generate: $(SQLC)
	'$(SQLC)' generate -f sql/sqlc.yaml

$(LINT):
	GOBIN='$(CURDIR)/$(@D)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

$(MCP_CLIENT):
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix '$(TOOLS)/mcp-client' @modelcontextprotocol/sdk@1.32.3

$(TELEGRAM):
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix '$(TOOLS)/telegram' telegram-test-api@4.2.1

$(JS_TOOLS):
	npm install --silent --no-audit --no-fund --prefix '$(@D)' eslint@10.17.0 @eslint/js@10.0.1 globals@17.15.1 typescript@7.1.2 @types/node@24.19.3

$(SQLC):
	GOBIN='$(CURDIR)/$(@D)' CGO_ENABLED=0 go install github.com/sqlc-dev/sqlc/cmd/sqlc@v1.31.1

$(HERMES):
	python3 -m venv '$(AGENTS)/hermes'
	'$(AGENTS)/hermes/bin/pip' install --quiet 'hermes-agent[mcp]==0.19.0'

$(NODE):
	if node --version 2>/dev/null | grep -q '^v24\.'; then mkdir -p '$(@D)' && ln -s "$$(command -v node)" '$@'; \
	else micromamba create --yes --quiet --prefix '$(CURDIR)/$(AGENTS)/node' --channel conda-forge nodejs=24; fi

$(NPM_AGENTS): | $(NODE)
	PATH='$(CURDIR)/$(dir $(NODE))':"$$PATH" npm install --silent --no-audit --no-fund --save-exact --prefix '$(AGENTS)/npm' \
		openclaw@2026.9.6 @anthropic-ai/claude-code@2.1.358

$(SKILLS): | $(NODE)
	PATH='$(CURDIR)/$(dir $(NODE))':"$$PATH" npm install --silent --no-audit --no-fund --ignore-scripts --save-exact --prefix '$(AGENTS)/skills' skills@1.7.4

# The guard's peer in `make bench`. It also needs bubblewrap, socat and ripgrep.
$(SANDBOX_RUNTIME): | $(NODE)
	PATH='$(CURDIR)/$(dir $(NODE))':"$$PATH" npm install --silent --no-audit --no-fund --ignore-scripts --save-exact --prefix '$(TOOLS)/sandbox-runtime' @anthropic-ai/sandbox-runtime@0.0.84

# Hermes drives Chromium through this.
$(BROWSER): | $(NODE)
	PATH='$(CURDIR)/$(dir $(NODE))':"$$PATH" npm install --silent --no-audit --no-fund --ignore-scripts --save-exact --prefix '$(AGENTS)/browser' agent-browser@0.26.0

# With a later peewee, aw-core cannot read its own dates.
$(ACTIVITYWATCH):
	python3 -m venv '$(SERVERS)/activitywatch'
	'$(@D)/pip' install --quiet aw-server==0.12.0 aw-core==0.5.18 peewee==3.17.9

$(RADICALE):
	python3 -m venv '$(SERVERS)/radicale'
	'$(@D)/pip' install --quiet radicale==3.5.4

# hindsight-api is this package with every extra, PyTorch among them.
$(HINDSIGHT):
	python3 -m venv '$(SERVERS)/hindsight'
	'$(@D)/pip' install --quiet --no-compile 'hindsight-api-slim[local-onnx]==1.1.0'

$(PGVECTOR):
	micromamba create --yes --quiet --prefix '$(CURDIR)/$(SERVERS)/pgvector' --channel conda-forge postgresql=18 pgvector=0.8.1

$(SERVERS)/postgres-%/bin/postgres:
	micromamba create --yes --quiet --prefix '$(CURDIR)/$(SERVERS)/postgres-$*' --channel conda-forge postgresql=$*

$(EMBEDDER): | $(HINDSIGHT)
	'$(SERVERS)/hindsight/bin/python' -c 'from huggingface_hub import snapshot_download as get; get("Xenova/all-MiniLM-L6-v2", local_dir="$(SERVERS)/embedder", allow_patterns=["*.json", "onnx/model.onnx"])'

$(LLAMA):
	micromamba create --yes --quiet --prefix '$(CURDIR)/$(SERVERS)/llama' --channel conda-forge 'llama.cpp=9222$(if $(filter Linux,$(shell uname)),=cpu*)'

$(OLLAMA):
	micromamba create --yes --quiet --prefix '$(CURDIR)/$(SERVERS)/ollama' --channel conda-forge 'ollama=0.24.0=cpu*'

$(TINY_MODEL):
	python3 -m venv '$(SERVERS)/gguf'
	'$(SERVERS)/gguf/bin/pip' install --quiet gguf==0.19.0 huggingface_hub==2.8.0
	HF_HOME='$(SERVERS)/gguf/cache' '$(SERVERS)/gguf/bin/python' internal/model/testdata/gguf_from_hub.py '$@.part'
	mv '$@.part' '$@'
