PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint

run: .venv/.run
	@$(BIN)/mineenv run $(ARGS)

test: .venv/.test
	$(BIN)/pytest -n auto $(ARGS)

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
	@echo "Installing mineenv into .venv ..." >&2
	@$(BIN)/python -m pip install --quiet --editable . >&2
	@touch $@

.venv/.test .venv/.lint: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@ .venv/.run
