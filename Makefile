PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
CONNECTION ?= extractive

# Tests start many processes, and each would compile Hilo again.
unexport PYTHONDONTWRITEBYTECODE

CLAUDE_CODE_VERSION := 2.1.358
CLIENTS := .cache/clients

.PHONY: clients setup demo test lint smoke eval bench reference

setup: .venv/.synced

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet 'uv>=0.13,<0.14'

.venv/.synced: pyproject.toml uv.lock | $(UV)
	$(UV) sync --locked --compile-bytecode --python .tools/bin/python
	touch $@

demo: setup
	$(BIN)/hilo demo

# The real clients that tests drive. Without npm those tests skip, unless HILO_REQUIRE_CLIENTS is set.
clients: $(CLIENTS)/.claude-code-$(CLAUDE_CODE_VERSION)

$(CLIENTS)/.claude-code-$(CLAUDE_CODE_VERSION):
	@if npm install --prefix $(CLIENTS) --no-audit --no-fund --loglevel=error --save-exact \
		@anthropic-ai/claude-code@$(CLAUDE_CODE_VERSION); then rm -f $(CLIENTS)/.claude-code-* && touch $@; \
	else echo "npm could not install Claude Code, so its tests cannot run."; test -z "$$HILO_REQUIRE_CLIENTS"; fi

test: setup clients
	$(BIN)/pytest -q -n 2

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

smoke: setup
	.ci/smoke

eval: setup
	$(BIN)/python -m tests.eval --connection $(CONNECTION)

# BENCH names the benchmarks to run. LOCOMO and FAQ are paths to outside data; see docs/performance.md.
bench: setup
	$(BIN)/python -m tests.bench $(BENCH)

reference: setup
	$(BIN)/python -m tests.docs.reference
