PYTHON ?= python3
BIN := .venv/bin
UV := .venv-uv/bin/uv
# Nothing started here can reach, or be reached from, another machine.
export ROS_AUTOMATIC_DISCOVERY_RANGE := LOCALHOST
# Containers often set this, and each node that is started would then compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE
export PATH := $(CURDIR)/$(BIN):$(PATH)

# Messages and node executables are generated, so a change to them needs a new install.
BUILD_INPUTS := pyproject.toml setup.py CMakeLists.txt standard_interfaces/build.py \
  $(wildcard requirements*.txt msg/*.msg srv/*.srv action/*.action standard_interfaces/*_msgs/*/*)

BUNDLE := hri_active_inference/web/built/three.js

.PHONY: demo web test lint lint-pages soak install-test bench docs

demo: .venv/compiled web
	$(BIN)/hri-aif demo

web: $(BUNDLE)

# Three workers on two cores, as the tests of nodes often wait.
test: lint .venv/compiled web .venv/face_models
	$(BIN)/pytest -n 3 --dist loadfile

lint: .venv/installed lint-pages
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

ifeq ($(shell command -v npm),)
lint-pages:
	@echo "The pages are not checked: npm is missing; install Node.js 26." >&2
else
lint-pages: node_modules/.installed
	node_modules/.bin/tsc
	node_modules/.bin/biome check --error-on-warnings
endif

soak: .venv/installed web lint-pages .venv/face_models
	$(BIN)/pytest -m soak -s

# ONLY=colcon picks one kind of install.
install-test: .venv/installed
	$(BIN)/pytest -m install -k '$(ONLY)'

docs: .venv/installed
	$(BIN)/python docs/generate.py

bench: .venv/compiled web
	$(BIN)/python -m benchmarks

$(UV):
	$(PYTHON) -m venv .venv-uv
	.venv-uv/bin/pip install --quiet uv

# ROS 2 has no wheels for a later Python than .python-version, which uv finds or else downloads.
.venv/pyvenv.cfg: .python-version | $(UV)
	$(UV) venv --quiet --clear --seed .venv

.venv/installed: .venv/pyvenv.cfg $(BUILD_INPUTS)
	@command -v $(CXX) >/dev/null || { echo "Building the ROS 2 messages needs a C++ compiler." \
	  "On Debian or Ubuntu: sudo apt install build-essential python3-dev python3-venv" >&2; exit 1; }
	$(UV) pip install --quiet --python $(BIN)/python --editable '.[dev]' \
	  --reinstall-package hri-active-inference
	touch $@

.venv/compiled: .venv/installed
	$(BIN)/hri-aif compile
	touch $@

$(BUNDLE): package.json cmake/bundle_three.py hri_active_inference/web/page/scene/three.js
	$(PYTHON) cmake/bundle_three.py hri_active_inference

node_modules/.installed: package.json
	npm install --ignore-scripts --loglevel=error
	touch $@

.venv/face_models: | .venv/installed
	$(BIN)/python -m hri_active_inference.devices.camera $@
