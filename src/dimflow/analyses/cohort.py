"""Run an analysis on every item of a dataset, and turn its tables into records."""

import json
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from dimflow.errors import InputError, located
from dimflow.search.stored import sample_of_search
from dimflow.store import Record, read_record, write_record

Tables = dict[str, list[Record]]


def find_function(name: str) -> Callable[..., Any]:
    module, function = name.split(":")
    return getattr(import_module(f"dimflow.{module}"), function)


def as_records(name: str, result: Any, labels: Record) -> Tables:
    """A function returns one table, or a named tuple of them whose first takes the analysis's own name."""
    parts = (
        {name: result}
        if isinstance(result, pd.DataFrame)
        else dict(zip([name, *(f"{name}_{part}" for part in result._fields[1:])], result, strict=True))
    )
    return {
        key: [labels | row for row in json.loads(table.to_json(orient="records", double_precision=15))]
        for key, table in parts.items()
    }


def analyze_items(
    settings: dict[str, Any], settings_hash: str, kept: Path, threads: int
) -> tuple[Tables, list[str]]:
    """The tables, and a note for each item that an optional analysis could not take.

    Each item's result is kept in a folder, so that a new recording, or an interrupted job, repeats no other.
    """
    function, tables, notes = find_function(settings["function"]), dict[str, list[Record]](), []
    searches = read_record(settings["index"])["searches"]
    for search in searches:
        path = kept / f"{search['item']}.json"
        key = [
            settings_hash,
            search,
            Path(search["record"]).stat().st_mtime_ns,
        ]
        if not (path.exists() and (found := read_record(path))["key"] == key):
            labels = settings["labels"] | {
                name: search[name] for name in ("item", "subject", "session", "condition")
            }
            sample, found = sample_of_search(search, threads), {"key": key, "tables": {}, "notes": []}
            try:
                with located("" if search["item"] == "all" else search["item"]):
                    found["tables"] = as_records(
                        settings["name"], function(sample, **settings["options"]), labels
                    )
            except InputError as error:
                if not settings["optional"]:
                    raise
                found["notes"] = [f"no {settings['name']}: {error}"]
            if len(searches) > 1:
                kept.mkdir(exist_ok=True)
                write_record(path, found)
        notes += found["notes"]
        for name, rows in found["tables"].items():
            tables.setdefault(name, []).extend(rows)
    return tables, notes
