"""ABIDE (Di Noia et al. 2024): a binomial estimate within each point's largest neighbourhood of even density."""

import numpy as np

from dimflow.core.neighborhoods import Neighborhoods
from dimflow.estimators.twonn import twonn_linear
from dimflow.search.again import reaching

LARGEST_K, SMALLEST_K, ROUNDS = 100, 3, 5
# The chi-squared value with one degree of freedom that chance passes once in a million.
UNEVEN = 23.92812698


def abide(near: Neighborhoods) -> float:
    near = reaching(near, LARGEST_K)
    near.require(SMALLEST_K + 2)
    logs = np.log(near.distances.astype(np.float64))
    ks = np.arange(SMALLEST_K, logs.shape[1] - 1)
    # The k-th distance of each point, against that of its next neighbour.
    apart = logs[:, ks - 1] - logs[np.searchsorted(near.rows, near.indices[:, ks]), ks - 1]
    d = twonn_linear(near)
    for _ in range(ROUNDS):
        # -2k log(4 V V' / (V + V')^2), in a form that cannot overflow.
        uneven = 4 * ks * (np.logaddexp(d * apart / 2, -d * apart / 2) - np.log(2)) >= UNEVEN
        chosen = np.where(uneven.any(axis=1), ks[uneven.argmax(axis=1)], logs.shape[1] - 1)
        shrink = np.log(min(0.975, 0.2032 ** (1 / d)))
        within = (logs < logs[np.arange(len(logs)), chosen - 1, None] + shrink).sum(axis=1).mean()
        if not within:
            return np.inf
        d = np.log(within / (chosen.mean() - 1)) / shrink
    return d
