.PHONY: build demo test lint clean

# 1.2.0 at the tag v1.2.0, and 1.2.0+3.g1a2b3c4 three commits later. Before the first tag it counts from 0.0.0.
VERSION := $(shell { git describe --tags --match 'v[0-9]*' --dirty || \
	{ hash=$$(git describe --always --exclude '*' --dirty) && echo "v0.0.0-$$(git rev-list --count HEAD)-g$$hash"; }; } 2>/dev/null | \
	sed -E 's/^v//; s/-([0-9]+)-g/+\1.g/; s/(\+.*)-dirty$$/\1.dirty/; s/-dirty$$/+dirty/')
BUILD_FLAGS = -trimpath -ldflags '-X github.com/gsd-state/gsd-state/internal/cli.version=$(VERSION)'

build: ## Build the programs into bin/
	CGO_ENABLED=0 go build $(BUILD_FLAGS) -o bin/ ./cmd/...

demo: build ## Run the main job in a scratch repository
	@PATH="$(CURDIR)/bin:$$PATH" sh scripts/demo.sh

test: ## Run the tests; they need only Go and git
	go test -count=1 ./...

lint: ## Run golangci-lint on all code
	golangci-lint run ./...

clean: ## Remove what was built
	rm -rf bin dist

.PHONY: install dist

# Not every shell expands the tilde in PREFIX=~/.local.
prefix = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
completions = bin/share/completions

.PHONY: bin/share

# The man pages and completions. Their generator runs here, whatever the programs are built for.
bin/share:
	rm -rf $@
	GOOS= GOARCH= CGO_ENABLED=0 go run $(BUILD_FLAGS) -tags gendoc ./cmd/gsd-state $@

install: $(if $(PREFIX),bin/share) ## Install the programs into GOBIN, or with PREFIX=DIR into DIR/bin, with man pages and completions
ifdef PREFIX
	mkdir -p '$(prefix)/bin' '$(prefix)/share/man/man1' '$(prefix)/share/bash-completion/completions' '$(prefix)/share/zsh/site-functions' '$(prefix)/share/fish/vendor_completions.d'
	CGO_ENABLED=0 go build $(BUILD_FLAGS) -o '$(prefix)/bin/' ./cmd/...
	install -m 644 bin/share/man/*.1 '$(prefix)/share/man/man1/'
	install -m 644 $(completions)/gsd-state.bash '$(prefix)/share/bash-completion/completions/gsd-state'
	install -m 644 $(completions)/gsd-state.zsh '$(prefix)/share/zsh/site-functions/_gsd-state'
	install -m 644 $(completions)/gsd-state.fish '$(prefix)/share/fish/vendor_completions.d/gsd-state.fish'
else
	CGO_ENABLED=0 go install $(BUILD_FLAGS) ./cmd/...
endif

dist: bin/share bin/THIRD-PARTY-LICENSES ## Build archives, .deb packages and checksums into dist/; needs goreleaser
	VERSION='$(or $(VERSION),0.0.0)' goreleaser release --snapshot --clean

bin/THIRD-PARTY-LICENSES: go.mod go.sum
	mkdir -p bin
	for os in linux darwin windows; do GOOS=$$os go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/...; done | \
		{ echo "go $$(go env GOROOT)"; sort -u; } | while read -r module dir; do \
		printf '\n==== %s\n\n' "$$module"; find "$$dir/" -maxdepth 1 \( -name 'LICEN[CS]E*' -o -name 'NOTICE*' \) -exec cat {} +; done >$@

.PHONY: interop

interop_files = $(shell grep -rl --include='*_test.go' --exclude-dir=node_modules --exclude-dir='.?*' '^//go:build interop' .)
interop_tests = $(shell sed -n 's/^func \(Test[A-Za-z0-9_]*\).*/\1/p' $(interop_files) | paste -s -d '|' -)

# Without --ignore-scripts, lefthook would install its hooks into this checkout.
interop: ## Test beside husky, lefthook, pre-commit, gsd-tools and other real programs; needs npm
	cd interop && npm ci --ignore-scripts --no-audit --no-fund
	go test -count=1 -timeout 20m -tags interop -run '^($(interop_tests))$$' $(sort $(dir $(interop_files)))

.PHONY: bench

bench: build ## Time commits, rebases and reads beside other tools; it takes some minutes, and wants an idle machine
	-cd interop && npm ci --ignore-scripts --no-audit --no-fund
	go run ./internal/bench

.PHONY: fuzz

FUZZTIME = 10s

fuzz: ## Run each fuzz target for FUZZTIME
	grep -r --include='*_test.go' --exclude-dir=node_modules -o '^func Fuzz[A-Za-z0-9_]*' . | while IFS=': ' read -r file _ target; do \
		go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) "$${file%/*}" || exit; done

.PHONY: soak

soak: ## Check 10,000 random git operations and 2,000 attempts of random agents against models; SEED=N starts elsewhere
	go test -count=1 -timeout 2h ./internal/modeltest/commits -operations 10000 -seed $(or $(SEED),1)
	go test -count=1 -timeout 2h ./internal/modeltest/runs -attempts 2000 -seed $(or $(SEED),1)
	go test -count=1 -timeout 2h ./cmd/gsd-state -run TestRunSurvivesAMix -mixes 20

.PHONY: agents

agents: build ## Run the real Claude Code, Codex, Gemini CLI and opencode against a scripted model; needs Linux and npm
ifeq ($(shell go env GOOS),linux)
	cd interop/agents && npm ci --ignore-scripts --no-audit --no-fund
	go test -C interop/agents -timeout 1h -tags agents -run '$(RUN)' -node "$$(node -p process.execPath)" $(if $(RECORD),-record)
else
	@echo 'SKIPPED: no agent program was run, since they can be isolated only on Linux.'
endif
