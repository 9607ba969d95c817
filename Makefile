# Everything is installed inside the checkout: .venv, .venv-lowest and .cache.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(PYTHON) -m tools.installer
UV := $(or $(TEST_LS_CACHE),.cache)/uv/bin/uv
LOCK := $(UV) pip compile --quiet --universal --python-version 3.11 --no-annotate \
	--custom-compile-command "make lock" pyproject.toml
TEST_TOOLS = $(shell grep -E '^(pytest|hypothesis)==' requirements-dev.txt)

# The modules of the reference, beside the package itself: what it returns, and what a new kind implements.
DOCUMENTED := results audits records slots kinds.base kinds.text.assemble analysis.replay agreement.summary report.html

# Tests that between them use every dependency, and need no development tool but pytest and hypothesis.
OF_DEPENDENCIES := tests/packaging/test_dependencies.py tests/sdk/test_methods.py \
	tests/kinds/tracks/test_tracks.py::test_two_people_outvote_one_who_swapped_two_objects

# Server tests mostly wait, so suites run side by side, each with a server of its own.
SIDE_BY_SIDE := -j4 $(if $(filter output-sync,$(.FEATURES)),--output-sync)

# Tests start Python hundreds of times, which is several times slower without cached bytecode.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help demo test quick lint docs install label-studio test-offline test-server test-editor test-faults \
	test-lowest test-ml floors lock clean

help:
	@echo "make demo     a real Label Studio, the backend and simulated annotators"
	@echo "make test     lint, types and all tests"
	@echo "make quick    the tests that need no server or browser and are not slow"
	@echo "make lint     format, lint, types and import layers"
	@echo "make docs     the library's reference, as build/reference/index.html"
	@echo "make install  only the command, as $(BIN)/ls-consensus"
	@echo "make floors   try each dependency's oldest version beside the newest of the rest"
	@echo "make lock     pin the requirements files again after a change to pyproject.toml"
	@echo "make clean    remove all that these install"

demo:
	@$(MAKE) --no-print-directory -j2 install label-studio
	@exec $(BIN)/python -m examples.demo $(ARGS)

# The longest suites come first. The others fill the time that Label Studio takes to install.
test:
	@$(MAKE) --no-print-directory $(SIDE_BY_SIDE) \
		test-server test-editor test-faults lint test-offline test-lowest docs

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

test-server: label-studio .venv/dev
	$(BIN)/pytest -q -m server --ignore tests/faults --ignore tests/editor $(ARGS)

test-editor: label-studio .venv/dev
	$(BIN)/pytest -q tests/editor $(ARGS)

test-faults: label-studio .venv/dev
	$(BIN)/pytest -q -m server tests/faults $(ARGS)

test-lowest test-ml: .venv-lowest/ready
	.venv-lowest/bin/pytest -q -m "not server" tests/ml $(OF_DEPENDENCIES) \
		$(wildcard tests/service/test_routes*.py) $(ARGS)

floors: .venv/dev
	$(BIN)/python -m tools.floors $(OF_DEPENDENCIES) $(ARGS)

install: .venv/ready

# The launcher installs Label Studio and migrates a database, unless it has done so before.
label-studio: | $(UV)
	@$(PYTHON) -m examples.server.launcher

$(UV):
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else \
		"Python 3.11 or newer is needed. Name one like this: make PYTHON=python3.12 ...")'
	$(INSTALL)

.venv/ready: requirements.txt pyproject.toml | $(UV)
	$(INSTALL) .venv -r requirements.txt -e . pip
	@$(BIN)/python -m compileall -q backend
	@touch $@

.venv/dev: requirements-dev.txt .venv/ready
	$(INSTALL) .venv -r requirements-dev.txt
	@touch $@

# Every dependency at its floor. That suits the [ml] extra, whose label-studio-ml pins Flask 1.1.2.
.venv-lowest/ready: requirements-lowest.txt pyproject.toml | $(UV)
	$(INSTALL) .venv-lowest -c requirements-lowest.txt -e ".[ml]" $(TEST_TOOLS)
	@touch $@

lock: | $(UV)
	$(LOCK) -o requirements.txt $(ARGS)
	$(LOCK) -o requirements-dev.txt --extra dev -c requirements.txt $(ARGS)
	$(LOCK) -o requirements-lowest.txt --extra ml --resolution lowest-direct --upgrade

clean:
	rm -rf .venv .venv-lowest .cache build dist
