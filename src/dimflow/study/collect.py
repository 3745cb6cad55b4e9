"""Join what the jobs made, after checking that the present settings made all of it."""

import csv
import platform
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from dimflow import __version__
from dimflow.core.errors import SpoiltError, listed
from dimflow.io.searches import LABELS
from dimflow.io.store import read_record

Row = dict[str, Any]
INPUT_COLUMNS = ["dataset", "item", "file", "status", "reason"]
LEFT_OUT_COLUMNS = [
    "dataset",
    "representation",
    "item",
    "reason",
    "first_row",
    "last_row",
    "from_seconds",
    "to_seconds",
    "name",
]
ITEM_COLUMNS = [
    "dataset",
    *LABELS,
    "rows",
    "ambient_dim",
    "dropped_channels",
    "excluded",
    "rejected_share",
    "occipital_alpha",
    *(
        "rank",
        "recorded_rank",
        "reference",
        "common_size",
        "mains",
        "mains_hz",
        "mains_size",
        "noise_floor",
        "noise_share",
    ),
    *("bursts", "channels_lost", "rate", "units", "lag"),
]


class Made(NamedTuple):
    stage: str
    wildcards: dict[str, str]
    record: Row


def verified(jobs: list[tuple[str, dict[str, str], str, str]]) -> list[Made]:
    """From each job's stage, wildcards, output and fingerprint."""
    made = [
        Made(stage, wildcards, _cell(path) if stage == "estimate" else read_record(path))
        for stage, wildcards, path, _ in jobs
    ]
    sizes = {
        tuple(one.wildcards.values()): len(one.record["searches"]) for one in made if one.stage == "index"
    }
    stale = [
        path
        for (stage, wildcards, record), (_, _, path, fingerprint) in zip(made, jobs, strict=True)
        if record.get("settings_hash") != fingerprint
        or (stage == "estimate" and len(record["rows"]) != sizes[tuple(wildcards.values())[:2]])
    ]
    if stale:
        raise SpoiltError(
            f"damaged, or made with other settings than Snakemake knows of: {listed(stale, 3)}. Run the whole"
            " study again to rebuild them.",
            stale,
        )
    return made


def _cell(path: str) -> Row:
    with Path(path).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    if not rows or not rows[-1].get("settings_hash"):
        return {}
    typed = [row | {"id": float(row["id"])} for row in rows]
    return {"rows": typed, "seconds": float(rows[-1]["seconds"]), "settings_hash": rows[-1]["settings_hash"]}


def item_rows(made: list[Made]) -> Iterator[Row]:
    labels = {
        (where["dataset"], one["item"]): one
        for _, where, record in made
        for one in record.get("searches", ())
    }
    for _, where, record in (one for one in made if one.stage == "preprocess"):
        dropped = (f"{channel} ({why})" for channel, why in record.get("dropped_channels", {}).items())
        excluded = (
            f"{length:.3g} s {why}" for why, length in record.get("excluded_seconds", {}).items() if length
        )
        yield (
            dict.fromkeys(ITEM_COLUMNS)
            | {key: labels[where["dataset"], where["item"]][key] for key in LABELS}
            | where
            | record.get("nuisances", {})
            | {key: record.get(key) for key in ("rows", "ambient_dim", "rejected_share", "occipital_alpha")}
            | {"dropped_channels": "; ".join(dropped), "excluded": "; ".join(excluded)}
        )


def input_rows(planned: list[list[str]], made: list[Made]) -> Iterator[Row]:
    strays = [
        [where["dataset"], "", file, "set aside", "not an image"]
        for _, where, record in made
        for file in record.get("strays", ())
    ]
    return (dict(zip(INPUT_COLUMNS, row, strict=True)) for row in planned + strays)


def joined_rows(name: str, made: list[Made]) -> tuple[list[Row], list[str]]:
    """One table of an analysis, over all datasets, and its columns."""
    rows = [row for one in made for row in one.record.get("tables", {}).get(name, ())]
    columns = list(dict.fromkeys(key for row in rows for key in row)) or ["dataset"]
    return [
        dict.fromkeys(columns) | row | ({"k": int(row["k"])} if row.get("k") else {}) for row in rows
    ], columns


def provenance(study: Row, made: list[Made]) -> Row:
    versions = {"dimflow": {__version__}, "python": {platform.python_version()}}
    versions |= {name: {version(name)} for name in ("snakemake", "pandas", "statsmodels", "seaborn")}
    timings: dict[str, Row] = defaultdict(lambda: {"jobs": 0, "seconds": 0})
    ran: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    noted, checksums, embeddings, networks = defaultdict(list), dict[str, str](), {}, []
    for stage, where, record in made:
        for library, number in record.get("versions", {}).items():
            versions.setdefault(library, set()).add(number)
        timings[stage] = {
            "jobs": timings[stage]["jobs"] + 1,
            "seconds": round(timings[stage]["seconds"] + record["seconds"], 3),
        }
        checksums |= record.get("checksums", {})
        if "account" in record and record["account"] not in ran[where["dataset"]][stage]:
            ran[where["dataset"]][stage].append(record["account"])
        if "network" in record:
            networks.append({"dataset": where["dataset"], **record["network"]})
        if stage == "embed":
            entry = {key: where[key] for key in ("dataset", "representation")} | record["model"]
            embeddings[repr(entry)] = entry
        through = f" through {model}" if (model := where.get("representation", "raw")) != "raw" else ""
        for note in record.get("notes", []):
            noted[where.get("dataset", stage) + through, note].append(where.get("item", "all"))
    # The items of a dataset that share a note share a line.
    notes = [
        f"{name}{'' if 'all' in own else ', ' + listed(own, 5)}: {note}"
        for (name, note), own in noted.items()
    ]
    return {key: study[key] for key in ("config", "datasets", "series", "tables", "figures")} | {
        "versions": {library: ", ".join(sorted(numbers)) for library, numbers in versions.items()},
        "embeddings": list(embeddings.values()),
        "networks": networks,
        "sha256": checksums,
        "timings": timings,
        "notes": study["notes"] + notes,
        "ran": ran,
    }
