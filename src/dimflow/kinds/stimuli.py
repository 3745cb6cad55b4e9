"""What a model is given: images, texts, clips of sound or the rows of a matrix; and how those are stored."""

from pathlib import Path
from typing import Any

import numpy as np

from dimflow.core.arrays import IntArray
from dimflow.core.points import Facts
from dimflow.io.store import load_array, read_record
from dimflow.kinds.images.files import ImageFiles
from dimflow.kinds.images.pixels import first_copies as first_images

# Texts are an array of str, and clips one of (path, start, stop) in seconds. Both have dtype object.
Stimuli = Any


def as_objects(values: Any) -> np.ndarray:
    return np.fromiter(values, object)


def stored_form(stimuli: Stimuli) -> tuple[np.ndarray | None, dict[str, Any]]:
    """An array for its own file, or else entries for the record."""
    entries = {key: getattr(stimuli, key, None) for key in ("paths", "pages", "span")}
    if isinstance(stimuli, ImageFiles):
        return None, entries
    return (None, entries | {"values": stimuli.tolist()}) if stimuli.dtype == object else (stimuli, entries)


def stored_stimuli(array: Path, record: Path) -> tuple[Stimuli, Facts]:
    about = read_record(record)
    facts: Facts = {"row_facts": about["row_facts"], "row_names": about["row_names"]}
    if "values" in about:
        return as_objects(one if isinstance(one, str) else tuple(one) for one in about["values"]), facts
    return ImageFiles(about["paths"], about["pages"], about["span"]) if about["paths"] else load_array(
        array
    ), facts


def first_copies(stimuli: Stimuli) -> IntArray:
    """For each, the first one that is the same."""
    if isinstance(stimuli, ImageFiles) or stimuli.dtype != object:
        return first_images(stimuli)
    seen: dict[Any, int] = {}
    return np.array([seen.setdefault(one, at) for at, one in enumerate(stimuli)])
