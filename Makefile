# Each target sets up .venv first, if need be.
PYTHON ?= python3
BIN := .venv/bin
DATA ?= data
DEMO := outputs/demo

.PHONY: setup test lint demo bench weights

setup: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest

demo: setup
	$(BIN)/python train.py -m mir=traditional,pcti,tcti scenes=given out=$(DEMO)

bench: setup
	$(BIN)/pip install --quiet --editable ".[bench]"
	$(BIN)/python -m benchmarks $(DATA)
