"""Estimates and neighbours, from Python."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from dimflow.analyses.intervals import half_widths
from dimflow.analyses.measure import cells, measure, several
from dimflow.core.arrays import FloatArray, IntArray, unit_rows
from dimflow.core.errors import count, require_metric
from dimflow.estimators import run
from dimflow.estimators.catalog import (
    DEFAULT_ESTIMATORS,
    DEFAULT_K,
    ESTIMATORS,
    ON_ALL_POINTS,
    require_queried,
)
from dimflow.inputs import Sampling, as_sample, unpack, warn
from dimflow.sampling.sample import Sample
from dimflow.sampling.screening.notes import counts
from dimflow.search.distinct import first_occurrences
from dimflow.search.exact import nearest
from dimflow.search.within import reach_for

if TYPE_CHECKING:
    import pandas as pd


def neighbors(
    X: Any, k: int, *, metric: str = "euclidean", threads: int | None = None, device: Any = "auto"
) -> tuple[FloatArray, IntArray]:
    """Exact distances to, and indices of, each row's k nearest other rows: both n x k, nearest first.

    A repeated row is its twin's neighbour, at distance 0. With `metric="cosine"`, rows are normalised first.
    """
    require_metric(metric)
    points, facts, _ = unpack(X)
    warn(facts.get("notes", ()))
    distances, indices = nearest(
        unit_rows(points) if metric == "cosine" else points, count("k", k), threads=threads, device=device
    )
    return distances, indices.astype(np.int64, copy=False)


def reach_of(estimators: Iterable[str], ks: Iterable[int] | None, interval: bool) -> int:
    """How many neighbours one search must find. An interval's halves take theirs from it."""
    largest = max(size or 2 for _, size in cells(estimators, ks or DEFAULT_K))
    return reach_for(largest, 0.5) if interval else largest


def estimate_rows(
    sample: Sample, estimators: str | Iterable[str], k: int | Iterable[int] | None, interval: bool
) -> list[dict[str, Any]]:
    fitting = [
        size for size in DEFAULT_K if size <= sample.most_neighbors // (2 if interval else 1) - interval
    ]
    wanted, n = cells(estimators, (fitting or DEFAULT_K[:1]) if k is None else k), len(sample.rows)
    require_queried(list(dict.fromkeys(name for name, _ in wanted)), sample.queries)
    facts = {"n": n, "duplicates": sample.duplicates}
    if sample.stride:
        facts |= {"stride": sample.stride, "theiler_window": sample.window}
    values = measure(sample := sample.with_search(max(size or 2 for _, size in wanted)), wanted)
    reaches = half_widths(sample, wanted)[0] if interval else None
    queried, left_out = len(sample.neighbors(1).queries), counts(sample)
    return [
        {"estimator": name, "k": size, "id": float(value)}
        | ({} if reaches is None else {"ci_low": max(value - reaches[at], 0), "ci_high": value + reaches[at]})
        | facts
        | ({"queries": n if name in ON_ALL_POINTS else queried} if sample.queries else {})
        | (left_out if any(left_out.values()) else {})
        for at, ((name, size), value) in enumerate(zip(wanted, values, strict=True))
    ]


def estimate(
    X: Any,
    estimators: str | Iterable[str] = DEFAULT_ESTIMATORS,
    k: int | Iterable[int] | None = None,
    *,
    interval: bool = False,
    trials: bool = False,
    **sampling: Unpack[Sampling],
) -> "pd.DataFrame":
    """The intrinsic dimension of the rows of X: one table row for each estimator and k, from one search.

    `k` defaults to those of 10, 20, ... 100 that the data allows. Repeated rows count once; `n` is the number of
    points used and `duplicates` the number of repeats. Where a few points would decide the estimate, they are left
    out with a warning, counted in `isolated`, `near_duplicates` and `bursts`, and listed in `attrs["left_out"]`.
    `interval` adds 95% limits for sampling error. `temporal="auto"` takes the rows as consecutive times,
    and adds the `theiler_window` and `stride` that it chose. `trials` takes trials x time x units.
    """
    import pandas as pd

    names, ks = several("estimators", estimators), None if k is None else several("k", k)
    sample = as_sample(X, trials, reach_of(names, ks, interval), **sampling)
    table = pd.DataFrame(estimate_rows(sample, names, ks, interval))
    table = table.astype({"k": "Int64"}) if table["k"].isna().any() else table
    if len(sample.gone):
        table.attrs["left_out"] = {
            reason: rows.tolist() for reason, rows in sample.left_out.items() if len(rows)
        }
    return table


def local_estimates(
    X: Any, estimator: str = "mle", k: int = 20, *, threads: int | None = None, device: Any = "auto"
) -> FloatArray:
    """The estimate at each row of X. Repeated rows share one value, and no row is left out."""
    [(name, _)] = cells(estimator, k)
    sample = as_sample(X, temporal="none", screen=False, threads=threads, device=device)
    [local] = run.local_dimensions(ESTIMATORS[name].module, sample.neighbors(k), [k], threads)
    run.require_finite(name, k, local, local)
    return local[np.searchsorted(sample.rows, first_occurrences(sample.points))]
