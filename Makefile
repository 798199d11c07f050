PYTHON ?= python3
BIN := .venv/bin
PAGE := server/static/index.html
PIP := $(BIN)/pip install --no-compile --constraint constraints.txt
# Without bytecode, each process would spend ten seconds compiling its imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install run test test-stepped test-long lint browser wheel lock

install: .venv/installed .venv/bytecode .venv/kernels $(PAGE)

run: install
	$(BIN)/pegboard serve

# The live tests keep real time, so they get the cores to themselves.
test:
	$(MAKE) --jobs=3 browser lint test-stepped
	$(BIN)/pytest -m 'live and not long'

test-stepped: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 --dist=worksteal -m 'not live and not long'

test-long: install browser .venv/long
	$(BIN)/pytest -m long

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd frontend && npm run --silent check

wheel: install
	$(BIN)/pip wheel --no-deps --wheel-dir dist .

# After a change to pyproject.toml. Pins that still fit are kept; delete the file to renew them all.
lock:
	$(BIN)/pip install uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --no-header --no-annotate -o constraints.txt

browser: .venv/installed
	$(BIN)/python -m tests.support.chromium

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) --editable '.[dev]'
	touch $@

# Ray, Schemathesis, and the Python that Isaac Gym's worker needs.
.venv/long: .venv/installed
	$(PIP) --editable '.[long]'
	if command -v micromamba; then micromamba create -y -p ./.venv/python38 -c conda-forge python=3.8 numpy; fi
	touch $@

# Of what is imported, which is a sixth of what is installed.
.venv/bytecode: .venv/installed
	$(BIN)/python -c 'import server.cli, server.api.app, server.cell.preload, server.workers.segmentation, tyro, \
		server.workers.results, sim_trainer.study.runner, transformers.models.sam2.modeling_sam2'
	touch $@

# Numba's cache does not notice when a function that it inlined from another file has changed.
.venv/kernels: $(shell grep -rlE '@(jit_kernel|numba)' --include='*.py' policy_runtime sim_trainer) | .venv/installed
	find policy_runtime sim_trainer -name '*.nb[ic]' -delete
	touch $@

frontend/node_modules/.package-lock.json: frontend/package-lock.json
	cd frontend && npm ci --no-audit --no-fund

$(PAGE): frontend/node_modules/.package-lock.json $(wildcard frontend/*.html) $(shell find frontend/src -type f)
	cd frontend && npm run --silent build
