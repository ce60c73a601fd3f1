WEB_TOOLS = tools/web/node_modules

.PHONY: lint-web

lint-web: $(WEB_TOOLS) ## Lint the report's page and check its types; needs Node.js
	cd crates/view/web && $(CURDIR)/$(WEB_TOOLS)/.bin/biome ci --error-on-warnings
	$(WEB_TOOLS)/.bin/tsc --project crates/view/web

$(WEB_TOOLS): tools/web/package-lock.json
	npm ci --prefix tools/web --ignore-scripts --no-audit --no-fund
