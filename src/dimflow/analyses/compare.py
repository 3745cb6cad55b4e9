"""How alike two representations of the same stimuli are."""

from typing import Any

import numpy as np
import pandas as pd

from dimflow.core.arrays import FloatArray, IntArray, runs, unit_rows
from dimflow.core.errors import InputError, count, listed, require_metric
from dimflow.core.parallel import map_threaded
from dimflow.inputs import unpack, warn
from dimflow.search.exact import nearest

# Of the distances that one thread holds at a time.
BLOCK = 2**20


def _centred(points: FloatArray) -> FloatArray:
    centred = points - points.mean(axis=0, dtype=np.float64)
    if not centred.any():
        raise InputError("one of the two is the same in every row. Check that the right data was loaded.")
    return centred / np.abs(centred).max()


def _imbalance(partners: IntArray, space: FloatArray, threads: int | None) -> float:
    """2 / n times the mean rank of each point's partner in the space, by counting. Ties share their ranks."""
    n, halves = len(space), np.einsum("ij,ij->i", space, space) / 2
    left, right = np.column_stack([-space, np.ones(n)]), np.column_stack([space, halves]).T.copy()

    def ranks(block: slice) -> float:
        # Half of each squared distance, less a constant of its row.
        apart, rows = left[block] @ right, np.arange(block.stop - block.start)
        own, slack = apart[rows, partners[block]], 1e-13 * (halves[block] + halves[partners[block]])
        apart[rows, rows + block.start] = np.inf
        return (
            np.count_nonzero(apart < (own - slack)[:, None])
            + np.count_nonzero(apart <= (own + slack)[:, None])
            + len(rows)
        ) / 2

    return 2 * sum(map_threaded(ranks, runs(n, max(64, BLOCK // n)), threads)) / n**2


def _cka(a: FloatArray, b: FloatArray) -> float:
    if max(a.shape[1], b.shape[1]) <= len(a):
        across, first, second = (np.sum((x.T @ y) ** 2) for x, y in ((a, b), (a, a), (b, b)))
    else:
        grams = ((a[block] @ a.T, b[block] @ b.T) for block in runs(len(a), 256))
        across, first, second = np.sum(
            [(np.vdot(x, y), np.vdot(x, x), np.vdot(y, y)) for x, y in grams], axis=0
        )
    return float(across / np.sqrt(first * second))


def measures(a: FloatArray, b: FloatArray, k: int, threads: int | None = None) -> dict[str, float]:
    (a_own, a_near), (b_own, b_near) = (
        (_centred(own), nearest(own, k, threads=threads)[1]) for own in (a, b)
    )
    together = np.sort(np.hstack([a_near, b_near]), axis=1)
    return {
        "overlap": np.count_nonzero(together[:, 1:] == together[:, :-1]) / a_near.size,
        "imbalance_ab": _imbalance(a_near[:, 0], b_own, threads),
        "imbalance_ba": _imbalance(b_near[:, 0], a_own, threads),
        "cka": _cka(a_own, b_own),
    }


def label_overlap(points: FloatArray, labels: np.ndarray, k: int, threads: int | None = None) -> float:
    """The share of each point's neighbours that are of its class."""
    codes = pd.factorize(labels)[0]
    return float(np.mean(codes[nearest(points, k, threads=threads)[1]] == codes[:, None]))


def with_labels(
    points: FloatArray, labels: np.ndarray, k: int, threads: int | None = None
) -> dict[str, float]:
    """Classes have no ranks, and so no imbalance. CKA is that with their indicators, from the classes' sums."""
    codes, centred = pd.factorize(labels, use_na_sentinel=False)[0], _centred(points)
    if (sizes := np.bincount(codes).astype(float)).size < 2:
        raise InputError("every row has the same label. Choose other labels.")
    across = np.sum(pd.DataFrame(centred).groupby(codes).sum().to_numpy() ** 2)
    own = sizes @ sizes - 2 * np.sum(sizes**3) / len(codes) + (sizes @ sizes / len(codes)) ** 2
    small = centred.T @ centred if centred.shape[1] <= len(centred) else centred @ centred.T
    found = {
        "overlap": label_overlap(points, codes, k, threads),
        "imbalance_ab": np.nan,
        "imbalance_ba": np.nan,
    }
    return found | {"cka": across / np.sqrt(own * np.sum(small**2))}


def _paired(a: Any, b: Any) -> Any:
    """B, in the order of A where both are pandas objects."""
    if not all(isinstance(one, pd.DataFrame | pd.Series) for one in (a, b)) or a.index.equals(b.index):
        return b
    if len(odd := a.index.symmetric_difference(b.index)) or not (a.index.is_unique and b.index.is_unique):
        raise InputError(
            f"the rows do not pair: the indices repeat, or differ in {listed(odd, 5) or 'nothing else'}. Select"
            " the same rows of both."
        )
    return b.loc[a.index]


def compare(
    A: Any, B: Any, k: int = 30, *, metric: str = "euclidean", threads: int | None = None
) -> pd.DataFrame:
    """One row: the `overlap` of the k nearest neighbours, the information imbalance each way, and linear `cka`.

    `imbalance_ab` is near 0 where A's neighbours are near in B too, and 1 where they say nothing of B. B may also be
    a class label for each row. DataFrames are paired by index, and anything else by position.
    """
    require_metric(metric)

    def points(given: Any) -> FloatArray:
        values, facts, _ = unpack(np.reshape(np.asarray(given), (-1, 1)) if np.ndim(given) == 1 else given)
        warn(facts.get("notes", ()))
        return unit_rows(values) if metric == "cosine" else values

    B, first = _paired(A, B), points(A)
    is_labels = np.ndim(B) == 1 and np.asarray(B).dtype.kind != "f"
    second = np.asarray(B) if is_labels else points(B)
    if len(first) != len(second):
        raise InputError(
            f"the rows do not pair: A has {len(first):,} and B has {len(second):,}. Give the same stimuli in"
            " both."
        )
    if count("k", k) >= len(first):
        raise InputError(f"{len(first)} rows are too few for k = {k}. Lower k.")
    return pd.DataFrame([(with_labels if is_labels else measures)(first, second, k, threads)])
