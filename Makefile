NEWEST ?= python3.15
BIN := .venv/bin
PYTEST := -m pytest -n 2 --dist worksteal
BIOME := npx --yes @biomejs/biome@2.6.12
NEEDS := pyproject.toml requirements.txt

# uv installs in a tenth of pip's time, and finds a Python by itself. $(1) is a Python, $(2) a folder.
ifneq ($(shell command -v uv),)
PYTHON ?= >=3.11
create = uv venv --quiet --allow-existing --python "$(1)" $(2)
INSTALL = uv pip install --quiet --python $(@D)
else
PYTHON ?= python3
create = $(1) -m venv $(2)
INSTALL = $(@D)/bin/python -m pip install --quiet
endif

.PHONY: run test lint pytest test-newest test-floors bench

run: .venv/run.stamp
	$(BIN)/lrcore

test: .venv/test.stamp
	$(MAKE) --no-print-directory --jobs 2 lint pytest

lint: .venv/test.stamp
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIOME) ci --error-on-warnings
	$(BIN)/mypy

pytest: .venv/test.stamp
	OMP_NUM_THREADS=1 $(BIN)/python $(PYTEST)

# The same tests, with few of those in a browser: on the newest Python, and with each dependency
# at its floor.
test-newest test-floors: test-%: .venv-%/stamp
	OMP_NUM_THREADS=1 .venv-$*/bin/python $(PYTEST) --ignore tests/browser
	.venv-$*/bin/python -m pytest tests/browser/test_stage.py -k "before_release or course"

# DATA is a folder with speech/ and tables/; AREAS picks modules of benchmarks/.
bench: .venv-bench/stamp
	.venv-bench/bin/python -m benchmarks $(AREAS) $(if $(DATA),--data $(DATA))

$(BIN)/python:
	$(call create,$(PYTHON),.venv)

.venv/run.stamp: $(NEEDS) | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/test.stamp: $(NEEDS) | $(BIN)/python
	$(INSTALL) --editable ".[dev]"
	touch $@

.venv-bench/stamp: $(NEEDS) benchmarks/requirements.txt
	$(call create,$(PYTHON),$(@D))
	$(INSTALL) --editable ".[dev]" -r benchmarks/requirements.txt
	$(INSTALL) --no-deps deeprob-kit==1.1.0
	touch $@

.venv-newest/stamp: $(NEEDS)
	$(call create,$(NEWEST),$(@D))
	$(INSTALL) --editable ".[dev]"
	touch $@

.venv-floors/stamp: $(NEEDS)
	$(call create,$(PYTHON),$(@D))
	sed 's/>=/==/; s/,<.*//' requirements.txt > $(@D)/floors.txt
	$(INSTALL) --editable ".[dev]" -c $(@D)/floors.txt
	touch $@
