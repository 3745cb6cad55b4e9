PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint install

run: .venv/.core
	$(BIN)/dimflow run

test: install
	$(BIN)/pytest -n 2 --dist loadgroup

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

install: .venv/.extras

.venv/.core: pyproject.toml envs/constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint envs/constraints.txt --editable .
	touch $@

# torchid declares Python 3.13 but runs on 3.11, and needs nothing that the extras do not bring.
.venv/.extras: .venv/.core
	$(BIN)/pip install --constraint envs/constraints.txt --editable ".[test,bench]"
	$(BIN)/pip install --constraint envs/constraints.txt --no-deps --ignore-requires-python torchid
	touch $@
