.PHONY: bench

RUNTIMES ?= 1000
OPERATOR ?= $(TARGET)/dist/trellis-operator --loopback-only --gardener-ratelimiter-qps=0

# SCENARIOS=restart,rest picks some, and OPERATOR='program --flag' measures another build of Trellis.
bench: tools ## Measure the operator as shipped on RUNTIMES clusters (Linux only)
	$(CARGO) build --profile dist --locked --workspace --bin trellis-operator
	$(CARGO) build --release --locked --workspace --bin trellis-bench --bin kubectl-trellis
	$(TARGET)/release/trellis-bench --runtimes $(RUNTIMES) \
		$(if $(SCENARIOS),--scenarios $(SCENARIOS)) -- $(OPERATOR)
