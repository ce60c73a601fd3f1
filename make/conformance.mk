.PHONY: conformance conformance-tools lint-conformance

conformance: conformance-tools test-binaries ## Test against Gardener's own API server (needs Go)
	$(CARGO) test --workspace --locked --test conformance -- --show-output

conformance-tools: tools ## Build gardener-apiserver into .tools/bin
	@tools/conformance/install.sh

# `--all-targets` leaves out a test that `cargo test` does not run.
lint: lint-conformance
lint-conformance:
	$(CARGO) clippy --workspace --locked --test conformance -- -D warnings
