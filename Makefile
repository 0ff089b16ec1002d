# Every target installs what it needs into $(VENV).
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PYTEST := $(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal
RUST := Cargo.toml Cargo.lock $(shell find rust -name '*.rs' -o -name Cargo.toml)

.PHONY: demo test test-slow lint bench advice knowledge reference wheel

demo: $(VENV)/.built
	$(BIN)/python examples/write_diabetes.py build/diabetes.csv
	$(BIN)/sizeup recommend build/diabetes.csv --target progression

# Each core runs tests, so idle threads of BLAS and OpenMP should sleep, and not spin.
test test-slow: export OPENBLAS_THREAD_TIMEOUT = 4
test test-slow: export OMP_WAIT_POLICY = passive
test: $(VENV)/.built $(VENV)/.group-test
	cargo test --locked --package sizeup-core
	$(PYTEST) -m 'not slow'

test-slow: $(VENV)/.built $(VENV)/.group-test
	$(PYTEST) -m slow

lint: $(VENV)/.built $(VENV)/.group-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	cargo fmt --check
	PYO3_PYTHON=$(abspath $(BIN))/python cargo clippy --locked --all-targets -- --deny warnings

# Without it, the OpenBLAS that faiss bundles misses AVX-512, and the peer is slower than it can be.
bench: export OPENBLAS_CORETYPE = $(if $(shell grep -s avx512f /proc/cpuinfo),SkylakeX)
bench: $(VENV)/.built $(VENV)/.group-test $(VENV)/.group-bench
	$(BIN)/pytest benches --capture=no $(ARGS)

advice: $(VENV)/.built $(VENV)/.group-bench
	$(BIN)/sizeup evaluate
	for part in unseen peers size aslib; do $(BIN)/python -m benches.advice_$$part $(DATA) || exit; done

knowledge: $(VENV)/.built
	$(BIN)/python -m scripts.build_knowledge $(DATA)

reference: $(VENV)/.built
	$(BIN)/python scripts/write_reference.py

wheel: $(VENV)/.created
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir dist .

$(VENV)/.created:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --upgrade 'pip>=25.1'
	touch $@

$(VENV)/.built: $(VENV)/.created pyproject.toml $(RUST)
	$(BIN)/pip install --quiet --editable .
	touch $@

.PRECIOUS: $(VENV)/.group-%
$(VENV)/.group-%: $(VENV)/.created pyproject.toml
	$(BIN)/pip install --quiet --group $*
	touch $@
