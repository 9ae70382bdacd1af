PYTHON ?= python3
EXTRAS ?=
BIN := .venv/bin

.PHONY: install demo test lint pins

install: .venv/.wordnet

demo: install
	$(BIN)/bingo demo

test: install
	$(BIN)/pytest -n 2

lint: .venv/.packages
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pins: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --all-extras --group dev --output-file constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/.packages: pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraints constraints.txt --editable ".[$(EXTRAS)]" --group dev
	touch $@

.venv/.wordnet: .venv/.packages
	$(BIN)/bingo ontology fetch
	touch $@
