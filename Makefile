# `make help` lists the targets. Tools are fetched by `go run`, so they stay out of go.mod.

LINT_VERSION = 2.12.2
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)
FUZZTIME ?= 2m
# The latest release, whose API every later commit must keep.
RELEASE = 86176c7
BASE ?= $(RELEASE)
ARK_VERSIONS ?= v0.8.0 v0.8.1

# Unbounded, minimising one large input can take up the whole run.
FUZZ = -fuzztime $(FUZZTIME) -fuzzminimizetime 10x
# `go test -fuzz` traces every package, which halves the reader's inputs a second. So that target traces only ours,
# and gives its flags to the test binary.
TRACED = $(patsubst %,-gcflags=%=-d=libfuzzer,./record ./debugcore ./internal/engine/...)
FUZZ_OPEN = -test.fuzz FuzzOpen -test.fuzzcachedir "$$(go env GOCACHE)/fuzz/$$(go list ./record)" $(FUZZ:-%=-test.%)
PROFILED = go run ./cmd/loadgen -scene agents -watch Agent:Health.Current

.PHONY: run test test-variants test-ark cross lint install-check fuzz soak soak-recorder bench bench-report profile screenshot apidiff help

run: ## debug a million-entity battle
	go run ./cmd/loadgen

test: ## the Go tests, then the browser tests if Chromium and Node are installed
	go test ./...
	@command -v duckdb >/dev/null || echo "skipped reading the export with DuckDB: duckdb is not on PATH" >&2
	@command -v zsh >/dev/null || echo "skipped the shells' completion: zsh is not on PATH" >&2
	@command -v prometheus >/dev/null || echo "skipped the scrape by Prometheus: prometheus is not on PATH" >&2
	@if command -v npm >/dev/null && command -v "$${CHROMIUM:-chromium}" >/dev/null; then $(MAKE) -s node_modules; fi
	panel/browser/run.sh

# Each variant compiles everything anew, so it runs only the packages in which it can find something.
CONCURRENT = . ./parallel ./internal/engine/loop ./internal/engine/ring ./debugcore ./record ./panel ./arkdebug ./modeldebug ./appdebug ./debugtest
READ_MEMORY = ./drawq ./ecs/... ./internal/engine/... ./internal/conformance ./debugcore ./record ./arkdebug ./battle

test-variants: ## the short tests under -race, purego, the ECSs' own tags, and 32 bits
	go test -short -vet=off -race $(CONCURRENT)
	go test -short -vet=off -race ./internal/conformance -run 'RacedOn|GoroutineWrites'
	go test -short -vet=off -tags purego,debug,ark_debug,tiny,ark_tiny $(READ_MEMORY)
	GOARCH=386 go test -short -vet=off $(READ_MEMORY)

test-ark: ## the Ark adapters and the conformance kit, on versions of Ark before the one in go.mod
	.ci/test-ark $(ARK_VERSIONS)

cross: ## build the game and for other platforms, and check arm64's frames and recordings if qemu-aarch64 is installed
	.ci/cross

lint: node_modules ## go vet, golangci-lint, Biome and the TypeScript checker
	go vet ./...
	go vet -C examples/ebitengine .
	$(GOLANGCI_LINT) run
	npm run lint

install-check: ## install and use the module as a stranger would
	.ci/install-check

fuzz: ## fuzz each parser for FUZZTIME
	go test ./internal/engine/types -run '^$$' -fuzz FuzzResolve $(FUZZ)
	go test ./internal/engine/search -run '^$$' -fuzz FuzzCompile $(FUZZ)
	go test ./cmd/loadgen/internal/loadgen -run '^$$' -fuzz FuzzWatch $(FUZZ)
	go test ./panel -run '^$$' -fuzz FuzzSocketMessage $(FUZZ)
	go test ./record -run '^$$' -v -count 1 -timeout 0 $(TRACED) -args $(FUZZ_OPEN)

soak: ## ten minutes at a million recorded entities, with churn and viewers that scrub, stall and drop
	go test ./panel -run Soak -v -timeout 20m -soak.entities 1000000 -soak.duration 10m

soak-recorder: ## ten minutes of random writes, growth and garbage collection, with every moment checked
	go test ./record -run RandomWrites/long -v -timeout 20m -soak 10m

bench: ## every benchmark, ready for benchstat
	go test ./bench -run '^$$' -bench . -timeout 30m

bench-report: ## the speed targets as a table; add FLAGS='-svg docs/benchmarks.svg' for the chart
	@go run ./bench/report $(FLAGS)

profile: ## CPU and heap profiles and a trace, in pprof/out
	mkdir -p pprof/out
	$(PROFILED) -frames 2000 -cpuprofile pprof/out/cpu.pprof -memprofile pprof/out/heap.pprof
	$(PROFILED) -frames 200 -trace pprof/out/trace.out

screenshot: node_modules ## take docs/panel.png again
	npm run screenshot

apidiff: ## fail if a name that the manual of the latest release, or of BASE, shows breaks with no upgrade step
	.ci/apidiff $(BASE)

help: ## this list
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-14s %s\n", $$1, $$2 }' Makefile

node_modules: package-lock.json
	npm ci
	touch $@
