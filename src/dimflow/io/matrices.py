"""Read a matrix of points from a file of any supported kind."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dimflow.core.arrays import as_points
from dimflow.core.errors import InputError, located, refuse_options
from dimflow.core.points import Facts
from dimflow.io import array_files
from dimflow.io.formats import PICKLES, TABLES
from dimflow.io.tables.cells import suffix_of
from dimflow.io.tables.columns import Table, as_facts, counts_rows, matching, split_columns, whole_number_note
from dimflow.io.tables.read import DETECTED, Layout, open_table
from dimflow.io.tables.spreadsheets import sheet_table, typed_frame


def _everything(names: list[str]) -> list[int]:
    return list(range(len(names)))


def read_frame(
    path: Path,
    key: Sequence[str] = (),
    layout: Layout = DETECTED,
    labels_among: Callable[[list[str]], list[int]] = _everything,
    numeric: bool = True,
) -> tuple[pd.DataFrame, list[str]]:
    """A table of any format, and notes on what was passed over. `numeric` says that its rows hold numbers."""
    if suffix_of(path) == ".parquet":
        refuse_options("a Parquet file", **layout._asdict())
        with array_files.readable("Parquet"):
            frame = pd.read_parquet(path)
        if not len(frame):
            raise InputError("it has no rows. Check that this is the right file.")
        return frame, []
    if suffix_of(path) != ".xlsx":
        refuse_options("a text file, which holds one table", key=key)
        table = open_table(path, layout, numeric=numeric)
    else:
        refuse_options("a workbook", separator=layout.separator)
        with array_files.readable(".xlsx"):
            starts = pd.read_excel(path, None, header=None, nrows=50, engine="openpyxl")
            sheets = [str(name) for name, start in starts.items() if not start.empty]
            if len(chosen := list(key) or sheets) != 1 or chosen[0] not in sheets:
                raise InputError(f"it holds the sheets {', '.join(sheets)}. Choose one with 'key'.")
            table = sheet_table(path, chosen[0], layout, numeric)
    return typed_frame(table, layout.decimal, labels_among), table.notes


def read_matrix(
    path: Path,
    samples_axis: str = "rows",
    key: Sequence[str] = (),
    labels: Sequence[str] = (),
    features: Sequence[str] = (),
    layout: Layout = DETECTED,
) -> Table:
    """Several `key`s are joined side by side. In a file of arrays, `labels` name other arrays."""

    def labels_among(names: list[str]) -> list[int]:
        chosen = set(matching(features, names, "features"))
        return (
            [at for at in range(len(names)) if at not in chosen]
            if chosen
            else matching(labels, names, "labels")
        )

    with located(str(path)):
        if path.suffix.lower() in array_files.READERS:
            refuse_options("a file of arrays", **layout._asdict())
            return _from_arrays(
                array_files.read_arrays(path, list(key), list(labels)), samples_axis, labels, features
            )
        require_table(path, layout)
        if suffix_of(path) == ".parquet":
            key, features = (), [*key, *features]
        frame, notes = read_frame(path, key, layout, labels_among)
        table = split_columns(frame, labels, features)
        if samples_axis == "rows":
            return table._replace(notes=notes + table.notes)
        names = next(iter(table.row_facts.values()), range(len(table.points)))
        return Table(
            as_points(table.points.T), list(map(str, names)), {"name": table.features}, notes + table.notes
        )


def require_table(path: Path, layout: Layout) -> None:
    """A `separator` says that a file of any name is text."""
    if suffix_of(path) not in TABLES and not (layout.separator and suffix_of(path) not in PICKLES):
        why = (
            "it is a pickle, and pickles never are opened"
            if suffix_of(path) in PICKLES
            else "its format is not read"
        )
        raise InputError(
            f"{why}. A matrix is one of {', '.join([*array_files.READERS, *TABLES])}. For other data, correct"
            " 'kind'; for text under another name, set 'separator'."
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
    notes = [f"Not taken as a feature: column {at} (it numbers the rows)" for at in numbering]
    points, names = (
        points if len(kept) == len(names) else as_points(points[:, kept]),
        [names[at] for at in kept],
    )
    return Table(points, names, facts, notes + ([] if features else whole_number_note(points, names)))


def read_covariates(path: Path, lengths: list[int]) -> tuple[dict[str, list[Any]], list[str]]:
    """A table with a row for each sample, or for each trial of the given lengths; and notes on its reading."""
    with located(str(path)):
        frame, notes = read_frame(path, numeric=False)
        if len(frame) != sum(lengths):
            if len(frame) != len(lengths):
                trials = f" or {len(lengths)} trials" if len(lengths) > 1 else ""
                raise InputError(
                    f"it has {len(frame)} rows for {sum(lengths)} samples{trials}. Give one row for each,"
                    " under a header."
                )
            frame = frame.iloc[np.repeat(np.arange(len(frame)), lengths)]
    return {str(name): as_facts(column) for name, column in frame.items()}, notes


def with_covariates(facts: Facts, path: str | None, lengths: list[int]) -> Facts:
    if path is None:
        return facts
    covariates, notes = read_covariates(Path(path), lengths)
    notes += [
        f"its column '{name}' replaces the data's own" for name in covariates if name in facts["row_facts"]
    ]
    return facts | {
        "row_facts": facts["row_facts"] | covariates,
        "notes": facts["notes"] + [f"{path}: {note}" for note in notes],
    }


def read_scores(path: Path, seconds: np.ndarray) -> dict[str, np.ndarray]:
    """Each other column of a table with an `onset` in seconds, at the times given."""
    with located(str(path)):
        frame = read_frame(path)[0].rename(columns=str.lower)
        if "onset" not in frame or not pd.api.types.is_numeric_dtype(frame["onset"]):
            raise InputError(
                "it has no numeric 'onset' column. Add one, in seconds from the recording's start."
            )
    frame = frame.sort_values("onset").ffill().bfill()
    latest = np.maximum(np.searchsorted(frame.pop("onset"), seconds, "right") - 1, 0)
    return {str(name): np.array(as_facts(column), object)[latest] for name, column in frame.items()}
