PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-browser lint bench pins

run: .venv/.installed
	$(BIN)/workgraph serve

test: .venv/.installed
	$(BIN)/pytest -n 2 --dist worksteal --ignore tests/browser

test-browser: .venv/.installed
	$(BIN)/pytest -n 2 --dist worksteal tests/browser

lint: .venv/.linters
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# OR-Tools needs an older protobuf than the pinned one, so the benchmarks have an environment of their own.
bench: .venv-bench/.installed
	.venv-bench/bin/python -m compileall -q workgraph
	.venv-bench/bin/python -m benchmarks $(ONLY)

# After a change to the dependencies in pyproject.toml.
PIN := $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate
pins: .venv/.linters
	(echo "# Pinned from pyproject.toml by \`make pins\`."; echo "-e ."; $(PIN) --extra test) > requirements.new
	mv requirements.new requirements.txt
	$(PIN) --extra test --extra lint | grep -vxFf requirements.txt > .ci/requirements.txt

.venv/.installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	$(BIN)/python -m compileall -q workgraph
	touch $@

.venv/.linters: .venv/.installed .ci/requirements.txt
	$(BIN)/python -m pip install --quiet -r .ci/requirements.txt
	touch $@

# The other tools' own commands, for the tests that they honour what workgraph writes. It takes 2 GB.
tests/node_modules: tests/package.json
	cd tests && npm install --silent --no-package-lock --no-audit --no-fund --ignore-scripts
	touch $@

.venv-bench/.installed: pyproject.toml
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet -e ".[bench]"
	touch $@
