# Claude Code, the oldest one that is tested, and the Agent SDK that goes with the first.
CLAUDE_VERSION     := 2.1.358
OLD_CLAUDE_VERSION := 2.1.208
SDK_VERSION        := 0.3.358

LINT_VERSION      := v2.15.0
GOTESTSUM_VERSION := v1.13.0
NODE_VERSION      := 24
ACP_PACKAGES      := @agentclientprotocol/codex-acp@2.13.0 @google/gemini-cli@0.72.0 opencode-ai@1.19.5 \
	@agentclientprotocol/sdk@2.12.1 acpx@0.19.1

TOOLS := $(CURDIR)/.tools

# The settings of the program as shipped. The tools and the linters take them too, and so share its compiled packages.
SHIPPED := CGO_ENABLED=0 GOFLAGS="-trimpath $$(go env GOFLAGS)"

# $(call go-tool,NAME,PACKAGE,VERSION) installs a Go program unless that version is there.
go-tool = go version -m "$(TOOLS)/bin/$(1)" 2>/dev/null | grep -q '^.mod.*[[:space:]]$(3)[[:space:]]' || \
	{ echo "installing $(1) $(3)"; $(SHIPPED) GOBIN="$(TOOLS)/bin" go install $(2)@$(3); }

.PHONY: build test simulate soak soak-restarts lint generate page page-lint page-tools claude chromium systemd-analyze node acp-tools golangci-lint gotestsum

build:
	$(SHIPPED) go build -o bin/ ./cmd/acpmux-actors

# The linter has vetted the code.
test: lint claude chromium systemd-analyze acp-tools gotestsum
	.tools/bin/gotestsum --jsonfile .tools/tests.json -- -race -vet=off -count=1 -timeout 20m ./...
	@if grep '"Action":"skip".*"Test":' .tools/tests.json; then echo "a skipped test is a failure here"; exit 1; fi

# SEED=0 picks one.
SEED ?= 0

# SEED replays one seed, and TRACE=1 shows each of its steps. FROM is the first of a run. BUG plants one by its name, or all in turn.
FAULTS ?= 1000000
FROM   ?= 0
simulate:
	@$(SHIPPED) go run ./test/simulation -faults $(FAULTS) -from $(FROM) -seed $(SEED) -bug '$(BUG)' $(if $(TRACE),-trace)

# SOAK takes other flags of test/chaos.
SOAK ?= -faults 10000 -chats 200 -pace 5ms
soak: $(if $(findstring -claude,$(SOAK)),claude)
	go test ./test/chaos -run TestChaos -v -count=1 -timeout 12h -limit 0 -seed $(SEED) $(SOAK)

# BY is restart, kill or restart,kill. RESTARTS takes other flags of test/chaos.
BY ?= restart
RESTARTS ?= -restarts 1000 -busy 50
soak-restarts:
	go test ./test/chaos -run TestRestarts -v -count=1 -timeout 1h -limit 0 -seed $(SEED) -by $(BY) $(RESTARTS)

FUZZTIME ?= 20s

# Go fuzzes one target at a time. Unbounded, shrinking each new input would take nearly all of that time.
.PHONY: fuzz
fuzz:
	@grep -rHo --include='*_test.go' '^func Fuzz[A-Za-z0-9_]*' internal | while IFS=': ' read -r file _ target; do \
		echo "$$target in $${file%/*}"; \
		go test "./$${file%/*}" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 5x -parallel 1 || exit 1; \
	done

# Vet needs only the types of what it compiles, so that is not optimised.
lint: golangci-lint page-lint
	$(SHIPPED) .tools/bin/golangci-lint run --allow-parallel-runners ./...
	$(SHIPPED) .tools/bin/golangci-lint run --allow-parallel-runners --build-tags nofleet ./internal/daemon
	GOOS=darwin go vet -gcflags='all=-N -l' ./...

# The Go client's typed calls and the page's types. A test fails while they are stale.
generate:
	go run ./internal/wire/generate

# $(call bundle,FOLDER) builds the page, with the licences of the libraries in it.
bundle = cd web && npm run --silent bundle -- --outdir=../$(1) && cd node_modules && \
	tail -n +1 preact/LICENSE @preact/signals/LICENSE lucide-preact/LICENSE idb/LICENSE > "$(CURDIR)/$(1)/licenses.txt"

# The bundle is committed, so that building the binary needs no Node.
page: page-tools
	$(call bundle,internal/daemon/web/dist)

page-lint: page-tools
	cd web && npm run --silent lint
	rm -rf .tools/page && $(call bundle,.tools/page)
	@diff -rq .tools/page internal/daemon/web/dist || { echo "the page's bundle is stale: run make page"; exit 1; }

