"""Readout dimension (Rigotti et al. 2013): how many conditions a linear readout can split in nearly any way."""

from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from dimflow.analyses.shown import shown
from dimflow.analyses.trials import by_trial
from dimflow.core.arrays import IntArray
from dimflow.core.errors import InputError
from dimflow.inputs import Sampling, as_sample

FOLDS = 4
SUBSETS, SPLITS = 40, 50
MOST_CONDITIONS = 100
SPLITS_LEARNT = 0.95
RIDGE = 0.01


@shown("readout")
class Readout(NamedTuple):
    summary: pd.DataFrame
    curve: pd.DataFrame


def readout_dimension(
    X: Any,
    conditions: Any = "condition",
    *,
    accuracy: float = 0.75,
    trials: bool = False,
    **sampling: Unpack[Sampling],
) -> Readout:
    """The largest number of conditions for which a cross-validated readout learns 95% of their binary splits.

    Rows are trials; with trials x time x units, each trial is averaged. `conditions` labels each, or names a
    column. A split is learnt if every condition's held-out trials reach `accuracy`: a mean over conditions
    would let the readout give up on one of them.
    """
    sample = as_sample(X, trials, **{"temporal": "none", **sampling})  # type: ignore[arg-type]
    responses, labels = by_trial(sample, conditions)
    names, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if not 2 <= len(names) <= MOST_CONDITIONS or sizes.min() < FOLDS:
        raise InputError(
            f"there are {len(names)} conditions, the rarest with {sizes.min()} trials. "
            f"It takes 2 to {MOST_CONDITIONS} conditions, with {FOLDS} trials each."
        )
    random = sample.random("readout")
    folds = np.empty(len(codes), int)
    for code in range(len(names)):
        folds[codes == code] = random.permutation(sizes[code]) % FOLDS
    responses = responses - responses.mean(axis=0)
    # For each fold: the held-out trials, and every trial's product with each condition's training mean.
    means = [
        np.array([responses[(codes == code) & (folds != fold)].mean(axis=0) for code in range(len(names))])
        for fold in range(FOLDS)
    ]
    kernels = [
        (mean @ mean.T, responses[folds == fold] @ mean.T, codes[folds == fold])
        for fold, mean in enumerate(means)
    ]
    learnt = [
        np.mean(
            [
                _share_learnt(kernels, random.permutation(len(names))[:size], sizes, accuracy, random)
                for _ in range(SUBSETS)
            ]
        )
        for size in range(2, len(names) + 1)
    ]
    curve = pd.DataFrame({"conditions": np.arange(2, len(names) + 1), "splits_learnt": learnt})
    dimension = max(curve["conditions"][curve["splits_learnt"] >= SPLITS_LEARNT], default=1)
    return Readout(
        pd.DataFrame([{"readout_dimension": dimension, "conditions": len(names), "trials": len(codes)}]),
        curve,
    )


def _share_learnt(
    kernels: list[Any], chosen: IntArray, sizes: IntArray, accuracy: float, random: np.random.Generator
) -> float:
    """Ridge regression on the conditions' mean responses, for many random splits at once."""
    splits = random.choice([-1.0, 1.0], (len(chosen), SPLITS))
    splits[0, np.ptp(splits, axis=0) == 0] *= -1
    right = np.zeros_like(splits)
    centring = np.eye(len(chosen)) - 1 / len(chosen)
    for gram, products, codes in kernels:
        own, members = gram[np.ix_(chosen, chosen)], codes[:, None] == chosen
        centred = centring @ own @ centring
        ridge = RIDGE * max(np.trace(centred), 1e-300) / len(chosen) * np.eye(len(chosen))
        weights = np.linalg.solve(centred + ridge, centring @ splits)
        outputs = (products[:, chosen] - own.mean(axis=0)) @ weights + splits.mean(axis=0)
        right += members.T @ (outputs * (members @ splits) > 0).astype(float)
    return float(np.mean((right >= accuracy * sizes[chosen, None]).all(axis=0)))
