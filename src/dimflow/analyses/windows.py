"""Dimension over time, against the task and against behaviour."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from dimflow.analyses.covariates import surrogate_p
from dimflow.analyses.measure import cells, measure, refuse_endless
from dimflow.analyses.shown import shown
from dimflow.core.errors import InputError, located
from dimflow.inputs import Sampling, as_sample
from dimflow.sampling.sample import Sample

# A window counts as rest, or as task, if this much of it is.
PURE = 0.8
TEST_COLUMNS = ["test", "effect", "p", "windows", "rate_change"]


@shown("windows")
class OverTime(NamedTuple):
    # 'task minus rest' has a difference of means for its effect, and 'score' Spearman's correlation.
    # `rate_change` is the log ratio of the firing rates in task and rest, or at high and low scores.
    summary: pd.DataFrame
    series: pd.DataFrame


def window_dimensions(
    X: Any,
    length: float,
    step: float | None = None,
    estimator: str = "mle",
    k: int = 20,
    *,
    state: Any = None,
    rest: str | Sequence[Any] = ("rest",),
    score: Any = None,
    trials: bool = False,
    **sampling: Unpack[Sampling],
) -> OverTime:
    """The estimate in sliding windows of equal n. `length` and `step` are seconds if the data has a rate, else rows.

    `state` and `score` give a value for each row, or name a column. States not listed in `rest` are task.
    Both are tested against circular shifts of the windows, which keep the autocorrelation.
    """
    sample, wanted = as_sample(X, trials, **{"temporal": "auto", **sampling}), cells(estimator, k)  # type: ignore[arg-type]
    rate = sample.facts.get("rate") or 1
    size, hop = round(length * rate), round((length / 2 if step is None else step) * rate)
    # Windows slide over what is used: not over bursts, nor past where the cohort's length cut this recording.
    end = min(len(sample.points), sample.rows[-1] + (sample.stride or 1))
    timeline = np.setdiff1d(np.arange(end), sample.gone)
    if not (hop >= 1 and 1 <= size <= len(timeline) // 2):
        raise InputError(
            f"the data lasts {len(timeline) / rate:g}. Give a positive step, and a length under half of that."
        )
    starts = np.arange(0, len(timeline) - size + 1, hop)
    firsts = np.searchsorted(sample.rows, timeline[starts])
    lasts = np.searchsorted(sample.rows, timeline[starts + size - 1], "right")
    if (n := int((lasts - firsts).min())) <= k:
        raise InputError(
            f"a window keeps only {n} distinct points after thinning, too few for k = {k}. Raise 'length'."
        )
    sample = sample.for_subsets() if sample.searched else sample
    windows = [replace(sample, rows=sample.rows[first : first + n], searched=None) for first in firsts]
    refuse_endless(windows[0], len(windows))
    with located("in one window"):
        ids = np.array([measure(window, wanted)[0] for window in windows])
    series = pd.DataFrame(
        {
            "time": sample.seconds[timeline[starts + size // 2]] + size % 2 / 2 / rate,
            "id": ids,
            "n": n,
            "unit": "s" if sample.facts.get("rate") else "rows",
        }
    )

    def window_means(values: np.ndarray) -> np.ndarray:
        return np.array([values[timeline[start : start + size]].mean() for start in starts])

    # For counts: the logarithm of each window's firing rate, which alone can move an estimate.
    counts = not sample.precomputed and sample.points.min() >= 0
    rates = np.log(window_means(sample.points.mean(axis=1))) if counts else np.full(len(ids), np.nan)
    tests = []
    if state is not None:
        states, resting = _values(sample, state).astype(str), np.atleast_1d(rest).astype(str)
        series["task_share"] = share = window_means(~np.isin(np.char.lower(states), np.char.lower(resting)))
        in_task, at_rest = share >= PURE, share <= 1 - PURE
        if not (in_task.any() and at_rest.any()):
            raise InputError(
                f"no window is {PURE:.0%} rest, or none is task, with rest = {', '.join(resting)} among the"
                f" states {', '.join(np.unique(states)[:12])}. Correct 'rest', or lower 'length'."
            )
        weights = in_task / in_task.sum() - at_rest / at_rest.sum()
        change = weights @ rates
        tests.append(("task minus rest", *_test(weights, ids), int(in_task.sum() + at_rest.sum()), change))
    if score is not None:
        scores = pd.to_numeric(pd.Series(_values(sample, score)), errors="coerce").to_numpy(float)
        if not np.isfinite(scores).all() or np.ptp(means := window_means(scores)) == 0:
            raise InputError(
                "the score must be a number at every time, and must vary. Fill its gaps, or choose another."
            )
        series["score"] = means
        high = means > np.median(means) if means.max() > np.median(means) else means == means.max()
        change = rates[high].mean() - rates[~high].mean()
        tests.append(("score", *_test(_unit_ranks(means), _unit_ranks(ids)), len(ids), change))
    return OverTime(pd.DataFrame(tests, columns=TEST_COLUMNS), series)


def _values(sample: Sample, given: Any) -> np.ndarray:
    values = sample.row_fact(given) if isinstance(given, str) else np.asarray(given).ravel()
    if len(values) != len(sample.points):
        raise InputError(
            f"there are {len(values)} states or scores for {len(sample.points)} rows. Give one for each."
        )
    return values


def _unit_ranks(values: np.ndarray) -> np.ndarray:
    ranks = rankdata(values) - (len(values) + 1) / 2
    return ranks / np.linalg.norm(ranks)


def _test(weights: np.ndarray, values: np.ndarray) -> tuple[float, float]:
    return weights @ values, surrogate_p(lambda shifted: abs(weights @ shifted), values, in_time=True)
