"""Tell a table's features from its labels, covariates and row numbers."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dimflow.core.arrays import FloatArray, as_points
from dimflow.core.errors import InputError, listed, suggestion
from dimflow.io.tables.header import names_a_grouping, words_of
from dimflow.io.tables.list_columns import with_lists_spread

# Whatever their values.
NEVER_A_FEATURE = re.compile(
    r"|unnamed \d+|date|onset|(time|timestamp)s?( (s|sec|secs|seconds|ms|msec|us|min|h|utc))?|labels?|targets?"
)
# These also end the names of measurements, such as 'body mass index' and 'NO', so the values decide.
MAY_NUMBER_ROWS = re.compile(r"(.* )?(index|no|nr|num|number|code|key|row|#)|\w+id|time .*")


class Table(NamedTuple):
    points: FloatArray
    features: list[str]
    row_facts: dict[str, list[Any]]
    # What was passed over or not taken as a feature, and why.
    notes: list[str]
    # Of rows that are tokens: how many each text has.
    lengths: list[int] | None = None


def _is_whole(values: np.ndarray) -> bool:
    return bool(np.all((values == np.round(values)) | np.isnan(values)))


def _is_label(name: str, values: np.ndarray, names: list[str]) -> bool:
    """A name alone is not enough: 'run' may hold a speed, and 'y' a position."""
    words = words_of(name)
    if NEVER_A_FEATURE.fullmatch(words):
        return True
    if names_a_grouping(name) or (words == "y" and "x" not in map(str.lower, names)):
        return _is_whole(values) or 10 * len(np.unique(values)) <= len(values)
    if not MAY_NUMBER_ROWS.fullmatch(words):
        return False
    in_order = bool(np.all(np.diff(values) >= 0))
    if words.startswith("time "):
        return in_order
    return _is_whole(values) and (in_order or len(np.unique(values)) == len(values))


def whole_number_note(points: FloatArray, names: list[str]) -> list[str]:
    """A few such columns among measurements are often codes, which no name or pattern gives away."""
    probes = points[:: max(1, len(points) // 200)]
    whole = np.flatnonzero((probes == np.round(probes)).all(axis=0) & (np.ptp(probes, axis=0) > 0))
    if not 0 < len(whole) <= min(len(names) / 2, 20):
        return []
    return [
        f"Taken as features, though they hold only whole numbers: {listed(repr(names[at]) for at in whole)}."
        " If one is an identifier or a class, leave it out with 'labels' or 'features'"
    ]


def counts_rows(values: np.ndarray) -> bool:
    """Whole numbers that rise all the way, or that run through one range in any order."""
    if len(values) < 10 or not np.all(values == np.round(values)):
        return False
    return bool(np.all(np.diff(values) > 0) or np.all(np.diff(np.sort(values)) == 1))


def matching(patterns: Sequence[str], names: Sequence[str], key: str, must: bool = True) -> list[int]:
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
        if must and not hits:
            raise InputError(f"'{pattern}' in '{key}' matches no column. {suggestion(pattern, names[:40])}")
        found += hits
    return list(dict.fromkeys(found))


def split_columns(frame: pd.DataFrame, labels: Sequence[str] = (), features: Sequence[str] = ()) -> Table:
    """`features` names them all; otherwise they are the numeric columns that are neither `labels` nor identifiers."""
    frame, spread = with_lists_spread(frame, lambda names: matching(labels, names, "labels", False), features)
    names = [str(name).strip() for name in frame.columns]
    asked = set(matching(labels, names, "labels"))
    chosen = set(spread or matching(features, names, "features"))
    reasons = {}
    for at, (name, kind) in enumerate(zip(names, frame.dtypes, strict=True)):
        is_numeric = pd.api.types.is_numeric_dtype(kind)
        if at in chosen:
            if not is_numeric:
                raise InputError(f"'{name}' in 'features' does not hold numbers. Remove it there.")
        elif at in asked or chosen:
            reasons[at] = "as asked" if features or at in asked else "beside the embedding"
        elif not is_numeric:
            reasons[at] = "not numbers"
        elif _is_label(name, values := frame.iloc[:, at].to_numpy(float, na_value=np.nan), names):
            reasons[at] = "by its name"
        elif counts_rows(values):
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
    dtype = np.float32 if (numbers.dtypes == np.float32).all() else np.float64
    points, used = as_points(numbers.to_numpy(dtype)), [names[at] for at in kept]
    aside = listed((f"'{names[at]}' ({why})" for at, why in reasons.items()), 40)
    notes = [f"Not taken as features: {aside}"] * bool(aside)
    return Table(points, used, facts, notes + ([] if chosen else whole_number_note(points, used)))


def as_facts(column: pd.Series) -> list[Any]:
    """Values that JSON can hold."""
    if not pd.api.types.is_numeric_dtype(column):
        return ["" if pd.isna(value) is True else str(value) for value in column]
    return [value if pd.notna(value) and np.isfinite(value) else None for value in column.tolist()]
