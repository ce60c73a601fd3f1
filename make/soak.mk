# The long forms of the tests in docs/reliability.md. Each is a prerequisite of `soak`.
HISTORIES ?= 250000

.PHONY: soak soak-simulation soak-faults soak-import

soak: soak-simulation soak-faults soak-import ## Run the long forms of the fault tests

# Under `make -j soak`, the histories take the CPU that the other tests leave.
soak-simulation:
	TRELLIS_HISTORIES=$(HISTORIES) nice $(CARGO) test --release --locked --workspace \
		--test simulation no_history_breaks_an_invariant
	TRELLIS_ROLLOUT_HISTORIES=1000 nice $(CARGO) test --release --locked --workspace --test rollouts

soak-faults: tools
	$(CARGO) build --release --workspace --locked
	TRELLIS_SOAK=1 $(CARGO) test --release --workspace --locked --test e2e -- --test-threads=1 faults:: _any_write_

soak-import: conformance-tools test-binaries
	TRELLIS_SOAK=1 $(CARGO) test --workspace --locked --test conformance creates_get_gardeners_verdict
