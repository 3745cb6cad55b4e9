"""Intermediate files: .npy arrays beside a JSON record of what they are and how they were made."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimflow.accelerator import job_device_name
from dimflow.arrays import slabs, unit_rows
from dimflow.errors import InputError
from dimflow.neighborhoods import Neighborhoods
from dimflow.parallel import map_threaded

FORMAT = 1
# The reasons for which screening leaves rows out, and what one of each is called.
LEFT_OUT = {"isolated": "isolated point", "near_duplicates": "near-duplicate", "bursts": "burst"}
ESTIMATE_COLUMNS = [
    *("dataset", "representation", "item", "subject", "session", "condition", "estimator", "k", "id"),
    *("n", "ambient_dim", "duplicates", "queries", "stride", "theiler_window", *LEFT_OUT),
]
Record = dict[str, Any]


def write_record(path: Path, facts: Record) -> None:
    """Written last and renamed into place, so that a record always stands for finished work."""
    partial = path.with_suffix(".partial")
    text = json.dumps({"format": FORMAT, **facts}, indent=1, allow_nan=False, default=np.generic.item)
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)


def _damaged(path: Path, record_path: str | Path, error: Exception) -> InputError:
    """Removing the record makes the next run rebuild it, and all that follows."""
    Path(record_path).unlink(missing_ok=True)
    return InputError(f"{path} is missing or damaged ({error}). Run the whole study again to rebuild it.")


def read_record(path: str | Path) -> Record:
    try:
        record = json.loads(Path(path).read_bytes())
    except (ValueError, FileNotFoundError) as error:
        raise _damaged(Path(path), path, error) from None
    if record["format"] > FORMAT:
        raise InputError(
            f"{path} was written by a newer dimflow (format {record['format']}). Upgrade dimflow."
        )
    return record


def save_arrays(folder: Path, **arrays: NDArray[Any]) -> None:
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)


def load_array(record_path: str | Path, name: str) -> NDArray[Any]:
    """Memory-map an array that lies beside a record."""
    path = Path(record_path).with_name(f"{name}.npy")
    try:
        return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
    except (ValueError, EOFError, FileNotFoundError) as error:
        raise _damaged(path, record_path, error) from None


def load_points(record_path: str | Path, columns: list[int] | None, metric: str, array: str) -> NDArray[Any]:
    points = load_array(record_path, array)
    points = points if columns is None else np.ascontiguousarray(points[:, columns])
    return unit_rows(points) if metric == "cosine" else points


def times_of(record: Record) -> NDArray[np.int64]:
    """Each row's time in samples, from the record's unbroken (start, length) segments."""
    starts, lengths = np.array(record.get("segments") or [[0, record["rows"]]]).T
    return np.arange(lengths.sum()) + np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)


def row_facts_of(record: Record) -> dict[str, Any]:
    """Each label or covariate, for every row. A recording stores each only where it changes, in `steps`."""
    facts = dict(read_record(record["row_facts_in"]) if "row_facts_in" in record else record).get(
        "row_facts", {}
    )
    for name, (times, values) in record.get("steps", {}).items():
        facts[name] = np.array(values)[np.maximum(np.searchsorted(times, times_of(record), "right") - 1, 0)]
    return facts


def save_neighborhoods(folder: Path, near: Neighborhoods, threads: int) -> None:
    """Rank-major, so that a job for a small k reads only the start of each file."""
    index = np.min_scalar_type(len(near.points))
    # Float32 halves the size; it is kept for data whose own precision is no better.
    types = {"distances": near.points.dtype, "indices": index}
    map_threaded(
        lambda name: save_arrays(folder, **{name: _transposed(getattr(near, name), types[name])}),
        types,
        threads,
    )
    save_arrays(
        folder, used=np.isin(np.arange(len(near.points)), near.rows), queries=near.queries.astype(index)
    )


def _transposed(matrix: NDArray[Any], dtype: np.dtype) -> NDArray[Any]:
    """In pieces that fit the cache, which is several times quicker."""
    result = np.empty(matrix.shape[::-1], dtype)
    for slab in slabs(len(matrix), 32 * matrix.shape[1]):
        result[:, slab] = matrix[slab].T
    return result


def load_neighborhoods(search: Record, with_points: bool = True) -> Neighborhoods:
    """From one entry of a dataset's index. Without points, they have no columns."""
    path = search["record"]
    columns, metric = (search["columns"], search["metric"]) if with_points else ([], "euclidean")
    return Neighborhoods(
        points=load_points(search["points"], columns, metric, search.get("array", "points")),
        rows=np.flatnonzero(load_array(path, "used")),
        queries=load_array(path, "queries"),
        distances=load_array(path, "distances").T,
        indices=load_array(path, "indices").T,
        times=times_of(read_record(search["points"])),
        window=search["theiler_window"],
        precomputed=search["metric"] == "precomputed",
        device=job_device_name(),
    )
