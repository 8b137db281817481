#!/bin/sh
# Installs the locked versions into a fresh environment, then runs the linters and the tests.
# Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."
"${PYTHON:-python3}" -m venv --clear .venv-test
. .venv-test/bin/activate
pip install --quiet --constraint requirements.lock --editable ".[dev]"
ruff check .
ruff format --check .
mypy
lint-imports --no-cache
pytest --quiet --numprocesses auto "$@"
