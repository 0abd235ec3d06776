PYTHON ?= python3
VENV_PYTHON ?= .tools/bin/python
UV := .tools/bin/uv
BIN := .venv/bin
CONNECTION ?= extractive

# Tests start many processes, and each would compile Hilo again.
unexport PYTHONDONTWRITEBYTECODE

NPM_INSTALL := npm install --no-audit --no-fund --loglevel=error --save-exact --prefix
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)
CLIENTS := .cache/clients

.PHONY: system-tools clients more-clients setup compiled demo test stress lint smoke platforms eval bench reference screenshot

setup: .venv/.synced

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet 'uv>=0.13,<0.14'

.venv/.synced: pyproject.toml uv.lock | $(UV)
	$(UV) sync --locked --python $(VENV_PYTHON)
	touch $@

demo: setup
	$(BIN)/hilo demo

# The real clients that tests drive. Without npm those tests skip, unless HILO_REQUIRE_CLIENTS is set.
clients: $(CLIENTS)/.installed

$(CLIENTS)/.installed: Makefile
	@if $(NPM_INSTALL) $(CLIENTS) @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3; then touch $@; \
	else echo "npm could not install Claude Code and Codex, so their tests cannot run."; test -z "$$HILO_REQUIRE_CLIENTS"; fi

# The console's test needs Chromium, and the test of two computers needs `ip` and root. Without them they skip.
system-tools:
	@{ command -v ip && { command -v chromium || command -v google-chrome; }; } || \
	{ $(AS_ROOT) apt-get update -qq && $(AS_ROOT) apt-get install -qq -y --no-install-recommends chromium iproute2 >/dev/null; }

# These are large, so their tests run only after this target. OpenClaw needs Node 24 or later on PATH.
more-clients: $(UV)
	$(UV) venv --quiet --clear $(CLIENTS)/hermes
	$(UV) pip install --quiet --python $(CLIENTS)/hermes 'hermes-agent[mcp]==0.19.0'
	$(NPM_INSTALL) $(CLIENTS)/openclaw --ignore-scripts openclaw@2026.9.6
	$(NPM_INSTALL) $(CLIENTS)/copilot @github/copilot@1.0.102
	$(NPM_INSTALL) $(CLIENTS)/opencode1 opencode-ai@1.19.5
	$(NPM_INSTALL) $(CLIENTS)/opencode2 @opencode/cli@2.2.5

# Each worker would otherwise compile the same modules at the same time. The tests themselves report any error.
compiled: setup
	$(BIN)/python -m compileall -q hilo
	-$(BIN)/pytest --collect-only >/dev/null

test: compiled clients
	$(BIN)/pytest -q -n 4 --dist worksteal

stress: setup
	STRESS=1 $(BIN)/pytest -q -n 2 -rP tests/proof

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

smoke: setup
	.ci/smoke

platforms: $(UV)
	.ci/platforms

eval: setup
	$(BIN)/python -m tests.eval --connection $(CONNECTION) $(if $(SESSIONS),--sessions "$(SESSIONS)") \
		$(if $(QUESTIONS),--questions "$(QUESTIONS)") $(ARGS)

# BENCH names the benchmarks to run. LOCOMO and others are paths to outside data; see docs/reference/performance.md.
bench: setup
	$(BIN)/python -m tests.bench $(BENCH)

reference: setup
	$(BIN)/python -m tests.docs.reference

screenshot: setup
	$(BIN)/python -m tests.docs.screenshot
