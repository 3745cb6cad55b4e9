"""Read a matrix of points from a file of any supported kind."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dimflow.arrays import as_points
from dimflow.errors import InputError, located
from dimflow.preprocess import array_files
from dimflow.preprocess.columns import Table, as_facts, counts_rows, matching, split_columns
from dimflow.preprocess.spreadsheets import read_delimited, read_workbook

DELIMITED = (".csv", ".tsv", ".txt")
TABLES = (*DELIMITED, ".xlsx", ".parquet")


def read_frame(path: Path, sheet: str | None = None, decimal: str | None = None) -> pd.DataFrame:
    if path.suffix.lower() in DELIMITED:
        return read_delimited(path, decimal)
    with array_files.readable(path.suffix):
        if path.suffix.lower() == ".parquet":
            return _spread_lists(pd.read_parquet(path))
        starts = pd.read_excel(path, None, header=None, nrows=50, engine="openpyxl")
        sheets = [name for name, start in starts.items() if not start.empty]
        if sheet not in sheets and (sheet or len(sheets) != 1):
            raise InputError(f"it holds the sheets {', '.join(map(str, sheets))}. Choose one with 'key'.")
        return read_workbook(path, sheet or str(sheets[0]))


def _spread_lists(frame: pd.DataFrame) -> pd.DataFrame:
    """Parquet files often keep a whole embedding in each cell of one column."""
    parts = [
        (
            pd.DataFrame(np.stack(column), frame.index).add_prefix(f"{name}:")
            if isinstance(column.iloc[0], np.ndarray)
            else column
        )
        for name, column in frame.items()
    ]
    return pd.concat(parts, axis=1)


def read_matrix(
    path: Path,
    samples_axis: str = "rows",
    key: Sequence[str] = (),
    labels: Sequence[str] = (),
    features: Sequence[str] = (),
    decimal: str | None = None,
) -> Table:
    """Several `key`s are joined side by side. In a file of arrays, `labels` name other arrays."""
    with located(str(path)):
        if path.suffix.lower() in array_files.READERS:
            return _from_arrays(
                array_files.read_arrays(path, list(key), list(labels)), samples_axis, labels, features
            )
        if path.suffix.lower() not in TABLES:
            raise InputError(
                "this kind of file is not read, and pickles never are. Save it as one of"
                f" {', '.join([*array_files.READERS, *TABLES])}."
            )
        table = split_columns(read_frame(path, key[0] if key else None, decimal), labels, features)
        if samples_axis == "rows":
            return table
        names = next(iter(table.row_facts.values()), range(len(table.points)))
        return Table(
            as_points(table.points.T), list(map(str, names)), {"name": table.features}, table.set_aside
        )


def _from_arrays(
    arrays: dict[str, np.ndarray], samples_axis: str, labels: Sequence[str], features: Sequence[str]
) -> Table:
    facts = {name: as_facts(pd.Series(arrays.pop(name.lstrip("/")).ravel())) for name in labels}
    parts = {
        name: as_points(array.T if samples_axis == "columns" else array) for name, array in arrays.items()
    }
    if len({*map(len, parts.values()), *map(len, facts.values())}) > 1:
        raise InputError(
            f"{', '.join([*parts, *facts])} differ in their number of samples. Check 'key', 'labels' and"
            " 'samples_axis'."
        )
    names = [
        f"{name}:{at}" if len(parts) > 1 else str(at)
        for name, part in parts.items()
        for at in range(part.shape[1])
    ]
    points = np.hstack(list(parts.values())) if len(parts) > 1 else next(iter(parts.values()))
    numbering = [
        at for at in {0, len(names) - 1} if not features and len(names) > 1 and counts_rows(points[:, at])
    ]
    kept = matching(features, names, "features") or [at for at in range(len(names)) if at not in numbering]
    aside = "".join(f"Not taken as a feature: column {at} (it numbers the rows)" for at in numbering)
    return Table(
        points if len(kept) == len(names) else as_points(points[:, kept]),
        [names[at] for at in kept],
        facts,
        aside,
    )


def read_covariates(path: Path, lengths: list[int]) -> dict[str, list[Any]]:
    """A table with a row for each sample, or for each trial of the given lengths."""
    with located(str(path)):
        frame = (
            read_delimited(path, needs_numbers=False)
            if path.suffix.lower() in DELIMITED
            else read_frame(path)
        )
        if len(frame) != sum(lengths):
            if len(frame) != len(lengths):
                trials = f" or {len(lengths)} trials" if len(lengths) > 1 else ""
                raise InputError(
                    f"it has {len(frame)} rows for {sum(lengths)} samples{trials}. Give one row for each,"
                    " under a header."
                )
            frame = frame.iloc[np.repeat(np.arange(len(frame)), lengths)]
    return {str(name): as_facts(column) for name, column in frame.items()}


def read_scores(path: Path, seconds: np.ndarray) -> dict[str, np.ndarray]:
    """Each other column of a table with an `onset` in seconds, at the times given."""
    with located(str(path)):
        frame = read_frame(path).rename(columns=str.lower)
        if "onset" not in frame or not pd.api.types.is_numeric_dtype(frame["onset"]):
            raise InputError(
                "it has no numeric 'onset' column. Add one, in seconds from the recording's start."
            )
    frame = frame.sort_values("onset").ffill().bfill()
    latest = np.maximum(np.searchsorted(frame.pop("onset"), seconds, "right") - 1, 0)
    return {str(name): np.array(as_facts(column), object)[latest] for name, column in frame.items()}
