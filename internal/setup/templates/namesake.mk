# Namesake checks the CRDs, and turns +namesake: markers into validation: https://github.com/namesake/namesake

NAMESAKE_VERSION ?= [[.Version]]
[[- if .Chart]]
NAMESAKE_RENDER ?= helm template --include-crds [[.Chart]]
[[- else]]
NAMESAKE_CRDS ?= [[join .CRDs " "]]
NAMESAKE_SAMPLES ?=[[with .Samples]] [[.]][[end]]
[[- end]]
[[- if .Packages]]
NAMESAKE_PACKAGES ?= [[.Packages]]
[[- end]]
[[- if .FromGo]]
# After "namesake scan --write ./...", set this to ./... so that CI fails for a name that no marker covers.
NAMESAKE_SCAN ?=
NAMESAKE_POLICIES ?= config/policy/policies.yaml
[[- end]]
# The branch or tag whose users must not be broken.
NAMESAKE_BASE ?= $(if $(shell git rev-parse --quiet --verify origin/HEAD),origin/HEAD,HEAD)
NAMESAKE_FLAGS ?=

NAMESAKE_DIR ?= bin/namesake-$(NAMESAKE_VERSION)
NAMESAKE = $(NAMESAKE_DIR)/namesake

$(NAMESAKE):
	sh hack/install-namesake.sh $(NAMESAKE_VERSION) $(NAMESAKE_DIR)
	@echo '*' >$(NAMESAKE_DIR)/.gitignore

.PHONY: namesake-check namesake-lint namesake-diff[[if not .Chart]] namesake-validate[[end]]
[[- if .Chart]]
namesake-check: namesake-lint namesake-diff ## Run all of Namesake's checks.

namesake-lint: $(NAMESAKE) ## Check that a cluster would accept the CRDs, and that their validation works.
	$(NAMESAKE_RENDER) | $(NAMESAKE) lint $(NAMESAKE_FLAGS) -

namesake-diff: $(NAMESAKE) ## Check that no change to the CRDs breaks their users.
	$(NAMESAKE) diff $(NAMESAKE_FLAGS) --base $(NAMESAKE_BASE) --render '$(NAMESAKE_RENDER)'
[[- else]]
namesake-check: namesake-lint namesake-diff[[if .FromGo]] namesake-names[[end]] $(if $(NAMESAKE_SAMPLES),namesake-validate) ## Run all of Namesake's checks.

namesake-lint: $(NAMESAKE) ## Check that a cluster would accept the CRDs, and that their validation works.
	$(NAMESAKE) lint $(NAMESAKE_FLAGS)[[if .FromGo]] --from $(NAMESAKE_PACKAGES)[[end]] $(NAMESAKE_CRDS)

namesake-diff: $(NAMESAKE) ## Check that no change to the CRDs breaks their users.
	$(NAMESAKE) diff $(NAMESAKE_FLAGS)[[if .FromGo]] --from $(NAMESAKE_PACKAGES)[[end]] --base $(NAMESAKE_BASE) $(NAMESAKE_CRDS)

namesake-validate: $(NAMESAKE) ## Check that a cluster would accept the samples.
	$(NAMESAKE) validate $(NAMESAKE_FLAGS) $(addprefix --crds ,$(NAMESAKE_CRDS)[[if .FromGo]] $(wildcard $(NAMESAKE_POLICIES))[[end]]) $(NAMESAKE_SAMPLES)
[[- end]]
[[- if .FromGo]]

.PHONY: namesake-names namesake-policies
NAMESAKE_PRINT_POLICIES = $(NAMESAKE) policy --from $(NAMESAKE_PACKAGES) $(NAMESAKE_CRDS)

namesake-names: $(NAMESAKE) ## Check that the +namesake: markers are valid, and that the CRDs and policies have their limits.
	$(NAMESAKE) patch $(NAMESAKE_FLAGS) --from $(NAMESAKE_PACKAGES) --check $(NAMESAKE_CRDS)
	$(if $(wildcard $(NAMESAKE_POLICIES)),$(NAMESAKE_PRINT_POLICIES) | diff -u $(NAMESAKE_POLICIES) -)
	$(if $(NAMESAKE_SCAN),$(NAMESAKE) scan $(NAMESAKE_FLAGS) $(NAMESAKE_SCAN))

namesake-policies: $(NAMESAKE) ## Write the admission policies for the markers that only warn.
	mkdir -p $(dir $(NAMESAKE_POLICIES))
	$(NAMESAKE_PRINT_POLICIES) >$(NAMESAKE_DIR)/policies.yaml
	mv $(NAMESAKE_DIR)/policies.yaml $(NAMESAKE_POLICIES)
[[- end]]
[[- if .Generating]]

# These targets run namesake-gen in the place of controller-gen. Their prerequisites inherit that setting, so it is
# undone for the rules that install controller-gen. To spare that installation, take it out of their prerequisites.
[[join .Generating " "]]: $(NAMESAKE)
[[join .Generating " "]]: CONTROLLER_GEN := $(abspath $(NAMESAKE_DIR))/namesake-gen
$(sort controller-gen $(CONTROLLER_GEN)[[range .Installing]] [[.]][[end]]): CONTROLLER_GEN := $(CONTROLLER_GEN)
[[- end]]
[[- if .Patching]]

# These targets run "namesake patch" on what controller-gen has written.
[[join .Patching " "]]: $(NAMESAKE)
[[- end]]
