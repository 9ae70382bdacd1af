PYTHON ?= python3
EXTRAS ?=
NEWEST ?= python3.14
TESTS ?= -n 4 --dist worksteal
BIN := .venv/bin
UV := $(BIN)/uv --quiet
PACKAGES := .venv/.packages$(EXTRAS:%=-%)

.PHONY: install demo test test-wheel test-lowest test-newest lint freeze pins

install: .venv/.wordnet

demo: install
	$(BIN)/bingo demo

test: install
	$(BIN)/pytest $(TESTS)

test-wheel: $(PACKAGES)
	$(UV) build --wheel --clear --out-dir dist
	$(UV) venv --clear --python $(BIN)/python .venv/wheel
	$(UV) pip install --python .venv/wheel --constraints constraints.txt dist/*.whl
	$(BIN)/python -m tests.installed .venv/wheel/bin/bingo

# The oldest Python, with the lowest version of each dependency that pyproject.toml allows.
test-lowest: | $(BIN)/uv
	$(UV) venv --clear --python python3.11 .venv/lowest
	$(UV) pip compile --python .venv/lowest --resolution lowest-direct --all-extras pyproject.toml \
		--output-file .venv/lowest/pins.txt
	$(call test-in,.venv/lowest,--constraints .venv/lowest/pins.txt)

# The newest Python for which all dependencies have wheels, with their latest versions.
test-newest: | $(BIN)/uv
	$(UV) venv --clear --python $(NEWEST) .venv/newest
	$(call test-in,.venv/newest)

define test-in
	$(UV) pip install --compile-bytecode --python $(1) $(2) --editable ".[embeddings]" --group dev
	$(1)/bin/bingo ontology fetch
	$(1)/bin/pytest $(TESTS)
endef

lint: $(PACKAGES)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Before a release: what all later ones are held to.
freeze: install
	$(BIN)/python -m tests.compatibility.freeze

pins: $(BIN)/uv
	$(UV) pip compile --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --all-extras --group dev --output-file constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

$(PACKAGES): pyproject.toml constraints.txt | $(BIN)/uv
	$(UV) pip install --compile-bytecode --python $(BIN)/python --constraints constraints.txt --editable ".[$(EXTRAS)]" --group dev
	touch $@

.venv/.wordnet: $(PACKAGES)
	$(BIN)/bingo ontology fetch
	touch $@
