"""One response for each trial, with its label."""

from typing import Any

import numpy as np

from dimflow.core.arrays import FloatArray
from dimflow.core.errors import InputError
from dimflow.sampling.sample import Sample


def by_trial(sample: Sample, conditions: Any) -> tuple[FloatArray, np.ndarray]:
    sample.require_coordinates()
    if sample.order == "series":
        raise InputError(
            "a continuous series has no trials to hold out. Give trials, or one row for each trial."
        )
    starts = sample.starts if sample.order == "trials" else np.arange(len(sample.points))
    labels = sample.row_fact(conditions) if isinstance(conditions, str) else np.asarray(conditions)
    labels = labels[starts] if len(labels) == len(sample.points) else labels
    if len(labels) != len(starts):
        raise InputError(f"there are {len(labels)} labels for {len(starts)} trials. Give one for each.")
    # A design with several factors may come as one column for each.
    labels = np.unique(labels, axis=0, return_inverse=True)[1] if labels.ndim == 2 else labels.astype(str)
    kept = ~np.isin(np.arange(len(sample.points)), sample.gone)
    sums = np.add.reduceat(np.where(kept[:, None], sample.points, 0), starts, dtype=np.float64)
    sizes = np.add.reduceat(kept, starts, dtype=int)
    return sums[sizes > 0] / sizes[sizes > 0, None], labels[sizes > 0]
