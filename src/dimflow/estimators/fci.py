"""The full correlation integral (Erba, Gherardi and Rotondo 2019), and its local form (Fadanni et al.)."""

import numpy as np
from scipy.special import betainc

from dimflow.core.arrays import FloatArray, IntArray
from dimflow.core.errors import InputError
from dimflow.core.neighborhoods import Neighborhoods
from dimflow.core.seeds import generator, subset
from dimflow.search.again import reaching

LEVELS = (np.arange(64) + 0.5) / 64
MOST_POINTS, MOST_MEMBERS, RADIUS_TOLERANCE = 1500, 150, 0.1
CENTRES, SIZES, LARGEST = 100, 9, 5000


def _chords(points: FloatArray, times: IntArray, window: int, most: int) -> FloatArray:
    """Quantiles of a quarter of the squared distance between centred points of length 1."""
    step = -(-len(points) // most)
    centred, times = points[::step] - points.mean(axis=0, dtype=np.float64), times[::step]
    centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300)
    apart = np.triu(np.abs(times - times[:, None]) > window, 1)
    pairs = np.sort((centred @ centred.T)[apart if apart.any() else ~np.tri(len(times), dtype=bool)])
    return (1 - pairs[((1 - LEVELS) * len(pairs)).astype(int)]) / 2


def _fit(chords: FloatArray) -> tuple[FloatArray, FloatArray]:
    """For each row, the dimension that the best sphere spans, and the error, by Gauss-Newton steps."""

    def misfit(logs: FloatArray) -> FloatArray:
        half, radius = np.exp(logs.T[..., None])
        return betainc(half, half, np.clip(chords / radius**2, 0, 1)) - LEVELS

    # The variance of Beta(h, h) is 1 / (8 h + 4).
    start = np.maximum(1 / np.maximum(8 * chords.var(axis=1), 1e-9) - 0.5, 0.05)
    logs = np.column_stack([np.log(start), np.zeros(len(chords))])
    for _ in range(8):
        errors = misfit(logs)
        slopes = np.stack([misfit(logs + step) - errors for step in 1e-6 * np.eye(2)], axis=2) / 1e-6
        logs -= np.clip((np.linalg.pinv(slopes) @ errors[..., None])[..., 0], [-0.5, -0.05], [0.5, 0.05])
    fits = np.abs(np.exp(logs[:, 1]) - 1) <= RADIUS_TOLERANCE
    return 2 * np.exp(logs[:, 0]) + 1, np.where(fits, np.sqrt(np.mean(misfit(logs) ** 2, axis=1)), 1)


def fci(near: Neighborhoods) -> float:
    [value], [error] = _fit(
        _chords(near.coordinates(), near.times[near.rows], near.window, MOST_POINTS)[None]
    )
    if error == 1:
        raise InputError(
            "no sphere fits the distances between these points, so FCI has no answer. Use local_fci."
        )
    return value


def local_values(near: Neighborhoods) -> FloatArray:
    """FCI in the neighbourhoods, of every size, that are flat and that fit well."""
    near.require_coordinates()
    near, n = reaching(near, 1), len(near.rows)
    spacing = np.zeros(len(near.points))
    spacing[near.rows] = near.distances[:, 0]
    sizes = np.geomspace(SIZES, max(SIZES, min(n, LARGEST)), SIZES + 1)[:-1].astype(int)
    far = reaching(near, sizes[-1] - 1, subset(n, CENTRES, generator(0, "local_fci")))
    far.require(SIZES - 1)
    chords, flat = [], []
    for members in np.column_stack([far.queries, far.indices]):
        around = near.points[members].astype(np.float64)
        for size in sizes:
            chords.append(_chords(around[:size], near.times[members[:size]], near.window, MOST_MEMBERS))
            # The centroid of a curved neighbourhood lies away from all of its members.
            hollow = np.linalg.norm(around[:size] - around[:size].mean(axis=0), axis=1).min()
            flat.append(hollow < 2 * spacing[members[:size]].mean())
    values, errors = _fit(np.array(chords))
    good = np.percentile(errors.reshape(-1, SIZES), 99, axis=0).min()
    return values[np.array(flat) & (errors < good)]


def local_fci(near: Neighborhoods) -> float:
    if not len(values := local_values(near)):
        raise InputError(
            "no neighbourhood is both flat and well fitted, so local FCI has no answer. Use more points."
        )
    width = max(0.3, 0.02 * float(np.median(values)))
    places = np.linspace(values.min(), np.percentile(values, 99), 1000)
    return float(places[np.exp(-0.5 * ((places[:, None] - values) / width) ** 2).sum(axis=1).argmax()])
