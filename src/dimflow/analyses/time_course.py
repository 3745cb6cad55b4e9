"""Dimension against time from the event, across trials."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from dimflow.analyses.intervals import half_widths
from dimflow.analyses.measure import cells, measure, refuse_endless
from dimflow.analyses.shown import Figured
from dimflow.core.arrays import GAP, IntArray
from dimflow.core.errors import InputError, located
from dimflow.inputs import Sampling, as_sample
from dimflow.sampling.sample import Sample
from dimflow.sampling.temporal import thin

WINDOWS = 8


def _of_whole_trials(sample: Sample) -> IntArray:
    """The rows of the sample's trials, but for one that was cut short to reach a cohort's n."""
    trial = sample.segments
    rows = thin(np.setdiff1d(np.arange(len(trial)), sample.gone), sample.times, sample.stride or 1)
    rows = rows[np.isin(trial[rows], trial[sample.rows])]
    last, last_used = (pd.Series(own).groupby(trial[own]).max() for own in (rows, sample.rows))
    lacking = last - last_used
    return rows[trial[rows] != lacking.idxmax()] if lacking.any() and len(lacking) > 2 else rows


def time_course(
    X: Any,
    estimator: str = "mle",
    k: int = 20,
    *,
    length: float | None = None,
    step: float | None = None,
    trials: bool = True,
    **sampling: Unpack[Sampling],
) -> pd.DataFrame:
    """The estimate in windows of time from the event, each over all trials. No point has neighbours in its own trial.

    X is MNE's Epochs, or trials x time x units. `length` and `step` are seconds if the data has a rate, else rows; by
    default an eighth of the trial, and half of that. Trials of unequal length are followed to the end of the shortest.
    """
    sample, wanted = as_sample(X, trials, **sampling), cells(estimator, k)
    if sample.order != "trials":
        raise InputError("a time course needs trials. Set 'epochs' or 'trial_length', or leave it out.")
    rate, stride, trial = sample.facts.get("rate") or 1, sample.stride or 1, sample.segments
    rows = _of_whole_trials(sample)
    shortest, within = int(np.bincount(trial)[trial[rows]].min()), sample.times[rows] % GAP
    size = shortest / WINDOWS if length is None else length * rate
    size, hop = (
        stride * max(1, round(one / stride)) for one in (size, size / 2 if step is None else step * rate)
    )
    if size > shortest:
        raise InputError(f"the shortest trial lasts {shortest / rate:g}. Lower 'length'.")
    starts = range(0, shortest - size + 1, hop)
    spans = [rows[(within >= start) & (within < start + size)] for start in starts]
    windows = [replace(sample, rows=own, window=shortest).with_points(sample.points) for own in spans]
    refuse_endless(windows[0], 7 * len(windows))
    if (fewest := min(window.most_neighbors for window in windows)) < k:
        raise InputError(
            f"a window has only {fewest} points in other trials, too few for k = {k}. Raise 'length', or"
            " lower k."
        )
    found = []
    for start, window in zip(starts, windows, strict=True):
        with located("in one window"):
            [value], reach = measure(window, wanted), np.nan
        with suppress(InputError):
            [reach] = half_widths(window, wanted)[0]
        time = round(sample.facts.get("first_time", 0) + (start + (size - stride) / 2) / rate, 6)
        sizes = {"n": len(window.rows), "trials": len(np.unique(trial[window.rows]))}
        found.append(
            {"time": time, "id": value, "ci_low": max(value - reach, 0), "ci_high": value + reach} | sizes
        )
    return Figured.of(
        pd.DataFrame(found).assign(length=size / rate, unit="s" if sample.facts.get("rate") else "rows"),
        "time_course",
    )
