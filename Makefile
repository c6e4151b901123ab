# Everything but test-cluster, dist and bench needs only Go and make.

GO ?= go
# The servers that test-cluster installs, unless KUBEBUILDER_ASSETS names a directory with one.
SERVERS ?= 1.30.3 1.34.3
GOLANGCI_LINT_VERSION := v2.12.2
GOLANGCI_LINT ?= $(CURDIR)/.cache/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
TEST_FLAGS ?=
BENCH ?= .

.PHONY: build install demo test test-cluster test-race lint generate dist bench

build:
	$(GO) build -o bin/ ./cmd/...

install:
	$(GO) install ./cmd/...

# Generates the example operator's CRD, and shows a bad name being caught.
demo: generate-example
	cd examples && ../bin/namesake explain ./api/...
	cd examples && ../bin/namesake validate --crds config/crd config/samples/good.yaml
	cd examples && ../bin/namesake validate --crds config/crd config/samples/bad.yaml; test $$? -eq 1
	cd examples && ../bin/namesake test --crds config/crd test

test:
	NAMESAKE_TEST_ASSETS= $(GO) test -timeout 30m $(TEST_FLAGS) ./...

test-race:
	NAMESAKE_TEST_ASSETS= $(GO) test -timeout 90m -race $(TEST_FLAGS) ./...

# Runs each package that asks a server again on real ones, and the example operator with its controllers.
test-cluster:
	@set -e; \
	packages=$$($(GO) list -f '{{.ImportPath}} {{.TestImports}} {{.XTestImports}}' ./... | grep /kubetest | cut -d' ' -f1); \
	for server in $(if $(KUBEBUILDER_ASSETS),given,$(SERVERS)); do \
		NAMESAKE_TEST_ASSETS=$(if $(KUBEBUILDER_ASSETS),"$$(cd "$(KUBEBUILDER_ASSETS)" && pwd)",$$(hack/install-server.sh $$server)); \
		export NAMESAKE_TEST_ASSETS; \
		"$$NAMESAKE_TEST_ASSETS/kube-apiserver" --version; \
		PATH="$$NAMESAKE_TEST_ASSETS:$$PATH" $(GO) test -p 1 -timeout 30m $(TEST_FLAGS) $$packages; \
		$(GO) test -C examples $(TEST_FLAGS) ./...; \
	done

# Each checkout has a cache of its own. A shared one replays findings under the paths of the checkout
# that filled it, and once that is gone, golangci-lint cannot read the nolint comments that silence them.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/golangci-lint-results
lint: $(GOLANGCI_LINT)
	$(GO) vet ./...
	$(GO) vet -C examples ./...
	$(GOLANGCI_LINT) run ./...
	cd examples && $(GOLANGCI_LINT) run ./...

$(CURDIR)/.cache/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint:
	GOBIN=$(@D) $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

# Rewrites the example's generated files, the rules page, and the output that the manual and the tests expect.
generate: generate-example
	$(GO) test ./internal/names/solve ./internal/names/emit -run 'Golden|Manual' -update
	$(GO) test ./internal/cli -update
	@# The rules page embeds the examples' output, which the run before has just recorded.
	$(GO) test ./internal/cli -run TestRules -update

.PHONY: generate-example
generate-example: build
	cd examples && ../bin/namesake-gen object crd policy rbac:roleName=cache-operator paths=./...

# Builds the release archives into dist/, and publishes nothing. It needs goreleaser.
dist:
	goreleaser release --snapshot --clean

# docs/performance.md lists the variables that name the peers and corpora.
bench: build
	$(GO) test ./internal/bench -run '^$$' -bench '$(BENCH)' -benchtime 5x -timeout 60m -v -bin '$(CURDIR)/bin' \
		-controller-gen '$(CONTROLLER_GEN)' -cluster-api '$(CLUSTER_API)' -crds '$(CRDS)' -old-crds '$(OLD_CRDS)' \
		-http-route '$(HTTP_ROUTE)' -operators '$(OPERATORS)' -assets '$(KUBEBUILDER_ASSETS)'
