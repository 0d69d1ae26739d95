PYTHON ?= python3
PORT ?= 8000
BIN = .venv/bin

.PHONY: run test lint install benchmark

run: install
	$(BIN)/crowdprior serve --example --port $(PORT)

test: .venv/.dev install
	$(BIN)/pytest

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

install: .venv/.installed
	$(BIN)/crowdprior install

benchmark: .venv/.dev install
	$(BIN)/python -m benchmarks.everything

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "crowdprior needs Python 3.11 or newer: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --constraint constraints.txt --editable .
	@touch $@

.venv/.dev: .venv/.installed
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	@touch $@
