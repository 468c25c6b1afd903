PYTHON ?= python3
NEWEST ?= python3.15
BIN := .venv/bin
PYTEST := -m pytest -n 2 --dist loadfile
BIOME := npx --yes @biomejs/biome@2.6.12

.PHONY: run test test-newest test-floors bench

run: .venv/run.stamp
	$(BIN)/lrcore

test: .venv/test.stamp
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIOME) ci --error-on-warnings
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/python $(PYTEST)

# The same tests, with one file of those in a browser: on the newest Python, and with each
# dependency at its floor.
test-newest test-floors: test-%: .venv-%/stamp
	OMP_NUM_THREADS=1 .venv-$*/bin/python $(PYTEST) --ignore tests/browser
	.venv-$*/bin/python -m pytest tests/browser/test_stage.py -k "before_release or course"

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

.venv-newest/stamp: pyproject.toml requirements.txt
	$(NEWEST) -m venv .venv-newest
	.venv-newest/bin/python -m pip install --quiet --editable ".[dev]"
	touch $@

.venv-floors/stamp: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv-floors
	sed 's/>=/==/; s/,<.*//' requirements.txt > .venv-floors/floors.txt
	.venv-floors/bin/python -m pip install --quiet --editable ".[dev]" -c .venv-floors/floors.txt
	touch $@
