# Everything is built without cgo and with no other flag, so that tests, binaries and a Kubernetes built from source
# share one Go build cache.
export CGO_ENABLED := 0

CONTROLLER_GEN := go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.22.0
# The compiler and the linters are quicker if they collect less garbage. This is no part of the cache's keys.
QUICK := GOGC=400 GOMEMLIMIT=4GiB
GOLANGCI_LINT ?= golangci-lint
# The linter's cache holds absolute paths, so one that is shared reports the files of other checkouts.
export GOLANGCI_LINT_CACHE ?= $(CURDIR)/bin/lint-cache
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
VERSION := $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
FOR ?= 30m
SEED ?= $(shell date +%s)
KIND_TESTS ?= .
CORPUS ?= .
BASE ?= f020884
PARTS ?= .
TAGS := envtest,kind,browser,docs,limits,sweeps,mains,corpus,upstream

.DEFAULT_GOAL := help
.PHONY: help build run test test-race test-envtest test-fidelity test-stand-ins test-kind test-browser test-docs test-operators test-mains test-tutorial test-cainjector test-corpus test-limits test-sweeps chaos bench lint generate release

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-16s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Build bin/righting
	$(QUICK) go build -o bin/righting ./cmd/righting

run: build ## Run the bundled scenarios on the simulator; ARGS adds flags
	bin/righting run $(ARGS)

test: ## Run every test that needs only Go
	go test -timeout 30m ./...

test-race: ## The same under the race detector, which needs a C compiler
	CGO_ENABLED=1 go test -race -timeout 30m ./...

test-envtest: build ## Test against a real API server; first run "bin/righting setup envtest"
	go test -tags envtest -timeout 30m ./clusters/envtest ./clusters/simulated/...
	RIGHTING_BACKEND=envtest go test -tags envtest -run 'Kubectl|BothRoutes/a_webhook_defaults|Conversion' ./test/routes
	go test -tags envtest -run OnEnvtest ./test/lockstep
	bin/righting defects --check --backend envtest --tags @headline

test-fidelity: ## Compare sim with a real API server on ten seeds, from SEED on; by default they are new
	for n in 0 1 2 3 4 5 6 7 8 9; do \
		RIGHTING_SEED=$$(($(SEED) + n)) go test -tags envtest -count 1 -run '^TestFidelity$$' ./clusters/simulated/fidelity || exit; \
	done

test-stand-ins: ## Compare the stand-ins with Kubernetes' own controllers on ten seeds, from SEED on; by default they are new
	RIGHTING_SEED=$(SEED) go test -tags upstream -count 1 -timeout 30m ./clusters/internal/standins/differential

test-kind: build ## Test on kind, with the Docker daemon that is there; first run "bin/righting setup kind"
	go test -tags kind -timeout 40m -run '$(KIND_TESTS)' ./clusters/kind
	bin/righting run --backend kind --tags @headline

test-browser: ## Test the HTML report in headless Chromium
	go test -tags browser ./reports

test-docs: ## Run the commands and features in the README and docs/
	go test -tags docs -timeout 30m -run '^TestDocs$$' ./cmd/righting

test-operators: test-mains test-tutorial test-cainjector ## The next three

test-mains: build ## Run the example bugs as a main
	go test -tags mains -timeout 30m ./test/mains

test-tutorial: ## Follow docs/your-controller.md on a kubebuilder operator; needs envtest's binaries
	test/kubebuilder/run

test-cainjector: ## Test cert-manager's CA injector; needs envtest's binaries
	cd test/cainjector && go test ./... && RIGHTING_BACKEND=envtest go test ./...

test-corpus: build ## Explore operators written elsewhere, or those that CORPUS matches; Linux only
	go test -tags corpus -count 1 -timeout 3h -v -run '/$(CORPUS)' ./test/corpus

test-limits: ## Try each limit under a cap on memory and time; Linux only
	test/limits/run

test-sweeps: ## Measure the search: it must find the known bugs, and nothing in their correct forms
	go test -tags sweeps -timeout 90m ./test/recall ./test/search
	go test -tags mains,sweeps -timeout 30m -run TestTheSweepFinds ./test/mains

chaos: build ## Sweep, then make random runs for FOR (30m); ARGS adds flags
	bin/righting chaos --sweep --for $(FOR) $(ARGS)

bench: build ## Measure PARTS beside envtest and BASE, a commit or a binary; CONTRIBUTING.md says what it needs
	hack/bench '$(BASE)' '$(PARTS)'

lint: ## Run gofmt, go vet, golangci-lint and apidiff
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "run gofmt -w on: $$unformatted"; exit 1; }
	$(QUICK) go vet -tags $(TAGS) ./...
	$(QUICK) $(GOLANGCI_LINT) run --build-tags $(TAGS)
	@# This module has other versions of Kubernetes' libraries, and those three would take minutes to go through them.
	cd test/cainjector && $(GOLANGCI_LINT) run --disable staticcheck,govet,unused
	$(QUICK) hack/check-api

generate: ## Regenerate deep-copy code, CRDs and docs/steps.md
	for system in autopilot fleet installer upgrader; do \
		$(CONTROLLER_GEN) object crd paths=./controllers/$$system/api/... output:crd:dir=controllers/$$system/crds || exit; \
	done
	go test ./cmd/righting -run '^TestStepsManual$$' -update

release: ## Build an archive in dist/ for each of PLATFORMS
	for platform in $(PLATFORMS); do \
		name=righting-$(VERSION)-$${platform%/*}-$${platform#*/}; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} go build -buildvcs=auto -ldflags '-s -w' -o dist/$$name/righting ./cmd/righting && \
		cp -R README.md CHANGELOG.md CONTRIBUTING.md docs dist/$$name && tar -C dist -czf dist/$$name.tar.gz $$name && rm -r dist/$$name || exit; \
	done
