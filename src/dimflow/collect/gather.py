"""Join the estimates, after checking that the present settings made every one of them."""

import csv
import platform
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from dimflow import __version__
from dimflow.collect.accounts import (
    INPUT_COLUMNS,
    LEFT_OUT_COLUMNS,
    Made,
    input_rows,
    left_out_rows,
    notes_of,
    steps_taken,
)
from dimflow.download.catalog import SOURCES
from dimflow.errors import InputError
from dimflow.store import ESTIMATE_COLUMNS, Record, read_record, write_record
from dimflow.study.datasets import Recordings, Simulation, Synthetic
from dimflow.study.fingerprints import digest
from dimflow.study.jobs import Jobs
from dimflow.study.views import View
from dimflow.tables.write import write_table

ITEM_COLUMNS = [
    *("dataset", "item", "subject", "session", "condition", "rows", "ambient_dim"),
    *("dropped_channels", "excluded", "rejected_share", "occipital_alpha"),
]


def gather(jobs: Jobs, config: dict[str, Any], tables: list[str]) -> None:
    made = _verified(jobs)
    cells = [row for rule, _, record in made if rule == "estimate" for row in record["rows"]]
    write_table(jobs.results / "estimates.tsv", map(_typed, cells), ESTIMATE_COLUMNS)
    items = [
        _item_row(jobs.views[where["dataset"]], where["item"], record)
        for rule, where, record in made
        if rule == "preprocess"
    ]
    write_table(jobs.results / "items.tsv", items, ITEM_COLUMNS)
    write_table(jobs.results / "inputs.tsv", input_rows(jobs, made), INPUT_COLUMNS)
    write_table(jobs.results / "left_out.tsv", left_out_rows(made), LEFT_OUT_COLUMNS)
    write_record(jobs.results / "provenance.json", _provenance(jobs, config, made) | {"tables": tables})


def _verified(jobs: Jobs) -> Made:
    made, stale = [], []
    for rule, where in jobs.stored_jobs():
        path = Path(jobs.path(rule, **where))
        record = (
            _read_cell(path, len(jobs.views[where["dataset"]].items))
            if rule == "estimate"
            else read_record(path)
        )
        if record["settings_hash"] != digest(jobs.task(rule, **where).settings):
            stale.append(path)
        made.append((rule, where, record))
    for path in stale:
        path.unlink()
    if stale:
        raise InputError(
            f"{len(stale)} files, such as {stale[0]}, are damaged or were made with other settings, which"
            " Snakemake cannot see once .snakemake/ is deleted. They have been removed: run again to rebuild"
            " them."
        )
    return made


def _read_cell(path: Path, items: int) -> Record:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    if len(rows) != items or not rows[-1].get("settings_hash"):
        return {"settings_hash": None}
    return {"rows": rows, "seconds": float(rows[-1]["seconds"]), "settings_hash": rows[-1]["settings_hash"]}


def _typed(row: dict[str, str]) -> dict[str, Any]:
    return row | {"id": float(row["id"])}


def _item_row(view: View, name: str, record: Record) -> dict[str, Any]:
    item = view.items[name]
    return {
        "dataset": view.name,
        "item": name,
        "subject": item.subject,
        "session": item.session,
        "condition": item.condition,
        **{key: record.get(key) for key in ("rows", "ambient_dim", "rejected_share", "occipital_alpha")},
        "dropped_channels": "; ".join(
            f"{channel} ({why})" for channel, why in record.get("dropped_channels", {}).items()
        ),
        "excluded": "; ".join(
            f"{length:.3g} s {why}" for why, length in record.get("excluded_seconds", {}).items() if length
        ),
    }


def _true_dimensions(view: View) -> dict[str, int]:
    """By condition, for simulated data."""
    dataset = view.dataset
    if isinstance(dataset, Recordings) and dataset.simulated:
        return (dataset.simulation or Simulation()).dimensions
    return {"": dataset.dimension} if isinstance(dataset, Synthetic) and dataset.dimension else {}


def _provenance(jobs: Jobs, config: dict[str, Any], made: Made) -> Record:
    versions = {"dimflow": __version__, "python": platform.python_version()}
    versions |= {name: version(name) for name in ("snakemake", "pandas", "statsmodels", "seaborn")}
    used: dict[str, set[str]] = defaultdict(set)
    timings: dict[str, dict[str, float]] = defaultdict(lambda: {"jobs": 0, "seconds": 0})
    checksums: dict[str, str] = {}
    embeddings, networks = [], []
    for rule, where, record in made:
        for library, number in record.get("versions", {}).items():
            used[library].add(number)
        timings[rule]["jobs"] += 1
        timings[rule]["seconds"] = round(timings[rule]["seconds"] + record["seconds"], 3)
        checksums |= record.get("checksums", {})
        if "network" in record:
            networks.append({"dataset": where["dataset"], **record["network"]})
        if rule == "embed":
            model = {key: record["settings"][key] for key in ("source", "image_size")}
            embeddings.append(
                where
                | model
                | {
                    key: record[key]
                    for key in ("commit", "architecture", "device", "granted_gpus", "float16", "embedding")
                }
            )
    datasets = {
        view.name: {
            **{key: getattr(view, key) for key in ("origin", "owner", "temporal", "band", "conditions")},
            "kind": view.dataset.kind,
            "simulated": view.dataset.simulated,
            "true_dimensions": _true_dimensions(view),
            "credit": SOURCES[str(view.dataset.source)].credit if view.downloaded else "",
        }
        for view in jobs.views.values()
    }
    return {
        "config": config,
        "datasets": datasets,
        "versions": versions | {library: ", ".join(sorted(numbers)) for library, numbers in used.items()},
        "embeddings": embeddings,
        "networks": networks,
        "sha256": checksums,
        "timings": timings,
        "notes": notes_of(jobs, made),
        "ran": steps_taken(made),
    }
