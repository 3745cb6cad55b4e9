"""Dimension within each class, at equal n."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from dimflow.analyses.measure import cells, measure
from dimflow.analyses.shown import Figured
from dimflow.core.errors import InputError
from dimflow.inputs import Sampling, as_sample
from dimflow.sampling.sample import Sample


def _labels_of(sample: Sample, labels: Any) -> np.ndarray:
    values = sample.row_fact(labels) if isinstance(labels, str) else np.asarray(labels)
    if values.shape != (len(sample.points),):
        raise InputError(f"there are {values.size} labels for {len(sample.points)} rows. Give one for each.")
    return values.astype(str)


def equal_classes(sample: Sample, labels: Any, k: int) -> dict[str, Sample]:
    """The classes with over 2k points, each drawn down to the smallest of them."""
    own = _labels_of(sample, labels)[sample.rows]
    sizes = {
        str(name): size
        for name, size in zip(*np.unique(own, return_counts=True), strict=True)
        if size > 2 * k
    }
    classes = {name: replace(sample, rows=sample.rows[own == name], searched=None) for name in sizes}
    return {name: part.drawn(min(sizes.values()), sample.random(name)) for name, part in classes.items()}


def class_dimensions(
    X: Any, labels: Any = "label", estimator: str = "mle", k: int = 20, **sampling: Unpack[Sampling]
) -> pd.DataFrame:
    """`labels` gives each row's class, or names a column. Classes of 2k points or fewer are counted and left out."""
    sample, wanted = as_sample(X, **sampling), cells(estimator, k)
    if not (classes := equal_classes(sample, labels, k)):
        raise InputError(
            f"no class has over {2 * k} points, which k = {k} takes. Use a smaller k, or more data."
        )
    present = len(set(_labels_of(sample, labels)))
    rows = [
        {"class": name, "n": len(part.rows), "id": measure(part, wanted)[0]} for name, part in classes.items()
    ]
    return Figured.of(pd.DataFrame(rows).assign(classes_too_small=present - len(classes)), "classes")
