.PHONY: conformance conformance-tools lint-conformance

conformance: conformance-tools test-binaries ## Test against Gardener's API server and Cluster API's managers (needs Go and Linux)
	$(CARGO) test --workspace --locked --test conformance -- --show-output

conformance-tools: ## Build those four into .tools/bin
	@scripts/tools.sh conformance
	@tools/conformance/install.sh

# `--all-targets` leaves out a test that `cargo test` does not run.
lint: lint-conformance
lint-conformance:
	$(CARGO) clippy --workspace --locked --test conformance -- -D warnings
