PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo install paper test test-slurm test-gpu bench

demo: install
	$(BIN)/slantlab run

paper: install
	$(BIN)/slantlab run --configfile config/paper.yaml

install: $(INSTALLED)

$(INSTALLED): pyproject.toml envs/requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' || { \
	    echo "slantlab needs Python 3.11 to 3.14, and $(PYTHON) is not one of those."; \
	    echo "Name another, as in: make PYTHON=python3.13"; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint envs/requirements.txt --editable '.[dev]'
	touch $@

test: install
	@$(BIN)/python -c 'import sys; sys.version_info < (3, 14) or sys.exit("The tests need gensim, and so Python 3.11 to 3.13.")'
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PATH="$(CURDIR)/$(BIN):$$PATH" snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist loadfile

test-slurm: install
	$(BIN)/pytest -m slurm

test-gpu: install
	SLANTLAB_DEVICE=cuda $(BIN)/pytest tests/test_devices.py
	SLANTLAB_DEVICE=cuda $(MAKE) bench ARGS="train_nrms train_ebnr train_debiased rank textcnn --size small"

bench: demo
	PYTHONPATH=tests $(BIN)/python benchmarks/run.py $(ARGS)
