PYTHON ?= python3
MARKERS ?= not slow and not exhaustive and not browser
# Files keep their order, so that each process starts a folder's shared server only once.
PARALLEL := --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: run test lint

# Pass options as in: make run ARGS="--port 9000"
run: .venv/installed
	@exec $(BIN)/buzzsite serve $(ARGS)

# With that variable set, each process of each run would compile every test anew.
test: .venv/installed-test
	env -u PYTHONDONTWRITEBYTECODE $(BIN)/pytest -m "$(MARKERS)" $(PARALLEL) $(ARGS)

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	@scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && set -x && \
		export BUZZSITE_DATA_DIR=$$scratch && \
		$(BIN)/mypy && \
		$(BIN)/buzzsite makemigrations --check --dry-run

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' || \
		{ echo "The tested versions have wheels for Python 3.11 to 3.14. Name one, as in: make run PYTHON=python3.12"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Buzzsite into .venv. The first time takes about a minute."
	@$(INSTALL) --editable .
	@touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Buzzsite and its '$*' extra into .venv."
	@$(INSTALL) --editable '.[$*]'
	@touch $@ .venv/installed
