"""Tell a table's features from its labels, covariates and row numbers."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dimflow.arrays import FloatArray, as_points
from dimflow.errors import InputError, suggestion

NOT_A_FEATURE = re.compile(
    r"(|unnamed.*|.*[\W_](id|idx|index|no|nr|number)|id|idx|index|row|no|nr|#|time(stamps?|[\W_].*)?|date|onset"
    r"|(subject|participant|patient|sample|trial|frame|session|run|image|cell|item|epoch|block|class)(id)?"
    r"|label|target|category|condition|group|fold|split)"
)


class Table(NamedTuple):
    points: FloatArray
    features: list[str]
    row_facts: dict[str, list[Any]]
    # Says which columns were not taken as features, and why.
    set_aside: str

    def orientation(self, samples_axis: str) -> str:
        return (
            f"taking {samples_axis} as samples: {len(self.points)} samples x {self.points.shape[1]} features"
        )


def names_a_label(column: Any) -> bool:
    return bool(NOT_A_FEATURE.fullmatch(str(column).strip().lower()))


def counts_rows(values: np.ndarray) -> bool:
    """Whole numbers that rise all the way, or that run through one range in any order."""
    if len(values) < 10 or not np.all(values == np.round(values)):
        return False
    return bool(np.all(np.diff(values) > 0) or np.all(np.diff(np.sort(values)) == 1))


def matching(patterns: Sequence[str], names: Sequence[str], key: str) -> list[int]:
    """Positions of the names that match, ignoring case. A pattern such as 0-30 is a range of positions."""
    found = []
    for pattern in patterns:
        wanted = pattern.strip().lower()
        hits = [
            at for at, name in enumerate(names) if name.lower() == wanted or fnmatchcase(name.lower(), wanted)
        ]
        if (
            not hits
            and (span := re.fullmatch(r"(\d+)(?:-(\d+))?", wanted))
            and int(span[2] or span[1]) < len(names)
        ):
            hits = list(range(int(span[1]), int(span[2] or span[1]) + 1))
        if not hits:
            raise InputError(f"'{pattern}' in '{key}' matches no column. {suggestion(pattern, names[:40])}")
        found += hits
    return list(dict.fromkeys(found))


def split_columns(frame: pd.DataFrame, labels: Sequence[str] = (), features: Sequence[str] = ()) -> Table:
    """`features` names them all; otherwise they are the numeric columns that are neither `labels` nor identifiers."""
    names = [str(name).strip() for name in frame.columns]
    listed, chosen = matching(labels, names, "labels"), matching(features, names, "features")
    reasons = {}
    for at, name in enumerate(names):
        column = frame.iloc[:, at]
        if at in chosen:
            continue
        if at in listed or chosen:
            reasons[at] = "as asked"
        elif not pd.api.types.is_numeric_dtype(column):
            reasons[at] = "not numbers"
        elif names_a_label(name):
            reasons[at] = "by its name"
        elif counts_rows(column.to_numpy(float, na_value=np.nan)):
            reasons[at] = "it numbers the rows"
    kept = [at for at in range(len(names)) if at not in reasons]
    if not kept:
        raise InputError(
            f"no column holds a feature: {', '.join(names[:8])} are text or identifiers. List them in"
            " 'features'."
        )
    numbers = frame.iloc[:, kept]
    if (gaps := numbers.isna().to_numpy()).any():
        row, at = np.argwhere(gaps)[0]
        raise InputError(
            f"{frame.index.name or 'row'} {frame.index[row]}, column '{names[kept[at]]}', is empty or NaN. "
            "Fill it, drop the row, or list the column in 'labels'."
        )
    facts = {names[at] or "index": as_facts(frame.iloc[:, at]) for at in reasons}
    aside = ", ".join(f"'{names[at]}' ({why})" for at, why in reasons.items())
    dtype = np.float32 if (numbers.dtypes == np.float32).all() else None
    return Table(
        as_points(numbers.to_numpy(dtype)),
        [names[at] for at in kept],
        facts,
        aside and f"Not taken as features: {aside}",
    )


def as_facts(column: pd.Series) -> list[Any]:
    """Values that JSON can hold."""
    if not pd.api.types.is_numeric_dtype(column):
        return ["" if pd.isna(value) else str(value) for value in column]
    return [value if pd.notna(value) and np.isfinite(value) else None for value in column.tolist()]
