"""The products among each point's neighbours, which ESS and DANCo turn into angles."""

from collections.abc import Callable

import numpy as np

from dimflow.core.arrays import FloatArray, runs
from dimflow.core.errors import InputError
from dimflow.core.neighborhoods import Neighborhoods
from dimflow.core.parallel import map_threaded

BLOCK = 2**17


def over_pairs(
    near: Neighborhoods,
    k: int,
    about_mean: bool,
    reduce: Callable[[FloatArray, FloatArray], FloatArray],
    threads: int | None = None,
) -> FloatArray:
    """`reduce` takes queries x pairs: the products of two neighbours' offsets, and of their lengths."""
    near.require_coordinates()
    if near.points.shape[1] < 2:
        raise InputError("this estimator needs at least two features. Choose another.")
    first, second = np.triu_indices(k, 1)

    def of_block(block: slice) -> FloatArray:
        offsets = near.points[near.indices[block, :k]].astype(np.float64)
        offsets -= (
            offsets.mean(axis=1, keepdims=True) if about_mean else near.points[near.queries[block], None]
        )
        products = offsets @ offsets.mT / near.distances[block, k - 1, None, None].astype(np.float64) ** 2
        lengths = np.sqrt(np.diagonal(products, axis1=1, axis2=2))
        return reduce(
            products.reshape(len(products), -1).take(first * k + second, 1),
            lengths.take(first, 1) * lengths.take(second, 1),
        )

    size = max(1, BLOCK // (k * max(k, near.points.shape[1])))
    return np.concatenate(map_threaded(of_block, runs(len(near.queries), size), threads))
