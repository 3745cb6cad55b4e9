"""Stored searches. They are rank-major, so that a job for a small k reads only the start of each file."""

from pathlib import Path
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from dimflow.core.arrays import FloatArray, IntArray, slabs, unit_rows
from dimflow.core.neighborhoods import Neighborhoods
from dimflow.core.parallel import map_threaded
from dimflow.core.points import times_of
from dimflow.io.store import load_array, read_record, save_array

# The reasons for which screening leaves rows out, and what one of each is called.
LEFT_OUT = {"isolated": "isolated point", "near_duplicates": "near-duplicate", "bursts": "burst"}
LABELS = ("item", "subject", "session", "condition")
ESTIMATE_COLUMNS = [
    *("dataset", "representation", *LABELS, "estimator", "k", "id"),
    *("n", "ambient_dim", "duplicates", "queries", "stride", "theiler_window", *LEFT_OUT),
]


class Search(TypedDict):
    """One entry of a dataset's index. It also has the item's labels, and the counts of estimates.tsv."""

    item: str
    # The search's own record, which its arrays lie beside; and the points that were searched, with theirs.
    record: str
    points: str
    points_record: str
    columns: list[int] | None
    metric: str
    series: bool
    seed: list[Any]
    n: int
    queries: int
    stride: int
    theiler_window: int


def save_neighborhoods(folder: Path, near: Neighborhoods, threads: int | None) -> None:
    index = np.min_scalar_type(len(near.points))
    # Float32 halves the size; it is kept for data whose own precision is no better.
    types = {"distances": near.points.dtype, "indices": index}
    map_threaded(
        lambda name: save_array(folder / f"{name}.npy", _transposed(getattr(near, name), types[name])),
        types,
        threads,
    )
    save_array(folder / "used.npy", np.isin(np.arange(len(near.points)), near.rows))
    save_array(folder / "queries.npy", near.queries.astype(index))


def _transposed(matrix: NDArray[Any], dtype: np.dtype) -> NDArray[Any]:
    """In pieces that fit the cache, which is several times quicker."""
    result = np.empty(matrix.shape[::-1], dtype)
    for slab in slabs(len(matrix), 32 * matrix.shape[1]):
        result[:, slab] = matrix[slab].T
    return result


def load_points(path: str | Path, columns: list[int] | None) -> FloatArray:
    return load_array(path) if columns is None else np.ascontiguousarray(load_array(path)[:, columns])


def load_neighborhoods(search: Search, device: str, with_points: bool = True) -> Neighborhoods:
    """Without points, they have no columns and no times."""
    used, queries, distances, indices = (
        load_array(Path(search["record"]).with_name(f"{name}.npy"))
        for name in ("used", "queries", "distances", "indices")
    )
    points: FloatArray = np.empty((len(used), 0))
    times: IntArray = np.arange(0)
    if with_points:
        points = load_points(search["points"], search["columns"])
        points = unit_rows(points) if search["metric"] == "cosine" else points
        times = times_of(read_record(search["points_record"]).get("segments") or [[0, len(points)]])
    window, precomputed = search["theiler_window"], search["metric"] == "precomputed"
    return Neighborhoods(
        points, np.flatnonzero(used), queries, distances.T, indices.T, times, window, precomputed, device
    )
