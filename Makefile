CARGO ?= cargo
TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))

# The tools come first, and the built binaries next, so that `kubectl trellis` is this checkout's.
export PATH := $(CURDIR)/.tools/bin:$(TARGET)/debug:$(PATH)

.DEFAULT_GOAL := build
.PHONY: build test lint sandbox demo tools test-tools test-binaries

build: ## Build every binary
	$(CARGO) build --workspace --locked

# The end-to-end tests run the built binaries, which `cargo test` alone would not build. Built with
# the tests, they have the same features, and no dependency is compiled twice.
test-binaries:
	$(CARGO) build --workspace --locked --bins --tests

# The simulation plays its full number of histories only in a release build.
test: test-tools test-binaries ## Run every test
	$(CARGO) test --workspace --locked
	$(CARGO) test --workspace --locked --release --test simulation --test rollouts no_history

lint: ## Check formatting and run clippy
	$(CARGO) fmt --all --check
	$(CARGO) clippy --workspace --all-targets --locked -- -D warnings

sandbox: tools build ## Run the operator and a simulated Gardener until Ctrl-C
	$(TARGET)/debug/trellis-sandbox up --dir .sandbox

demo: tools build ## Provision good and broken samples in a sandbox, and show what became of them
	scripts/demo.sh

tools:
	@scripts/tools.sh

test-tools:
	@scripts/tools.sh test

-include make/*.mk
