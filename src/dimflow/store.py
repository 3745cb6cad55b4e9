"""Intermediate files: .npy arrays beside a JSON record of what they are and how they were made."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimflow.errors import InputError
from dimflow.neighborhoods import Neighborhoods

FORMAT = 1
ESTIMATE_COLUMNS = [
    *("dataset", "representation", "item", "subject", "session", "condition", "estimator", "k", "id"),
    *("n", "ambient_dim", "duplicates", "queries", "stride", "theiler_window"),
]
Record = dict[str, Any]


def write_record(path: Path, facts: Record) -> None:
    """Written last and renamed into place, so that a record always stands for finished work."""
    partial = path.with_suffix(".partial")
    partial.write_text(json.dumps({"format": FORMAT, **facts}, indent=1, allow_nan=False), encoding="utf-8")
    partial.replace(path)


def _damaged(path: Path, error: Exception) -> InputError:
    return InputError(f"{path} is damaged ({error}). Delete it and run again to rebuild it.")


def read_record(path: str | Path) -> Record:
    try:
        record = json.loads(Path(path).read_bytes())
    except ValueError as error:
        raise _damaged(Path(path), error) from None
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
        raise _damaged(path, error) from None


def load_points(record_path: str | Path, columns: list[int] | None = None) -> NDArray[Any]:
    points = load_array(record_path, "points")
    return points if columns is None else np.ascontiguousarray(points[:, columns])


def times_of(record: Record) -> NDArray[np.int64]:
    """Each row's time in samples, from the record's unbroken (start, length) segments."""
    segments = record.get("segments", [[0, record["rows"]]])
    return np.concatenate([np.arange(start, start + length) for start, length in segments])


def save_neighborhoods(folder: Path, near: Neighborhoods) -> None:
    """Rank-major, so that a job for a small k reads only the start of each file."""
    index = np.min_scalar_type(len(near.points))
    # Float32 halves the size; it is kept for data whose own precision is no better.
    distances = np.ascontiguousarray(near.distances.T, near.points.dtype)
    save_arrays(
        folder,
        distances=distances,
        indices=np.ascontiguousarray(near.indices.T, index),
        used=np.isin(np.arange(len(near.points)), near.rows),
        queries=near.queries.astype(index),
    )


def load_neighborhoods(record_path: str | Path) -> tuple[Neighborhoods, Record]:
    record = read_record(record_path)
    near = Neighborhoods(
        points=load_points(record["points"], record["columns"]),
        rows=np.flatnonzero(load_array(record_path, "used")),
        queries=load_array(record_path, "queries"),
        distances=load_array(record_path, "distances").T,
        indices=load_array(record_path, "indices").T,
    )
    return near, record
