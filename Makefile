PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint audit assignments benchmark

demo: .venv/.product
	$(BIN)/sml demo

test: .venv/.development
	$(BIN)/pytest -q -n auto --dist loadgroup

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

audit: .venv/.product
	$(BIN)/sml audit --seeds 100

assignments: .venv/.product
	rm -rf assignments/hw*
	$(BIN)/sml start assignments --no-browser

benchmark: .venv/.development
	$(BIN)/python -m benchmarks.speed

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.development: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/.product
