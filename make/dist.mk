DIST = dist
DIST_VERSION = $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
DIST_HOST = $(shell $(CARGO) --version --verbose | sed -n 's/^host: //p')
DIST_SUMS = cd "$(DIST)" && sum=$$(command -v sha256sum || echo shasum -a 256) && \
	$$sum $$(ls trellis-$(DIST_VERSION)[-.]* trellis.yaml 2>/dev/null) >SHA256SUMS

.PHONY: dist image dist-binaries dist-tools image-tools

# DIST_FROM=FOLDER packs binaries that are built already.
ifndef DIST_FROM
DIST_FROM = $(TARGET)/dist
dist image: dist-binaries
endif

dist: dist-tools ## Pack the binaries, the chart and a krew manifest into dist/
	packaging/dist.sh "$(DIST_FROM)" "$(DIST)" $(DIST_VERSION) $(DIST_HOST)
	@$(DIST_SUMS)

image: image-tools ## Pack the operator into an OCI image in dist/ (Linux only)
	packaging/image.sh "$(DIST_FROM)" "$(DIST)" $(DIST_VERSION) $(DIST_HOST)
	@$(DIST_SUMS)

dist-binaries:
	$(CARGO) build --profile dist --locked --workspace \
		--bin trellis-operator --bin kubectl-trellis --bin trellis-sandbox

dist-tools image-tools:
	@scripts/tools.sh $(@:-tools=)
