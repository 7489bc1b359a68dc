# Every target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint envs/requirements.txt --editable
PYTEST := $(BIN)/python -m pytest
LIGHT := --numprocesses 2 --dist loadfile -m "not embeddings"

.PHONY: demo install embeddings test test-workflow test-history test-embeddings test-slurm \
	test-install test-browser test-latex test-manual lint benchmark ready pins schema rulegraph

demo: install
	$(BIN)/python -m snakemake

install: .venv/installed

embeddings: .venv/installed-embeddings

test: .venv/installed-dev
	$(PYTEST) $(LIGHT) tests/unit tests/studies

test-workflow: .venv/installed-dev
	$(PYTEST) $(LIGHT) tests/workflow

test-history: .venv/installed-dev
	$(PYTEST) --numprocesses 2 tests/history

test-embeddings: .venv/installed-dev .venv/installed-embeddings
	$(PYTEST) -m embeddings

# Needs root on Debian.
test-slurm: .venv/installed-dev .venv/installed-embeddings
	tests/slurm/cluster.sh run $(PYTEST) tests/slurm
	tests/slurm/cluster.sh accounting $(PYTEST) tests/slurm -k noticed

# Needs root on Debian, the model hub, and pdflatex on PATH.
test-manual: .venv/installed-dev .venv/installed-embeddings
	tests/slurm/cluster.sh run $(PYTEST) tests/manual

# Needs the package indexes, and micromamba for the conda route.
test-install: .venv/installed-dev
	$(PYTEST) tests/install

# Needs chromium, firefox-esr and poppler-utils on PATH.
test-browser: .venv/installed-dev
	$(PYTEST) tests/browser

# Needs pdflatex on PATH, with booktabs.
test-latex: .venv/installed-dev
	$(PYTEST) tests/latex

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/python -m snakemake --lint

# CORPORA is a folder that holds the eight open corpora; see docs/performance.md.
CORPORA ?= data
benchmark: .venv/installed-dev .venv/installed-embeddings
	$(BIN)/python tests/benchmarks/run_all.py "$(CORPORA)"

# The models that ship in the package, from the corpora that config/ready.yaml lists.
ready: embeddings
	$(BIN)/python envs/ready_audio.py resources/ready_noise
	$(BIN)/python -m snakemake models --configfile config/ready.yaml --config results=resources/ready
	$(BIN)/python envs/bundle_ready.py resources/ready/models/ready

schema: install
	$(BIN)/python workflow/schemas/generate.py

# The README's picture, without rules that only copy or check, and implied edges. Needs Graphviz.
rulegraph: install
	$(BIN)/python -m snakemake --rulegraph \
		| gvpr -c 'N[label == "@(publish_*|check_*|default)"] { delete($$G, $$) }' \
		| tred | dot -Tsvg >docs/images/rules.svg

pins: .venv/installed-dev
	$(BIN)/python envs/pin.py

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 14) or sys.exit("needs Python 3.11 to 3.13, as in: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml envs/requirements.txt | .venv/pyvenv.cfg
	$(INSTALL) .
	touch $@

.venv/installed-%: pyproject.toml envs/requirements.txt | .venv/pyvenv.cfg
	$(INSTALL) ".[$*]"
	touch $@ .venv/installed
