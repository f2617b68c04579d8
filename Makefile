# Every target sets up .venv by itself, and needs only Python 3.11 or later.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
REAL := $(VENV)/conformance
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

.PHONY: demo evidence fuzz ecosystem conformance signatures differential bench test integration lint docs clean

demo: $(VENV)/.run
	$(BIN)/perflint check docs/examples --hardware docs/examples/cluster.yaml --exit-zero

test: $(VENV)/.dev
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 8

# Installs perflint as users do, so it needs git and a package index.
integration: $(VENV)/.integration
	$(BIN)/pytest -q -rs tests/integration

# Downloads the corpus and two other linters. ARGS='--rows file edit' runs a part.
bench: $(VENV)/.dev $(REAL)/.installed
	PYTHONPATH=tests $(BIN)/python -m bench $(ARGS)

# Runs real libraries and launchers, and compares their counts with perflint's.
conformance: $(REAL)/.installed
	$(REAL)/bin/pytest -q -rs -o pythonpath='tests tests/conformance' tests/conformance $(ARGS)

# Reads each modelled library's source without importing it. ARGS='torch dgl' checks only those.
signatures: $(VENV)/.dev
	PYTHONPATH=tests $(BIN)/python -m signatures $(ARGS)

# Runs programs before and after fixing them. Those in Julia need it on the PATH, or JULIA.
JULIA ?= julia
differential: $(REAL)/.installed
	JULIA='$(JULIA)' $(REAL)/bin/pytest -q -rs tests/differential $(ARGS)

# Runs each rule's examples on the real libraries, as docs/evidence.md describes. ARGS=GC004 runs
# one rule, and EVIDENCE_PYTHON names an interpreter that has the libraries already.
EVIDENCE_VENV := .venv-evidence
evidence: $(VENV)/.dev $(if $(EVIDENCE_PYTHON),,$(EVIDENCE_VENV)/.installed)
	PYTHONPATH=tests $(BIN)/python -m evidence --julia '$(JULIA)' \
		--python '$(or $(EVIDENCE_PYTHON),$(EVIDENCE_VENV)/bin/python)' $(ARGS)
	$(if $(filter-out fixes -%,$(ARGS)),,JULIA='$(JULIA)' $(BIN)/pytest -q -rs tests/differential -k julia)

$(EVIDENCE_VENV)/.installed: tests/evidence/requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info[:2] != (3, 11) and "DGL 1.1.3 needs Python 3.11: set PYTHON=")'
	$(PYTHON) -m venv $(EVIDENCE_VENV)
	$(EVIDENCE_VENV)/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

# Downloads the corpus. ARGS=precision, counts, injections or fixes also clones public repositories.
ecosystem: $(VENV)/.dev
	PYTHONPATH=tests $(BIN)/python -m ecosystem $(ARGS)

# Checks mutated files for ten minutes. ARGS='--minutes 1 --seed 7' changes that.
fuzz: $(VENV)/.dev
	PYTHONPATH=tests $(BIN)/python -m fuzz $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.run
	$(BIN)/python tools/generate_docs.py

clean:
	rm -rf $(VENV) $(EVIDENCE_VENV) build dist

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "perflint needs Python 3.11 or later: set PYTHON=")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml | $(BIN)/pip
	$(INSTALL) .
	@touch $@

# The stamp's name is that of an extra in pyproject.toml.
$(VENV)/.dev $(VENV)/.integration: $(VENV)/.%: pyproject.toml | $(BIN)/pip
	$(INSTALL) '.[$*]'
	@touch $@ $(VENV)/.run

# An environment of its own, so that no other test can lean on these libraries.
$(REAL)/.installed: pyproject.toml tests/conformance/requirements.txt
	$(PYTHON) -m venv $(REAL)
	$(REAL)/bin/python -m pip install --quiet --disable-pip-version-check --editable . \
		--requirement tests/conformance/requirements.txt
	@touch $@
