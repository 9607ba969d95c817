# Everything is installed inside the checkout: .venv, .venv-ml and .cache.
PYTHON ?= python3
BIN := .venv/bin
ML_BIN := .venv-ml/bin
INSTALL := -m pip install -qq
LOCK := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate \
	--custom-compile-command "make lock" pyproject.toml

# The modules of the reference, beside the package itself: what it returns, and what a new kind implements.
DOCUMENTED := results audits records slots kinds.base kinds.text.assemble analysis.replay agreement.summary report.html

# Server tests mostly wait, so suites run side by side, each with a server of its own.
SIDE_BY_SIDE := -j4 $(if $(filter output-sync,$(.FEATURES)),--output-sync)

# Tests start Python hundreds of times, which is several times slower without cached bytecode.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help demo test quick lint docs install label-studio test-offline test-server test-editor test-faults test-ml lock clean

help:
	@echo "make demo     a real Label Studio, the backend and simulated annotators"
	@echo "make test     lint, types and all tests"
	@echo "make quick    the tests that need no server or browser and are not slow"
	@echo "make lint     format, lint, types and import layers"
	@echo "make docs     the library's reference, as build/reference/index.html"
	@echo "make install  only the command, as $(BIN)/ls-consensus"
	@echo "make lock     pin the requirements files again after a change to pyproject.toml"
	@echo "make clean    remove all that these install"

demo:
	@$(MAKE) --no-print-directory -j2 install label-studio
	@exec $(BIN)/python -m examples.demo $(ARGS)

test:
	@$(MAKE) --no-print-directory -j2 label-studio .venv/dev .venv-ml/ready
	@$(MAKE) --no-print-directory lint docs
	@$(MAKE) --no-print-directory $(SIDE_BY_SIDE) test-server test-faults test-editor test-offline test-ml

quick: .venv/dev
	$(BIN)/pytest -q -m "not server and not browser and not slow" $(ARGS)

lint: .venv/dev
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# pdoc sees the package's lazy names only once they are loaded.
docs: .venv/dev
	$(BIN)/python -c 'from ls_consensus import *; from pdoc.__main__ import cli; cli()' \
		--docformat google --no-show-source -o build/reference \
		ls_consensus $(addprefix ls_consensus.,$(DOCUMENTED))

test-offline: .venv/dev
	$(BIN)/pytest -q -m "not server" $(ARGS)

test-server: .venv/dev label-studio
	$(BIN)/pytest -q -m server --ignore tests/faults --ignore tests/editor $(ARGS)

test-editor: .venv/dev label-studio
	$(BIN)/pytest -q tests/editor $(ARGS)

test-faults: .venv/dev label-studio
	$(BIN)/pytest -q -m server tests/faults $(ARGS)

# label-studio-ml pins Flask 1.1.2, so the [ml] extra has an environment of its own.
test-ml: .venv-ml/ready label-studio
	$(ML_BIN)/pytest -q tests/ml $(wildcard tests/service/test_routes*.py) $(ARGS)

install: .venv/ready

# The launcher installs Label Studio and migrates a database, unless it has done so before.
label-studio: | .venv/pyvenv.cfg
	@$(BIN)/python -m examples.server.launcher

.venv/pyvenv.cfg .venv-ml/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else \
		"Python 3.11 or newer is needed. Name one like this: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv $(@D)

.venv/ready: requirements.txt pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python $(INSTALL) -r requirements.txt -e .
	@$(BIN)/python -m compileall -q backend
	@touch $@

.venv/dev: requirements-dev.txt .venv/ready
	$(BIN)/python $(INSTALL) -r requirements-dev.txt
	@touch $@

.venv-ml/ready: requirements-ml.txt pyproject.toml | .venv-ml/pyvenv.cfg
	$(ML_BIN)/python $(INSTALL) --no-compile -c requirements-ml.txt -e ".[ml]" \
		$(shell grep -E '^(pytest|hypothesis)==' requirements-dev.txt)
	@touch $@

lock: | .venv/pyvenv.cfg
	$(BIN)/python $(INSTALL) uv
	$(LOCK) -o requirements.txt $(ARGS)
	$(LOCK) -o requirements-dev.txt --extra dev -c requirements.txt $(ARGS)
	$(LOCK) -o requirements-ml.txt --extra ml $(ARGS)

clean:
	rm -rf .venv .venv-ml .cache build dist
