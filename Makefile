PYTHON ?= python3
PORT ?= 8000
BIN = .venv/bin

.PHONY: run test quick lint install benchmark

run: .venv/.installed
	$(BIN)/crowdprior serve --example --port $(PORT)

test: .venv/.dev install
	$(BIN)/pytest

quick: .venv/.dev install
	$(BIN)/pytest -m 'not (service or install or slow or browser or r or node)'

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

install: .venv/.installed
	$(BIN)/crowdprior install

benchmark: .venv/.dev install
	$(BIN)/python -m benchmarks.everything

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info[:2] <= (3, 14) else "crowdprior needs Python 3.11 to 3.14, and this is %d.%d. Name another, as in: make run PYTHON=python3.13" % sys.version_info[:2])'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt crowdprior/version.py | $(BIN)/pip
	$(BIN)/pip install --constraint constraints.txt --editable .
	@touch $@

.venv/.dev: .venv/.installed
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	@touch $@
