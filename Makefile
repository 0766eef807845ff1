PROFILE ?= quick
# The chapters that `book`, `check`, `accept` and `spread` take, if not all.
CHAPTERS ?=
PYTHON ?= python3
VENV ?= .venv

# With its default shell, an old make looks commands up on the PATH that it started with.
SHELL := /bin/bash
export PATH := $(abspath $(VENV))/bin:$(PATH)
# DoWhy holds SciPy back, so only the larger profiles install it.
NEEDS := $(VENV)/$(if $(filter quick,$(PROFILE)),.installed,.dowhy)

.PHONY: book method test lint unit check accept spread published speed

## Run a profile's experiments, and print the path of its book. Of `full` and `paper`, only what
## the record lacks runs: for at most MINUTES, if given. With RERUN=1 recorded trials run again.
book: $(NEEDS) | .git
	python -m benchmarks repro $(CHAPTERS) --profile $(PROFILE) \
	  $(if $(MINUTES),--minutes $(MINUTES)) $(if $(filter-out 0,$(RERUN)),--rerun)

## Run only what params.yaml lists under `added`, and show it beside the recorded rivals.
method: $(VENV)/.installed
	python -m benchmarks method --profile $(PROFILE)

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

# The book of a larger profile would otherwise only read the record.
check accept: RERUN = $(if $(filter quick,$(PROFILE)),,1)

## Compare a fresh run with its record.
check: book
	python -m benchmarks check $(CHAPTERS) --profile $(PROFILE)

## Make a fresh run the record.
accept: book
	python -m benchmarks accept $(CHAPTERS) --profile $(PROFILE)

## Measure how far the figures of `quick` move on other processors. That sets `check`'s tolerances.
spread: $(VENV)/.installed
	python -m benchmarks spread $(CHAPTERS)

## Draw the book of the recorded `full` run, with no training.
published: $(VENV)/.installed
	python -m benchmarks published --profile full

## Time the engine and every call of the library, beside their peers. Run nothing else meanwhile.
speed: $(VENV)/.dowhy .venv-pcx/.installed
	python -m benchmarks page speed --profile full

# DVC needs a repository, which a downloaded archive is not.
.git:
	git init --quiet

$(VENV)/.dowhy: $(VENV)/.installed
	python -m pip install --quiet --editable ".[dowhy,doubleml]"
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
