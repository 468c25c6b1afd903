PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test bench

run: .venv/run.stamp
	$(BIN)/lrcore

test: .venv/test.stamp
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

# DATA is a folder with speech/ and tables/; AREAS picks modules of benchmarks/.
bench: .venv-bench/stamp
	.venv-bench/bin/python -m benchmarks $(AREAS) $(if $(DATA),--data $(DATA))

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run.stamp: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/test.stamp: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

.venv-bench/stamp: pyproject.toml requirements.txt benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet --editable ".[dev]" -r benchmarks/requirements.txt
	.venv-bench/bin/python -m pip install --quiet --no-deps deeprob-kit==1.1.0
	touch $@
