PYTHON ?= python3
JOBS ?= 2
BIN := .venv/bin
READY := .venv/.installed

.PHONY: app test lint bench wheel-check install

app: $(READY)
	$(BIN)/zoe app $(ARGS)

test: $(READY)
	$(BIN)/python -m pytest -n $(JOBS) $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m benchmarks.speed $(ARGS)

# The wheel, in a clean environment outside the checkout, serves every page and trains a run.
wheel-check: $(READY)
	set -e; clean=$$(mktemp -d); trap 'rm -rf "$$clean"' EXIT; \
	$(BIN)/python -m hatchling build -t wheel -d "$$clean"; \
	$(PYTHON) -m venv "$$clean/venv"; \
	"$$clean/venv/bin/python" -m pip install -q --no-compile -c requirements.txt "$$clean"/*.whl; \
	"$$clean/venv/bin/zoe" tagger; \
	ZOE_TEST_PYTHON="$$clean/venv/bin/python" $(BIN)/python -m pytest tests/browser -k test_every_page

install: $(READY)

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "ZOE needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -r requirements.txt
	$(BIN)/python -m pip install --no-deps --no-build-isolation --editable .
	$(BIN)/zoe tagger || echo 'Going on without the tagger.'
	touch $@
