"""Delay embedding (Takens 1981): a few channels at several times stand in for the unseen state."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from dimflow.core.arrays import (
    FloatArray,
    IntArray,
    as_points,
    require_within_limit,
    rows_of_spans,
    spans_of_rows,
)
from dimflow.core.errors import InputError, count
from dimflow.core.points import Points, times_of

BINS, MOST_CHANNELS, MOST_ROWS, LONGEST_LAG = 16, 4, 100_000, 1000


class Delayed(NamedTuple):
    points: FloatArray
    lag: int


def chosen_lag(points: FloatArray, times: IntArray, longest: int) -> int:
    """The first minimum of the mutual information (Fraser and Swinney 1986), or where it has all but vanished."""
    own, times = points[:MOST_ROWS, :: -(-points.shape[1] // MOST_CHANNELS)], times[:MOST_ROWS]
    bins = own.argsort(axis=0, kind="stable").argsort(axis=0) * BINS // len(own)
    shared = []
    for lag in range(1, longest + 1):
        pairs = (BINS * bins[lag:] + bins[:-lag])[times[lag:] - times[:-lag] == lag]
        shares = np.concatenate([np.bincount(column) / len(pairs) for column in pairs.T])
        shared.append(
            np.log(BINS**2) + np.sum(shares[shares > 0] * np.log(shares[shares > 0])) / pairs.shape[1]
        )
        # What counting gives by chance is about half of BINS^2 / n.
        if shared[-1] < 0.02 + BINS**2 / len(pairs):
            return lag
        if lag - (best := int(np.argmin(shared)) + 1) > 2:
            return best
    return longest


def with_delays(found: Points, delay: Mapping[str, Any] | None) -> Points:
    """Each row joined with those that follow it within its stretch. The last rows of a stretch have none."""
    if delay is None:
        return found
    facts, copies = found.facts.copy(), delay["dimensions"]
    segments = facts.get("segments") or [[0, len(found.values)]]
    times, longest = times_of(segments), max(length for _, length in segments)
    lag = delay["lag"] or chosen_lag(found.values, times, max(1, min(LONGEST_LAG, longest // (2 * copies))))
    if (span := (copies - 1) * lag) >= min(length for _, length in segments):
        raise InputError(
            f"{copies} values, {lag} samples apart, outlast a stretch of the signal. Lower one in 'delay'."
        )
    require_within_limit(found.values.size * float(copies), "the delay embedding", "Lower 'dimensions'.")
    rows = np.flatnonzero(times[span:] - times[:-span] == span)[:, None] + lag * np.arange(copies)
    facts["segments"] = [[start, length - span] for start, length in segments]
    facts["row_facts"] = {
        name: [own[at] for at in rows[:, 0]] for name, own in facts.get("row_facts", {}).items()
    }
    for key in "channels", "unusable_channels":
        facts[key] = [f"{name}+{step}" for step in range(copies) for name in facts.get(key, ())]  # type: ignore[attr-defined]
    if facts.get("bursts"):
        facts["bursts"] = spans_of_rows(
            np.flatnonzero(np.isin(rows, rows_of_spans(facts["bursts"])).any(axis=1))
        )
    facts["nuisances"] = facts.get("nuisances", {}) | {"lag": lag}
    facts["taken"] = f"{facts.get('taken')}, each as {copies} values {lag} samples apart"
    screened = None if found.screened is None else found.screened[rows].reshape(len(rows), -1)
    return Points(found.values[rows].reshape(len(rows), -1), facts, screened)


def delay_embedding(X: Any, dimensions: int = 5, lag: int | None = None) -> Delayed:
    """The `points` of a series, or of time x channels, as `dimensions` values that are `lag` samples apart.

    By default the lag is the first minimum of the mutual information. Estimate on them with `temporal="auto"`.
    """
    delay = {
        "dimensions": count("dimensions", dimensions, 2),
        "lag": lag if lag is None else count("lag", lag),
    }
    found = with_delays(Points(as_points(np.reshape(X, (-1, 1)) if np.ndim(X) == 1 else X), {}), delay)
    return Delayed(found.values, int(found.facts["nuisances"]["lag"]))