page-tools:
	@cd web && { cmp -s package.json node_modules/.installed || { npm install && cp package.json node_modules/.installed; }; }

# $(call npm-package,FOLDER,PACKAGE,VERSION,FLAGS) installs a package in a folder of its own, unless that version is there.
npm-package = echo '$(2)@$(3)' | cmp -s - $(1)/node_modules/.installed || { \
	npm install --prefix "$(CURDIR)/$(1)" --no-save --no-package-lock --no-audit --no-fund $(4) $(2)@$(3) && \
	echo '$(2)@$(3)' > $(1)/node_modules/.installed; }

# Of the Agent SDK only the types are used, which list all that Claude Code can say.
claude:
	@$(call npm-package,.tools,@anthropic-ai/claude-code,$(CLAUDE_VERSION))
	@$(call npm-package,.tools/old-claude,@anthropic-ai/claude-code,$(OLD_CLAUDE_VERSION))
	@$(call npm-package,.tools/sdk,@anthropic-ai/claude-agent-sdk,$(SDK_VERSION),--omit=optional --legacy-peer-deps)

# $(call new-node,PROGRAM) succeeds if that is a Node new enough for the ACP agents.
new-node = $(1) -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)' 2>/dev/null

# .tools/node/bin/node is the machine's Node if that will do, else conda-forge's, else npm's.
node:
	@$(call new-node,.tools/node/bin/node) || { rm -rf .tools/node; \
		if $(call new-node,node); then \
			mkdir -p .tools/node/bin && ln -s "$$(node -p process.execPath)" .tools/node/bin/node; \
		elif ! { command -v micromamba >/dev/null && \
			micromamba create -qy -p "$(TOOLS)/node" --override-channels -c conda-forge nodejs=$(NODE_VERSION); }; then \
			npm install --global --prefix "$(TOOLS)/node" --no-audit --no-fund node@$(NODE_VERSION); \
		fi; }

# In a prefix of their own, since npm prunes what a command does not name.
acp-tools: node
	@echo '$(ACP_PACKAGES)' | cmp -s - .tools/acp/node_modules/.installed || { \
		PATH="$(TOOLS)/node/bin:$$PATH" npm install --prefix "$(TOOLS)/acp" --no-save --no-package-lock --no-audit --no-fund $(ACP_PACKAGES) && \
		echo '$(ACP_PACKAGES)' > .tools/acp/node_modules/.installed; }

# $(call debian,PACKAGE,WHO NEEDS WHAT) installs a package, or says what is missing.
debian = command -v apt-get >/dev/null || { echo "$(2) on PATH"; exit 1; }; \
	echo "installing Debian's $(1)"; sudo=; [ "$$(id -u)" = 0 ] || sudo=sudo; \
	$$sudo apt-get update -qq && $$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $(1)

# The names are those that test/browser looks for.
chromium:
	@for name in chromium chromium-browser google-chrome; do command -v $$name >/dev/null && exit; done; \
		$(call debian,chromium,the browser tests need chromium)

# The package does not make systemd the init system: systemd-sysv would.
systemd-analyze:
	@if [ "$$(uname)" != Linux ] || command -v $@ >/dev/null; then exit; fi; \
		$(call debian,systemd,the test of the service unit needs $@)

golangci-lint:
	@$(call go-tool,$@,github.com/golangci/golangci-lint/v2/cmd/golangci-lint,$(LINT_VERSION))

gotestsum:
	@$(call go-tool,$@,gotest.tools/gotestsum,$(GOTESTSUM_VERSION))

PEER_VERSION := 0.101.0

.PHONY: bench bench-tools

# Linux only. BENCH picks parts of test/yardstick/run, such as BENCH="main cli".
bench: build bench-tools
	test/yardstick/run $(BENCH)

bench-tools: acp-tools
	CGO_ENABLED=0 go build -o .tools/bin/yardstick ./test/yardstick
	@grep -qs '"version": "$(PEER_VERSION)"' .tools/peer/node_modules/@agentclientprotocol/claude-agent-acp/package.json || \
		PATH="$(TOOLS)/node/bin:$$PATH" npm install --prefix "$(TOOLS)/peer" --no-save --no-package-lock --no-audit --no-fund \
			@agentclientprotocol/claude-agent-acp@$(PEER_VERSION)

.PHONY: release-record

# Run it once, in a clean checkout of the commit that is released, and commit what it writes.
release-record:
	go test ./test/release -count=1 -record $$(git rev-parse --short=7 HEAD)
