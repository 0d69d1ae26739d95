PYTHON ?= python3.14
PORT ?= 8000
BIN = .venv/bin
# Two files at a time, since many tests only wait for a service or a browser.
PYTEST = $(BIN)/pytest --numprocesses 2 --dist loadfile

.PHONY: run test quick lint install benchmark

run: .venv/.installed
	$(BIN)/crowdprior serve --example --port $(PORT)

test: .venv/.dev install
	$(PYTEST)

quick: .venv/.dev install
	$(PYTEST) -m 'not (service or install or slow or browser or r or node)'

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

install: .venv/.installed
	$(BIN)/crowdprior install

benchmark: .venv/.dev install
	$(BIN)/python -m benchmarks.everything

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info[:2] != (3, 14))' || { echo 'crowdprior needs Python 3.14, and $(PYTHON) is not that. Install it, or name it: make run PYTHON=/path/to/python3.14' >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt crowdprior/version.py | $(BIN)/pip
	$(BIN)/pip install --constraint constraints.txt --editable .
	@touch $@

.venv/.dev: .venv/.installed
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	@touch $@
