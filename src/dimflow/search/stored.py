"""Samples from the workflow's stored points and searches."""

from dataclasses import replace
from typing import Any

import numpy as np

from dimflow.accelerator import job_device_name
from dimflow.arrays import IntArray, rows_of_spans
from dimflow.search.sample import Sample, varying_rows
from dimflow.store import Record, load_neighborhoods, load_points, read_record, row_facts_of, times_of


def array_of(record: Record, without_bursts: bool) -> str:
    """A recording with bursts is stored twice: as the paper has it, and filtered without them."""
    return "screened" if without_bursts and record.get("bursts") else "points"


def left_out_of(record: Record) -> dict[str, IntArray]:
    return {reason: rows_of_spans(spans) for reason, spans in record.get("left_out", {}).items()}


def sample_of_points(settings: dict[str, Any], threads: int, without_bursts: bool) -> Sample:
    """Every distinct row of the points that a job's settings name."""
    record = read_record(settings["points"])
    array = array_of(record, without_bursts)
    points = load_points(settings["points"], settings.get("columns"), settings["metric"], array)
    sample = _described(
        points, varying_rows(points, settings["metric"] == "precomputed"), settings, record, threads
    )
    return replace(sample, facts=sample.facts | {"array": array, "row_names": _row_names(record)})


def sample_of_search(search: Record, threads: int) -> Sample:
    """The very rows that a search used, with its neighbours and what is known about each row."""
    near, record = load_neighborhoods(search), read_record(search["points"])
    sample = _described(near.points, near.rows, search, record, threads)
    channels = record.get("channels", [])
    facts = {
        "channels": channels if search["columns"] is None else [channels[at] for at in search["columns"]],
        "row_facts": row_facts_of(record),
        **{key: search[key] for key in ("stride", "duplicates")},
    }
    left_out = left_out_of(read_record(search["record"]))
    return replace(sample, searched=near, facts=sample.facts | facts, left_out=left_out)


def _row_names(record: Record) -> list[str] | None:
    """An image's file, or else its place in the whole set."""
    if "row_facts_in" not in record:
        return None
    images = read_record(record["row_facts_in"])
    return images["paths"] or [f"image {row}" for row in images["row_facts"]["row"]]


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
        facts=facts_in_time(record),
    )


def facts_in_time(record: Record) -> dict[str, Any]:
    """Windows of sound have a rate, but do not follow one another at it."""
    keys = () if "window_span" in record else ("rate", "onsets", "bursts")
    return {key: record[key] for key in keys if key in record}
