PYTHON ?= python3
JOBS ?= 2
BIN := .venv/bin
READY := .venv/.installed

# Without bytecode, every process that a test starts would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: app quick test lint bench bench-harness gpu-check wheel-check install llama

app: $(READY)
	$(BIN)/zoe app $(ARGS)

quick: $(READY)
	$(BIN)/python -m pytest -n $(JOBS) -m "not slow" --ignore tests/browser $(ARGS)

test: $(READY)
	$(BIN)/python -m pytest -n $(JOBS) $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY) .venv/peers
	$(BIN)/python -m benchmarks.speed $(ARGS)

.venv/peers: benchmarks/speed/peers.txt | $(READY)
	$(BIN)/python -m pip install --no-deps --upgrade --target $@ -r $<
	touch $@

bench-harness: $(READY) .venv/harness
	$(BIN)/python -m benchmarks.harness $(ARGS)

.venv/harness: benchmarks/harness/peers.txt | $(READY)
	$(BIN)/python -m pip install --no-deps --upgrade --target $@ -r $<
	touch $@

# llama.cpp's server, for the test of served models.
llama: .venv/llama/bin/llama-server

.venv/llama/bin/llama-server:
	micromamba create --yes --quiet --prefix "$(CURDIR)/.venv/llama" --channel conda-forge 'llama.cpp=*=cpu*'

gpu-check: $(READY)
	$(BIN)/python -m pytest -n $(JOBS) -m gpu tests/gpu
	$(BIN)/python -m benchmarks.gpu $(ARGS)

# The wheel, in a clean environment outside the checkout, serves every page and trains a run.
wheel-check: $(READY)
	set -e; unset PYTHONPATH; clean=$$(mktemp -d); trap 'rm -rf "$$clean"' EXIT; \
	$(BIN)/python -m hatchling build -t wheel -d "$$clean"; \
	$(PYTHON) -m venv "$$clean/venv"; \
	$(BIN)/python -P tests/browser/link_dependencies.py "$$clean"/*.whl "$$clean/venv"; \
	"$$clean/venv/bin/python" -m pip install -q --no-compile -c requirements.txt "$$clean"/*.whl; \
	"$$clean/venv/bin/zoe" tagger; \
	ZOE_TEST_PYTHON="$$clean/venv/bin/python" $(BIN)/python -m pytest tests/browser -p no:cacheprovider -k test_every_page

install: $(READY)

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "ZOE needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --no-compile -r requirements.txt
	$(BIN)/python -m pip install --no-deps --no-build-isolation --editable .
	$(BIN)/zoe tagger || echo 'Going on without the tagger.'
	touch $@
