PYTHON ?= python3
BIN := .venv/bin
# The tests start hundreds of processes, each of which would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE

STUDIES := $(filter-out quickstart,$(basename $(notdir $(wildcard experiments/*.toml))))

.PHONY: run test quick lint publish

run: .venv/.run
	@$(BIN)/mineenv run experiments/quickstart.toml $(ARGS)

test: .venv/.test
	$(BIN)/pytest -n auto $(ARGS)

quick: .venv/.test
	$(BIN)/pytest -n 2 -m "quick and not slow" $(ARGS)

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Plays what is missing of each study, and writes its reports to results/published/.
publish: .venv/.run
	set -e; for study in $(STUDIES); do \
		$(BIN)/mineenv run experiments/$$study.toml --out results/$$study --no-report; \
		for kind in html md; do \
			$(BIN)/mineenv report results/$$study --out results/published/$$study.$$kind; \
		done; \
	done
	sed -i.old 's|$(CURDIR)/||g' results/published/*.html && rm results/published/*.old

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
	@echo "Installing mineenv into .venv ..." >&2
	@$(BIN)/python -m pip install --quiet --editable . >&2
	@touch $@

.venv/.test .venv/.lint: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[$*]'
	@touch $@ .venv/.run
