"""Tell a few values that stand apart from those that only continue a long tail."""

import numpy as np

from dimflow.core.arrays import FloatArray, IntArray

# A larger group is taken for a part of the data.
LARGEST_SHARE = 0.03
# Each is a -log p. The lesser is enough for sizes that hold a weighty share of the sum of squares.
UNLIKELY, SURPRISE = 6, 12
WEIGHTY = 0.03


def beyond_the_tail(sizes: FloatArray, least_gap: float) -> IntArray:
    """The positions of the largest sizes, if a factor of `least_gap` and far more than chance parts them from the rest.

    In a power-law tail, rank x log(size / next size) has one exponential law at every rank (Renyi's representation).
    The ranks behind the candidates give its scale, so a heavy tail raises its own bar.
    """
    most = int(np.ceil(LARGEST_SHARE * len(sizes)))
    depth = min(max(5 * most, 40), len(sizes) // 2)
    if depth < 2 * most + 2:
        return np.empty(0, int)
    top = np.argpartition(-sizes, depth)[: depth + 1]
    top = top[np.argsort(-sizes[top], kind="stable")]
    logs = np.log(np.clip(sizes[top], 1e-300, 1e300, dtype=np.float64))
    ranks, gaps = np.arange(1, depth + 1), -np.diff(logs)
    scale = np.median((ranks * gaps)[most:]) / np.log(2)
    with np.errstate(over="ignore", invalid="ignore"):
        weighty = np.cumsum(np.exp(2 * logs[:-1])) > WEIGHTY * np.square(sizes, dtype=np.float64).sum()
    steps = (ranks * gaps > np.where(weighty, UNLIKELY, SURPRISE) * scale) & (gaps > np.log(least_gap))
    # Strays of many sizes leave no single step, but lie further out than the tail would ever reach.
    unreached = logs[:-1] - logs[most] > max(scale * (SURPRISE + np.log(most)), np.log(2 * least_gap))
    return top[: ranks[:most][(steps | unreached)[:most]].max(initial=0)]
