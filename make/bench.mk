.PHONY: bench

RUNTIMES ?= 1000

# SCENARIOS=restart,rest picks some, and OPERATOR='program --flag' measures another build of Trellis.
bench: tools ## Measure the release operator on RUNTIMES clusters (Linux only)
	$(CARGO) build --release --locked --workspace \
		--bin trellis-bench --bin trellis-operator --bin kubectl-trellis
	$(TARGET)/release/trellis-bench --runtimes $(RUNTIMES) \
		$(if $(SCENARIOS),--scenarios $(SCENARIOS)) -- $(OPERATOR)
