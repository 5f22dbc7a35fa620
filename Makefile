PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
IS_RECENT := -c 'import sys; sys.exit(sys.version_info < (3, 14))'

.PHONY: demo install paper test test-slurm test-gpu bench

demo: install
	$(BIN)/slantlab run

paper: install
	$(BIN)/slantlab run --configfile config/paper.yaml

install: $(INSTALLED)

$(INSTALLED): pyproject.toml envs/requirements.txt
	@$(PYTHON) $(IS_RECENT) || { \
	    echo "slantlab needs Python 3.14 or later, and $(PYTHON) is older."; \
	    echo "Name another, as in: make PYTHON=python3.14"; exit 1; }
	$(BIN)/python $(IS_RECENT) 2>/dev/null || $(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --constraint envs/requirements.txt --editable '.[dev]'
	$(BIN)/python -c 'from slantlab.io.gensim_python import gensim_python; gensim_python()'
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

test-gpu: install
	SLANTLAB_DEVICE=cuda $(BIN)/pytest tests/test_devices.py
	SLANTLAB_DEVICE=cuda $(MAKE) bench ARGS="train_nrms train_ebnr train_debiased rank textcnn --size small"

bench: demo
	PYTHONPATH=tests $(BIN)/python benchmarks/run.py $(ARGS)
