"""Samples from the workflow's stored points and searches."""

from dataclasses import replace
from typing import Any

import numpy as np

from dimflow.accelerator import job_device_name
from dimflow.search.sample import Sample, varying_rows
from dimflow.store import Record, load_neighborhoods, load_points, read_record, row_facts_of, times_of


def sample_of_points(settings: dict[str, Any], threads: int) -> Sample:
    """Every distinct row of the points that a job's settings name."""
    points = load_points(settings["points"], settings.get("columns"), settings["metric"])
    precomputed = settings["metric"] == "precomputed"
    return _described(
        points, varying_rows(points, precomputed), settings, read_record(settings["points"]), threads
    )


def sample_of_search(search: Record, threads: int) -> Sample:
    """The very rows that a search used, with its neighbours and what is known about each row."""
    near, record = load_neighborhoods(search), read_record(search["points"])
    sample = _described(near.points, near.rows, search, record, threads)
    channels = record.get("channels", [])
    facts = {
        "channels": channels if search["columns"] is None else [channels[at] for at in search["columns"]],
        "rate": record.get("rate"),
        "row_facts": row_facts_of(record),
    }
    return replace(
        sample, searched=near, facts=facts | {key: search[key] for key in ("stride", "duplicates")}
    )


def _described(
    points: np.ndarray, rows: np.ndarray, settings: dict[str, Any], record: Record, threads: int
) -> Sample:
    return Sample(
        points,
        rows,
        times_of(record),
        order="trials" if record.get("trials") else "series" if settings["series"] else "independent",
        window=settings.get("theiler_window", 0),
        queries=settings.get("queries"),
        precomputed=settings["metric"] == "precomputed",
        seed=tuple(settings.get("seed", [0])),
        threads=threads,
        device=job_device_name(),
    )
