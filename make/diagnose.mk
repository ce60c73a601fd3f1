.PHONY: bench-diagnose

bench-diagnose: ## Time `diagnose` on two logs of 1 GB
	$(CARGO) build --release --locked --workspace \
		--bin kubectl-trellis --example bench_input
	scripts/bench-diagnose.sh $(TARGET)/release
