"""Parquet files and DataFrames often keep a whole embedding, or an image, in each cell of one column."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd

from dimflow.core.errors import InputError, listed


def _holds(column: pd.Series) -> str:
    """'numbers' for lists of those, 'files' for encoded images or sounds, and otherwise nothing."""
    cell: Any = next((cell for cell in column if pd.isna(cell) is not True), None)
    if isinstance(cell, bytes) or (isinstance(cell, dict) and {"bytes", "path"} & set(cell)):
        return "files"
    if np.ndim(cell) and np.asarray(cell).dtype.kind in "biuf":
        return "numbers"
    return ""


def _sizes(column: pd.Series) -> np.ndarray:
    return np.array([np.size(cell) if np.ndim(cell) else 0 for cell in column])


def with_lists_spread(
    frame: pd.DataFrame, labels_among: Callable[[list[str]], list[int]], features: Sequence[str]
) -> tuple[pd.DataFrame, list[int]]:
    """The frame with a column for each value of its embedding; and the features' positions, if those settle them.

    Numbers beside an embedding are its metadata, and would swamp it.
    """
    names = [str(name).strip() for name in frame.columns]
    held = {
        at: kind
        for at, dtype in enumerate(frame.dtypes)
        if (dtype == np.dtype(object) or "list" in str(dtype)) and (kind := _holds(frame.iloc[:, at]))
    }
    if not held:
        return frame, []
    labels = labels_among(names)
    lists = [at for at, kind in held.items() if kind == "numbers" and at not in labels]
    named = [at for at in lists if any(fnmatchcase(names[at].lower(), one.lower()) for one in features)]
    if features:
        lists = [
            at for at in lists if at in named or any(one.startswith(f"{names[at]}:") for one in features)
        ]
    else:
        lists = [at for at in lists if np.ptp(_sizes(frame.iloc[:, at])) == 0] or lists[:1]
        if len(lists) > 1:
            raise InputError(
                f"several columns hold lists: {listed(names[at] for at in lists)}. Choose with 'key'."
            )
        if not lists and (files := [at for at, kind in held.items() if kind == "files" and at not in labels]):
            raise InputError(
                f"column '{names[files[0]]}' holds images or other files, and the rest only describe them. Save"
                " those in a folder, or name the columns to measure in 'features'."
            )
    parts, chosen, width = [], list[int](), 0
    for at, name in enumerate(names):
        column = frame.iloc[:, at]
        if at in lists:
            if len(odd := np.flatnonzero((sizes := _sizes(column)) != sizes[0])):
                raise InputError(
                    f"the lists in column '{name}' differ in length: row 0 has {sizes[0]} values and row {odd[0]}"
                    f" has {sizes[odd[0]]}. Pool each to one length, or list the column in 'labels'."
                )
            values = np.array([np.asarray(cell).ravel() for cell in column])
            part = pd.DataFrame(values, frame.index).add_prefix(f"{name}:")
        else:
            part = (column.map(lambda _: "") if at in held else column).to_frame()
        if at in named or (at in lists and not features):
            chosen += range(width, width + part.shape[1])
        elif named and any(fnmatchcase(name.lower(), one.lower()) for one in features):
            chosen.append(width)
        parts.append(part)
        width += part.shape[1]
    return pd.concat(parts, axis=1), chosen
