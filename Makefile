PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
CONNECTION ?= extractive

.PHONY: setup demo test lint smoke eval bench

setup: .venv/.synced

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet 'uv>=0.13,<0.14'

.venv/.synced: pyproject.toml uv.lock | $(UV)
	$(UV) sync --locked --compile-bytecode --python .tools/bin/python
	touch $@

demo: setup
	$(BIN)/hilo demo

test: setup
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
