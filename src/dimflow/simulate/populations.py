"""Simulated populations whose structure is known."""

from itertools import product

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from dimflow.core.arrays import FloatArray
from dimflow.core.points import Population

DESIGN = (4, 3, 2)
REPEATS = 40
BINS = 8000
BLOCK = 400


def _names(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{unit}" for unit in range(count)]


def _drifting(count: int, memory: float, random: Generator) -> FloatArray:
    """Independent AR(1) series of unit variance."""
    return lfilter(
        [np.sqrt(1 - memory**2)], [1, -memory], random.standard_normal((BINS + 500, count)), axis=0
    )[500:]


def _selective(tuning: FloatArray, random: Generator) -> Population:
    conditions = np.tile(np.arange(len(tuning)), REPEATS)
    responses = tuning[conditions] / tuning.std() + 0.5 * random.standard_normal(
        (len(conditions), tuning.shape[1])
    )
    labels = ["-".join(map(str, levels)) for levels in product(*map(range, DESIGN))]
    facts = {"condition": [labels[condition] for condition in conditions]}
    return Population(list(responses[:, None]), _names("", tuning.shape[1]), True, row_facts=facts)


def linear_selectivity(units: int, random: Generator) -> Population:
    """Each unit adds up one effect for each of three factors, in a 4 x 3 x 2 design."""
    effects = [random.standard_normal((levels, units)) for levels in DESIGN]
    return _selective(np.array([sum(chosen) for chosen in product(*effects)]), random)


def mixed_selectivity(units: int, random: Generator) -> Population:
    """Each unit responds in its own way to each combination of the factors."""
    return _selective(random.standard_normal((np.prod(DESIGN), units)), random)


def poisson_latents(units: int, random: Generator) -> Population:
    """Spike counts whose rates follow three latent variables."""
    rates = 3 * np.exp(_drifting(3, 0.8, random) @ random.standard_normal((3, units)) * 0.3)
    return Population([random.poisson(rates).astype(np.float32)], _names("", units), False)


def switching_latents(units: int, random: Generator) -> Population:
    """Rates in two regions. A has 2 latents throughout; B has 2 at rest, and up to 6 in the task as a score rises."""
    blocks = random.permutation(BINS // BLOCK) % 2
    task = np.repeat(blocks, BLOCK).astype(bool)
    engagement = np.repeat(random.random(len(blocks)), BLOCK)
    active = np.where(task, 3 + np.floor(4 * engagement), 2)[:, None] > np.arange(6)
    regions = _drifting(2, 0.3, random), _drifting(6, 0.3, random) * active
    drive = np.hstack(
        [latents @ random.standard_normal((latents.shape[1], units // 2)) for latents in regions]
    )
    rates = np.logaddexp(0, 1 + 0.5 * drive) + 0.005 * random.standard_normal(drive.shape)
    score = task * (0.25 + engagement) + 0.2 * _drifting(1, 0.99, random)[:, 0]
    facts = {"state": np.where(task, "task", "rest").tolist(), "score": score.tolist()}
    return Population([rates], _names("A", units // 2) + _names("B", units // 2), False, row_facts=facts)
