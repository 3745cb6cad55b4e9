"""What every kind of input becomes: a matrix of points, and what is known about it."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple, TypedDict

import numpy as np

from dimflow.core.arrays import GAP, FloatArray, IntArray
from dimflow.core.errors import InputError


class Facts(TypedDict, total=False):
    # The start, in samples, and the length of each trial or unbroken stretch. Without it, all rows are one.
    segments: list[list[int]]
    trials: bool
    # Rows a second, and when each segment starts, in seconds.
    rate: float | None
    onsets: list[float] | None
    # Of rows that are windows of a signal: the samples that each covers.
    window_span: int
    # The start and stop of each run of rows, where the reader has looked for bursts itself.
    bursts: list[list[int]]
    channels: list[str]
    # Each with its reason; the unusable are those that the montage has, but not in working order.
    dropped_channels: dict[str, str]
    unusable_channels: list[str]
    # Whether a cohort's channels of one name are the same only within a subject, or never.
    intracranial: bool
    anonymous_channels: bool
    # The settings that matched nothing in this item, which is an error if they match in none.
    unmatched: list[str]
    # Labels and covariates: for every row, or as the times at which each changes and its new values.
    row_facts: dict[str, list[Any]]
    steps: dict[str, list[list[Any]]]
    row_names: list[str]
    # For the user: which axis was taken for the samples, what was left out, and anything else of note.
    taken: str
    excluded_seconds: dict[str, float]
    rejected_seconds: float
    rejected_share: float
    occipital_alpha: float | None
    # What could fake a difference between items, under the names of stats/nuisances.py.
    nuisances: dict[str, float]
    # Of epochs: when each starts, in seconds from its event.
    first_time: float
    # Each channel's place, in metres, where the file gives it.
    positions: dict[str, list[float]]
    breaks: int
    strays: list[str]
    notes: list[str]
    # What was done, for the kind's own sentence in the methods.
    account: dict[str, Any]
    network: dict[str, Any]


class Points(NamedTuple):
    values: FloatArray
    facts: Facts
    # The same rows as they would be without their bursts, where a filter has spread those.
    screened: FloatArray | None = None


class Population(NamedTuple):
    # Each is time x units. A continuous recording is one piece.
    pieces: list[FloatArray]
    units: list[str]
    trials: bool
    rate: float | None = None
    row_facts: dict[str, list[Any]] = {}  # noqa: RUF012
    onsets: list[float] | None = None
    dropped_units: dict[str, str] = {}  # noqa: RUF012
    notes: tuple[str, ...] = ()


def segments_of(lengths: Iterable[int]) -> list[list[int]]:
    return [[number * GAP, length] for number, length in enumerate(lengths)]


def times_of(segments: list[list[int]]) -> IntArray:
    """Each row's time in samples."""
    starts, lengths = np.array(segments).T
    return np.arange(lengths.sum()) + np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)


def row_facts_of(facts: Facts) -> dict[str, Any]:
    """Each label or covariate, for every row."""
    return facts.get("row_facts", {}) | {
        name: np.array(values)[
            np.maximum(np.searchsorted(times, times_of(facts["segments"]), "right") - 1, 0)
        ]
        for name, (times, values) in facts.get("steps", {}).items()
    }


def steps_of(values: dict[str, Any], times: IntArray) -> dict[str, list[list[Any]]]:
    """Each row fact, kept only where it changes."""
    changes = {name: np.flatnonzero(np.append(True, own[1:] != own[:-1])) for name, own in values.items()}
    return {name: [times[at].tolist(), values[name][at].tolist()] for name, at in changes.items()}


def identities(facts: Facts, by: str | None, count: int) -> np.ndarray:
    """What each row stands for, as text: its value in a column, or else its place in the file that it came from.

    Rows that are files are known by their names, without folder or ending, in place of a column that they lack.
    """
    known = {name.lower(): values for name, values in row_facts_of(facts).items()}
    if not by:
        return np.asarray(known.get("row", np.arange(count))).astype(str)
    if by.lower() not in known and not facts.get("row_names"):
        raise InputError(f"it has no column '{by}', but: {', '.join(known) or 'none'}. Correct 'by'.")
    names = known[by.lower()] if by.lower() in known else facts["row_names"]
    return np.array(
        [
            re.sub(r"(?i)^.*[/\\]|\.(0|png|jpe?g|tiff?|bmp|gif|webp|wav|flac|ogg|mp3)$", "", str(name))
            for name in names
        ]
    )
