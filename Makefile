PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo install paper test test-slurm bench

demo: install
	$(BIN)/slantlab run

paper: install
	$(BIN)/slantlab run --configfile config/paper.yaml

install: $(INSTALLED)

$(INSTALLED): pyproject.toml envs/requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint envs/requirements.txt --editable '.[dev]'
	touch $@

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PATH="$(CURDIR)/$(BIN):$$PATH" snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist loadfile

test-slurm: install
	$(BIN)/pytest -m slurm

bench: demo
	PYTHONPATH=tests $(BIN)/python benchmarks/run.py $(ARGS)
