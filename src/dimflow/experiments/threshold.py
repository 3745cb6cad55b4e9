"""Theorem 5.1's printed threshold, N = 2^(d/2) / d points in a ball, against simulation."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from dimflow.core.arrays import FloatArray
from dimflow.core.errors import InputError
from dimflow.core.seeds import generator
from dimflow.experiments.trials import chance_inside, refuse_endless
from dimflow.simulate.manifolds import ball
from dimflow.theory.hull import in_hull

POSITION_TRIALS = 20
MOST_POINTS = 6000


def in_convex_position(points: FloatArray) -> bool:
    """Whether every point is a vertex. Most are settled by their own direction, along which they lie furthest out."""
    doubtful = np.flatnonzero((points @ points.T).argmax(axis=1) != np.arange(len(points)))
    doubtful = doubtful[np.argsort(np.linalg.norm(points[doubtful], axis=1))]
    return not any(in_hull(np.delete(points, at, axis=0), points[at], threads=1)[0] for at in doubtful)


def simulate_threshold(
    d: Sequence[int] = (8, 12, 16, 20, 24),
    multiples: Sequence[float] = (0.3, 1, 3, 10, 30, 100, 300),
    *,
    trials: int = 200,
    seed: int = 0,
) -> pd.DataFrame:
    """At each multiple of the threshold: the share of new points inside, Elekes's bound of N / 2^d on it, and the
    share of samples that are in convex position. Cases of over 6,000 points are left out."""
    refuse_endless(len(d) * len(multiples), trials, MOST_POINTS, max(d))
    rows: list[dict[str, Any]] = []
    for width, multiple in product(d, multiples):
        n = max(2, round(multiple * 2 ** (min(width, 200) / 2) / width))
        random = generator(seed, f"threshold {width} {multiple}")
        if n > MOST_POINTS:
            continue
        position = np.mean([in_convex_position(ball(n, width, random)) for _ in range(POSITION_TRIALS)])
        row = {"d": width, "multiple": multiple, "n": n, **chance_inside(ball, n, width, trials, random)}
        rows.append(row | {"elekes_bound": min(1, n / 2**width), "convex_position": position})
    if not rows:
        raise InputError(f"every case has over {MOST_POINTS:,} points, the limit. Lower d or the multiples.")
    return pd.DataFrame(rows)
