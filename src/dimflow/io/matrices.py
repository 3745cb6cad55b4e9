"""Read a matrix of points from a file of any supported kind."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dimflow.core.arrays import as_points, slabs
from dimflow.core.errors import InputError, located, refuse_options
from dimflow.core.points import Facts
from dimflow.core.pooling import pooled
from dimflow.io import array_files
from dimflow.io.formats import COLUMNAR, PICKLES, TABLES
from dimflow.io.tables.cells import suffix_of
from dimflow.io.tables.columns import Table, as_facts, counts_rows, matching, split_columns, whole_number_note
from dimflow.io.tables.read import DETECTED, Layout, open_table
from dimflow.io.tables.spreadsheets import sheet_table, typed_frame


def _everything(names: list[str]) -> list[int]:
    return list(range(len(names)))


def _read_arrow(path: Path) -> pd.DataFrame:
    """Feather is Arrow's file format, and Hugging Face's datasets use its stream format."""
    from pyarrow import ipc

    with path.open("rb") as file:
        whole = file.read(6) == b"ARROW1"
    return (ipc.open_file if whole else ipc.open_stream)(path).read_pandas()


def read_frame(
    path: Path,
    key: Sequence[str] = (),
    layout: Layout = DETECTED,
    labels_among: Callable[[list[str]], list[int]] = _everything,
    numeric: bool = True,
) -> tuple[pd.DataFrame, list[str]]:
    """A table of any format, and notes on what was passed over. `numeric` says that its rows hold numbers."""
    if suffix_of(path) in COLUMNAR:
        kind = "Parquet" if suffix_of(path) == ".parquet" else "Arrow"
        refuse_options(f"a {kind} file", **layout._asdict())
        with array_files.readable(kind):
            frame = pd.read_parquet(path) if kind == "Parquet" else _read_arrow(path)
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
    pooling: str | None = None,
    mask: str | None = None,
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
            arrays = array_files.read_arrays(path, list(key), [*labels, *filter(None, [mask])])
            if pooling:
                return _pooled(arrays, pooling, mask, labels, features)
            return _from_arrays(arrays, samples_axis, labels, features)
        require_table(path, layout)
        refuse_options("a table", pooling=pooling)
        if suffix_of(path) in COLUMNAR:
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


def _pooled(
    arrays: dict[str, np.ndarray],
    pooling: str,
    mask: str | None,
    labels: Sequence[str],
    features: Sequence[str],
) -> Table:
    used, lengths = arrays.pop(mask.lstrip("/")) if mask else None, None
    for name in arrays.keys() - {label.lstrip("/") for label in labels}:
        if (own := arrays[name]).ndim < 3:
            raise InputError(f"'pooling' does not apply to {name}, which is a matrix already. Remove it.")
        if pooling == "tokens":
            lengths = [own.shape[1]] * len(own) if used is None else np.count_nonzero(used, axis=1).tolist()
        parts = [
            pooled(
                own[at].astype(np.result_type(own, np.float32)), pooling, None if used is None else used[at]
            )
            for at in slabs(len(own), own[0].size)
        ]
        arrays[name] = np.concatenate(parts, dtype=np.result_type(own, np.float32))
    if lengths:
        arrays |= {label.lstrip("/"): np.repeat(arrays[label.lstrip("/")], lengths) for label in labels}
    return _from_arrays(arrays, "rows", labels, features)._replace(lengths=lengths)


def _from_arrays(
    arrays: dict[str, np.ndarray], samples_axis: str, labels: Sequence[str], features: Sequence[str]
) -> Table:
    facts = {name: as_facts(pd.Series(arrays.pop(name.lstrip("/")).ravel())) for name in labels}
    for name in (name for name, array in arrays.items() if array.ndim > 2):
        raise InputError(
            f"expected a matrix of samples x features, but got shape {arrays[name].shape}. For tokens or"
            " feature maps, set 'pooling'; else reshape it."
        )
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
