PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
KERNEL_TESTS := tests/test_kernels.py tests/text tests/methods tests/learning tests/phrases \
	tests/model/test_one_text.py tests/estimators/test_selector.py tests/estimators/test_vectorizer.py

.PHONY: demo test test-bounds lint bench quality reference

demo: $(VENV)/.core
	$(BIN)/termsieve select demo:tickets -k 15

test: $(VENV)/.test
	$(BIN)/python -m pytest -n 2 --dist loadfile

# Kernels check no index unless asked, so a wrong one would read or write other memory in silence.
test-bounds: $(VENV)/.test
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m pytest -n 2 --dist loadfile $(KERNEL_TESTS)

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.bench
	$(BIN)/python benchmarks/run.py $(SECTIONS)

quality: $(VENV)/.bench
	$(BIN)/python benchmarks/defaults.py
	$(BIN)/python benchmarks/quality.py

reference: $(VENV)/.core
	$(BIN)/python docs/write_reference.py

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

# One stamp file for each extra, so that it is installed again only when the dependencies change.
$(VENV)/.%: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable ".$(if $(filter-out core,$*),[$*])"
	touch $@
