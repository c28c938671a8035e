PYTHON ?= python3
BIN := .venv/bin
IN_PARALLEL := -q -n auto --dist loadgroup
PYTEST := $(BIN)/pytest $(IN_PARALLEL)
QUICK := -m "not slow and not labs"
# Without cached bytecode, every command that the tests start would compile itself again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test slow-test labs-test postgres-test wheel-test lint audit generated benchmark
.PHONY: kernel-test image-test colab-test newest-test windows-test pictures

demo: .venv/.product
	$(BIN)/sml demo

test: .venv/.development
	$(PYTEST) $(QUICK)

slow-test: .venv/.development
	$(PYTEST) -m "slow and not labs"

labs-test: .venv/.labs
	$(PYTEST) -m labs

# pg_virtualenv starts a server of its own, and tells libpq where it is.
postgres-test: .venv/.development
	SML_POSTGRES=postgresql+psycopg:///postgres pg_virtualenv -t $(BIN)/pytest -q -k postgres tests/record/test_postgres.py tests/handin/test_at_scale.py
	SML_POSTGRES=postgresql+psycopg:///postgres pg_virtualenv -t $(BIN)/pytest -q tests/quizzes --ignore tests/quizzes/test_browser.py

wheel-test:
	PYTHON=$(PYTHON) tests/wheel.sh

kernel-test: .venv/.development
	tests/machines/kernel.sh

image-test:
	tests/machines/image.sh

colab-test: .venv/.development
	PYTHON=$(PYTHON) tests/platforms/colab.sh $(PYTEST) tests/platforms/test_colab.py

newest-test:
	PYTHON=$(PYTHON) tests/platforms/newest.sh $(IN_PARALLEL) $(QUICK)

windows-test:
	PYTHON=$(PYTHON) tests/platforms/windows.sh -n 2 tests/platforms/test_commands.py tests/platforms/test_files.py

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

audit: .venv/.product
	$(BIN)/sml audit --seeds 100

generated: .venv/.product
	rm -rf assignments/hw* assignments/lab*
	$(BIN)/sml start assignments --no-browser
	$(BIN)/python -m docs.course_map

pictures: .venv/.development
	$(BIN)/python -m docs.pictures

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

.venv/.labs: .venv/.development
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[labs]'
	touch $@
