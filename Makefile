PYTHON ?= python3
VENV := .venv
PY := $(VENV)/bin/python
PIP := $(PY) -m pip install --quiet --disable-pip-version-check
QUICK_TESTS := $(PY) -m pytest -q -n auto -m "not slow" \
	--ignore tests/browser --ignore tests/faults --ignore tests/releases

# Where this is set, each of the tests' many processes would compile the project anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-quick slow-list test-windows check-wheel check-container lint messages bench

# The demo, until the real site is set up. Pass options like this: make run ARGS="--port 8080"
run: $(VENV)/run.stamp
	@exec $(PY) manage.py start $(ARGS)

test: $(VENV)/dev.stamp
	@$(PY) -m tests.run $(ARGS)

test-quick: $(VENV)/dev.stamp
	@$(QUICK_TESTS) $(ARGS)

# Times the tests, and lists those that test-quick has no time for. Run it on an idle machine.
slow-list: $(VENV)/dev.stamp
	@$(QUICK_TESTS) --write-slow-list

# Windows' own Python, under Wine. docs/internals/development.md lists what it needs.
test-windows: $(VENV)/dev.stamp
	@tests/windows/under-wine $(ARGS)

check-wheel check-container: $(VENV)/dev.stamp
	@.ci/$@

bench: $(VENV)/dev.stamp
	@$(PY) -m tests.benchmarks $(ARGS)

# Brings the translations up to date with the code. It needs no gettext.
messages: $(VENV)/dev.stamp
	@$(PY) -m tools.messages

lint: $(VENV)/dev.stamp
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-cache --no-logo

$(VENV)/created.stamp:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Threadsheet needs Python 3.11 or newer: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/run.stamp: requirements.txt $(VENV)/created.stamp
	$(PIP) -r requirements.txt
	@touch $@

# mysqlclient needs a compiler and the client library. Without them, the tests run on SQLite alone.
$(VENV)/dev.stamp: requirements-dev.txt requirements-mysql.txt requirements-parquet.txt $(VENV)/run.stamp
	$(PIP) -r requirements-dev.txt
	@$(PIP) -r requirements-mysql.txt 2>/dev/null || echo "mysqlclient could not be built."
	@touch $@
