PROFILE ?= quick
PYTHON ?= python3
VENV ?= .venv

# With its default shell, an old make looks commands up on the PATH that it started with.
SHELL := /bin/bash
export PATH := $(abspath $(VENV))/bin:$(PATH)
# DoWhy holds SciPy back, so only the larger profiles install it.
NEEDS := $(VENV)/$(if $(filter quick,$(PROFILE)),.installed,.dowhy)

.PHONY: book test lint unit check accept published speed

## Run a profile's experiments, and print the path of its book.
book: $(NEEDS)
	python -m benchmarks repro --profile $(PROFILE)

## Everything that CI checks.
test: lint check published unit

lint: $(VENV)/.installed
	ruff check .
	ruff format --check .
	mypy
	lint-imports

# Reordered by their count of tests, the slowest file would start last.
unit: $(VENV)/.installed
	pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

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

$(VENV)/.dowhy: $(VENV)/.installed
	python -m pip install --quiet --editable ".[dowhy]"
	@touch $@

# pcx holds JAX back, so it has an environment of its own.
.venv-pcx/.installed:
	$(VENV)/bin/python -m venv .venv-pcx
	.venv-pcx/bin/python -m pip install --quiet pcx==0.6.3 jax==0.4.38 optax==0.2.5
	@touch $@

$(VENV)/.installed: pyproject.toml constraints.txt
	test -e $(VENV)/bin/python || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[book,dev]"
	@touch $@
