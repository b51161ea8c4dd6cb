PYTHON ?= python3
VENV ?= .venv
DATA ?= ../shared
WORK ?= ../benchmark-runs
TORCH = 2.13.0

BIN = $(VENV)/bin
PIP = $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test man accuracy speed memory length entities forests events discourse

demo: $(VENV)/.run
	@$(BIN)/bioextract run examples/abstracts.jsonl

test: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

man: $(VENV)/.dev
	$(BIN)/python man/generate.py

accuracy: $(VENV)/.benchmarks
	$(BIN)/python -m benchmarks.accuracy --data $(DATA)

speed: $(VENV)/.benchmarks
	$(BIN)/python -m benchmarks.speed --data $(DATA)

memory: $(VENV)/.benchmarks
	$(BIN)/python -m benchmarks.memory --data $(DATA)

length: $(VENV)/.benchmarks
	$(BIN)/python -m benchmarks.length --data $(DATA)

entities: $(VENV)/.benchmarks
	$(BIN)/python -m benchmarks.entities --data $(DATA) --work $(WORK)

forests: $(VENV)/.benchmarks
	$(BIN)/python -m benchmarks.forests --data $(DATA) --work $(WORK)

events: $(VENV)/.benchmarks
	$(BIN)/python -m benchmarks.events --data $(DATA) --work $(WORK)

discourse: $(VENV)/.benchmarks
	$(BIN)/python -m benchmarks.discourse --data $(DATA) --work $(WORK)

# Set-up talks on stderr, so that `make demo > out.jsonl` holds the data alone.
# On Linux, PyPI's torch brings gigabytes of CUDA. Without a GPU, take the CPU build: from pip's
# own sources if they have it, and from PyTorch's index otherwise.
$(VENV)/.torch:
	@$(PYTHON) -c 'import sys; sys.exit("bioextract needs Python 3.11 or later" if sys.version_info < (3, 11) else 0)'
	@echo "Setting up $(VENV); this happens once" >&2
	@$(PYTHON) -m venv $(VENV)
	@if [ "$$(uname)" != Linux ] || nvidia-smi -L >/dev/null 2>&1; then \
		$(PIP) torch==$(TORCH); \
	else \
		$(PIP) torch==$(TORCH)+cpu 2>/dev/null || \
		$(PIP) torch==$(TORCH) --index-url https://download.pytorch.org/whl/cpu; \
	fi >&2
	@touch $@

$(VENV)/.run: setup.py $(VENV)/.torch
	@$(PIP) -e . >&2
	@touch $@

$(VENV)/.dev $(VENV)/.benchmarks: $(VENV)/.%: setup.py $(VENV)/.torch
	$(PIP) -e ".[$*]"
	@touch $@
