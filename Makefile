PROFILE ?= quick
PYTHON ?= python3
VENV ?= .venv

# With its default shell, an old make looks commands up on the PATH that it started with.
SHELL := /bin/bash
export PATH := $(abspath $(VENV))/bin:$(PATH)
PIPELINE := results/$(PROFILE)/pipeline

.PHONY: book test lint unit check accept published speed

## Run a profile's experiments, and print the path of its book.
book: $(VENV)/.installed
	@test -e .git || dvc config --local core.no_scm true
ifeq ($(PROFILE),quick)
	dvc repro
else
	@case "$(PROFILE)" in full|paper) ;; *) echo "PROFILE is quick, full or paper." >&2; exit 2;; esac
	@# The same stages, with a lock of their own. DVC takes git-ignored ones only if it ignores git.
	@mkdir -p $(PIPELINE) && cp dvc.yaml $(PIPELINE)
	@printf 'profile: $(PROFILE)\nroot: ../../..\n' > $(PIPELINE)/params.yaml
	@printf '[core]\nno_scm = true\n' > $(PIPELINE)/config
	DVC_GLOBAL_CONFIG_DIR=$(PIPELINE) dvc repro $(PIPELINE)/dvc.yaml
endif
	@echo "$(CURDIR)/results/$(PROFILE)/book/index.html"

## Everything that CI checks.
test: lint check unit

lint: $(VENV)/.installed
	ruff check .
	ruff format --check .
	mypy

unit: $(VENV)/.installed
	pytest

## Compare a fresh run with its record.
check: book
	python -m benchmarks check --profile $(PROFILE)

## Make a fresh run the record.
accept: book
	python -m benchmarks accept --profile $(PROFILE)

## Draw the book of the recorded `full` run, with no training.
published: $(VENV)/.installed
	python -m benchmarks published --profile full

## Time the engine beside pcx and autograd. Run nothing else meanwhile.
speed: $(VENV)/.installed .venv-pcx/.installed
	python -m benchmarks page speed --profile full

# pcx holds JAX back, so it has an environment of its own.
.venv-pcx/.installed:
	$(VENV)/bin/python -m venv .venv-pcx
	.venv-pcx/bin/python -m pip install --quiet pcx==0.6.3 jax==0.4.38 optax==0.2.5
	@touch $@

$(VENV)/.installed: pyproject.toml constraints.txt
	test -e $(VENV)/bin/python || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[book,dev]"
	@touch $@
