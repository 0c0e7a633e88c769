# Every target makes the virtual environment it needs, in .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo export check test test-browser test-install test-course lab docs bench

demo: .venv/has-library
	$(BIN)/marketlit demo --overwrite

export: .venv/has-dev
	$(BIN)/nbdev-export

check: .venv/has-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/pytest -q tests/test_layout.py

test: check
	$(BIN)/pytest -n auto --ignore tests/test_layout.py

# test-browser needs Chromium, and the site from `make docs`.
test-browser test-install test-course: test-%: .venv/has-dev
	$(BIN)/pytest -m $*

lab: .venv/has-notebooks
	$(BIN)/jupyter lab --ServerApp.root_dir=nbs nbs/index.ipynb

docs: .venv/has-dev
	PATH="$(CURDIR)/$(BIN):$$PATH" sh tools/docs.sh

bench: .venv/has-notebooks .venv/has-bench
	$(BIN)/python -m tools.bench $(TOPICS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-%: settings.ini pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".$(if $(filter library,$*),,[$*])"
	touch $@
