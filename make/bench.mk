.PHONY: bench

RUNTIMES ?= 1000

# SCENARIOS=restart,rest picks some, and OPERATOR='program --flag' measures another build of Trellis.
bench: tools ## Measure the operator as shipped on RUNTIMES clusters (Linux only)
	$(CARGO) build --profile dist --locked --workspace \
		--bin trellis-bench --bin trellis-operator --bin kubectl-trellis
	$(TARGET)/dist/trellis-bench --runtimes $(RUNTIMES) \
		$(if $(SCENARIOS),--scenarios $(SCENARIOS)) -- $(OPERATOR)
