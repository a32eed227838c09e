PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: install test validate planted report lint

install: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

test: $(READY)
	$(BIN)/pytest

validate: $(READY)
	$(BIN)/pytest validation/

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
