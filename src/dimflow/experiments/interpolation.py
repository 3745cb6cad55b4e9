"""Interpolation probability over n and d, and what it really follows."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from dimflow.core.arrays import FloatArray
from dimflow.core.seeds import generator
from dimflow.experiments.trials import chance_inside, refuse_endless
from dimflow.simulate.manifolds import ball, cube, gaussian


def heavy_tailed(n: int, d: int, random: np.random.Generator) -> FloatArray:
    """Student's t with 2 degrees of freedom: dense at the centre, with far outliers."""
    return gaussian(n, d, random) / np.sqrt(random.chisquare(2, (n, 1)))


def skewed(n: int, d: int, random: np.random.Generator) -> FloatArray:
    return np.exp(gaussian(n, d, random))


def curved_surface(n: int, rank: int, random: np.random.Generator) -> FloatArray:
    """A smooth surface of dimension 2 that spans `rank` linear dimensions."""
    surface = cube(n, 2, random)
    waves = np.cos(surface @ (3 * gaussian(2, rank - 2, random)) + 2 * np.pi * random.random(rank - 2))
    return np.hstack([surface, waves])


def flat_surface(n: int, ambient: int, random: np.random.Generator) -> FloatArray:
    return cube(n, 2, random) @ gaussian(2, ambient, random)


DENSITIES = {"ball": ball, "gaussian": gaussian, "heavy_tailed": heavy_tailed, "skewed": skewed}
SURFACES = {"curved": curved_surface, "flat": flat_surface}


class Interpolation(NamedTuple):
    densities: pd.DataFrame
    # Intrinsic dimension 2 throughout; only the curved surface's affine rank grows with its coordinates.
    surfaces: pd.DataFrame


def simulate_interpolation(
    n: Sequence[int] = (100, 1000),
    d: Sequence[int] = (2, 4, 6, 8, 12, 16),
    *,
    trials: int = 200,
    seed: int = 0,
) -> Interpolation:
    """How often a new point falls in the hull of n others, with 95% binomial intervals."""
    refuse_endless(6 * len(n) * len(d), trials, max(n), max(d))
    densities = [
        {"density": name, "n": size, "d": width}
        | chance_inside(draw, size, width, trials, generator(seed, name, f"{size} {width}"))
        for (name, draw), size, width in product(DENSITIES.items(), n, d)
    ]
    surfaces = [
        {"surface": name, "n": max(n), "coordinates": width, "affine_rank": width if name == "curved" else 2}
        | chance_inside(draw, max(n), width, trials, generator(seed, name, str(width)))
        for (name, draw), width in product(SURFACES.items(), sorted({max(width, 2) for width in d}))
    ]
    return Interpolation(pd.DataFrame(densities), pd.DataFrame(surfaces))
