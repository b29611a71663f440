PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable
# The tests' processes should keep their bytecode, and take a core each.
PYTEST := PYTHONDONTWRITEBYTECODE= OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -q -n auto --dist worksteal

.PHONY: demo test test-slow test-bounds test-all lint docs benchmarks

demo: .venv/has-core
	$(BIN)/ascenseur tournament montecarlo heuristic random --games 60 --seed 1

test: .venv/has-test
	$(PYTEST) -m "not slow"

test-slow: .venv/has-test
	$(PYTEST) -m slow

# Kernels do not check their indexes, so their tests run again with the checks compiled in.
test-bounds: .venv/has-test
	NUMBA_BOUNDSCHECK=1 $(PYTEST) -m kernels

test-all: test test-slow test-bounds

lint: .venv/has-lint .venv/has-docs node_modules/has-lint
	$(BIN)/ruff check . .ci/check-wheels
	$(BIN)/ruff format --check . .ci/check-wheels
	$(BIN)/mypy ascenseur bots benchmarks examples docs/site
	$(BIN)/lint-imports
	npm run --silent lint

# Any warning fails the build, such as a broken link or a public name with no docstring.
docs: .venv/has-docs
	$(BIN)/python -m sphinx --quiet --fresh-env --fail-on-warning --conf-dir docs/site . build/site
	@echo "Open build/site/index.html"

benchmarks: .venv/has-test
	$(BIN)/python -m benchmarks $(ONLY)

node_modules/has-lint: package.json
	npm install --silent --no-audit --no-fund --no-package-lock
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-core: pyproject.toml | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/has-test: pyproject.toml | $(BIN)/python
	$(INSTALL) '.[test]'
	touch $@ .venv/has-core

.venv/has-docs: pyproject.toml | $(BIN)/python
	$(INSTALL) '.[docs]'
	touch $@ .venv/has-core

.venv/has-lint: pyproject.toml | $(BIN)/python
	$(INSTALL) '.[test,lint]'
	touch $@ .venv/has-test .venv/has-core
