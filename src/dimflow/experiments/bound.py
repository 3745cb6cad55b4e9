"""Theorem 6.1 against observed tail probabilities, for fixed parameters and for fitted ones.

x is uniform in [-1, 1]^d, and y is a fair sign that has nothing to do with x. The model is the 1-Lipschitz
function, within [-1, 1], that best fits some training data. So the loss |y - f(x)| has L = 1, the diameters are
2 sqrt(d) and 2, and the expected loss is exactly 1.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from dimflow.core.arrays import FloatArray
from dimflow.core.seeds import generator
from dimflow.experiments.trials import refuse_endless
from dimflow.theory.bounds import generalization_bound, required_samples, simplified_bound
from dimflow.theory.hull import share_inside

CONFIDENCE = 0.05


def _predict(train_x: FloatArray, train_y: FloatArray, x: FloatArray) -> FloatArray:
    """Midway between the lowest and highest 1-Lipschitz extensions."""
    distances = cdist(x, train_x)
    return np.clip(((train_y + distances).min(axis=1) + (train_y - distances).max(axis=1)) / 2, -1, 1)


def simulate_bound(
    d: Sequence[int] = (1, 2, 4, 8, 16, 32, 64),
    n: int = 500,
    epsilons: Sequence[float] = (0.05, 0.5),
    *,
    trials: int = 100,
    seed: int = 0,
) -> pd.DataFrame:
    """'fixed' parameters were fitted to other data; 'fitted' ones to the very data that the loss is measured on."""
    refuse_endless(len(d) * n // 100 + 1, trials, n, max(d))
    rows = []
    for width in d:
        random, diameter = generator(seed, f"bound {width}"), 2 * np.sqrt(width)
        (other_x, other_y), *samples = [
            (random.uniform(-1, 1, (n, width)), random.choice([-1.0, 1.0], n)) for _ in range(trials + 1)
        ]
        gaps = {
            "fixed": np.array(
                [abs(np.abs(y - _predict(other_x, other_y, x)).mean() - 1) for x, y in samples]
            ),
            "fitted": np.array([abs(np.abs(y - _predict(x, y, x)).mean() - 1) for x, y in samples]),
        }
        for (parameters, gap), epsilon in product(gaps.items(), epsilons):
            tail, bound = share_inside(gap >= epsilon), generalization_bound(n, epsilon, 1, diameter, 2)
            row = {
                "parameters": parameters,
                "d": width,
                "n": n,
                "epsilon": epsilon,
                "mean_gap": gap.mean(),
                "observed": tail.pop("inside"),
            }
            # Equation 8 with L = C_L sqrt(d) and D_x = 2 sqrt(d), where C_L = 1 is the least that holds at d = 1.
            row |= tail | {
                "bound": bound,
                "simplified_bound": simplified_bound(n, epsilon, width, 2 + 2 / np.sqrt(width)),
            }
            rows.append(
                row
                | {
                    "samples_needed": required_samples(epsilon, CONFIDENCE, 1, diameter, 2),
                    "violated": tail["ci_low"] > bound,
                }
            )
    return pd.DataFrame(rows)
