"""Run an analysis on every item of a dataset, and turn its tables into records."""

import json
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from dimflow.core.errors import InputError, located
from dimflow.io.searches import LABELS
from dimflow.io.settings import Analyzing
from dimflow.io.store import read_record, write_record
from dimflow.sampling.stored import sample_of_search

Tables = dict[str, list[dict[str, Any]]]


def as_records(name: str, result: Any, labels: dict[str, str]) -> Tables:
    """A function returns one table, or a named tuple of them whose first takes the analysis's own name."""
    single = isinstance(result, pd.DataFrame)
    names = [name, *(f"{name}_{part}" for part in ([] if single else result._fields[1:]))]
    return {
        key: [labels | row for row in json.loads(table.to_json(orient="records", double_precision=15))]
        for key, table in zip(names, [result] if single else result, strict=True)
    }


def tables_of(settings: Analyzing, *data: Any, **labels: str) -> Tables:
    module, name = settings.function.split(":")
    result = getattr(import_module(f"dimflow.{module}"), name)(*data, **settings.options)
    return as_records(settings.name, result, settings.labels | labels)


def analyze_items(
    searches: list[Any], settings: Analyzing, fingerprint: str, cache: Path, threads: int, device: str
) -> tuple[Tables, list[str]]:
    """The tables, and a note for each item that an optional analysis could not take.

    Each item's result is cached, so that a new recording, or an interrupted job, repeats no other.
    """
    tables, notes = Tables(), []
    for search in searches:
        path = cache / f"{search['item']}.json"
        key = [fingerprint, list(settings), search, Path(search["record"]).stat().st_mtime_ns]
        if not (path.exists() and (found := read_record(path))["key"] == key):
            sample, found = sample_of_search(search, threads, device), {"key": key, "tables": {}, "notes": []}
            try:
                with located("" if search["item"] == "all" else search["item"]):
                    found["tables"] = tables_of(settings, sample, **{name: search[name] for name in LABELS})
            except InputError as error:
                if not settings.optional:
                    raise
                found["notes"] = [f"no {settings.name}: {error}"]
            if len(searches) > 1:
                cache.mkdir(parents=True, exist_ok=True)
                write_record(path, found)
        notes += found["notes"]
        for name, rows in found["tables"].items():
            tables.setdefault(name, []).extend(rows)
    return tables, notes
