"""Measure, and even out, what shifts a recording's dimension without any change in the brain."""

from collections.abc import Callable
from statistics import mode

import numpy as np
from scipy import fft

from dimflow.core.arrays import FloatArray, slabs
from dimflow.core.errors import InputError
from dimflow.kinds.rank import covariance_of, null_space
from dimflow.kinds.recordings.sensors import UNITS, by_type

MAINS, MOST_PIECES = (50, 60), 60


def _floor(covariance: FloatArray) -> float:
    """The mean of the lowest quarter of the principal variances that were not lost."""
    values = np.linalg.eigvalsh(covariance)[null_space(covariance).shape[1] :]
    return float(values[: -(-len(values) // 4)].mean())


def _mains(points: FloatArray, segments: list[list[int]], rate: float) -> dict[str, float]:
    """The channels' mean share of power that stands out at the mains frequency and its harmonics."""
    lengths = [length for _, length in segments]
    size = min(round(2 * rate), max(lengths))
    starts = [
        start + at
        for start, length in zip(np.cumsum([0, *lengths]), lengths, strict=False)
        for at in range(0, length - size + 1, size)
    ]
    pieces = points[np.add.outer(starts[:: -(-len(starts) // MOST_PIECES)], np.arange(size))]
    pieces = (pieces - pieces.mean(axis=1, keepdims=True)) * np.hanning(size)[:, None]
    power = np.square(np.abs(fft.rfft(pieces, axis=1))).mean(axis=0)
    power, reach, shares = (power / power.sum(axis=0).clip(1e-300)).mean(axis=1), max(1, 2 * rate / size), {}
    for mains in MAINS:
        apart = [
            np.abs(fft.rfftfreq(size, 1 / rate) - line) for line in np.arange(mains, rate / 2 - 1, mains)
        ]
        peaks = [
            power[own <= reach] - np.median(power[(own > reach) & (own <= 4 * reach)])
            for own in apart
            if size >= 16
        ]
        shares[mains] = max(0.0, float(sum(peak.sum() for peak in peaks)))
    return {"mains": max(shares.values()), "mains_hz": max(shares, key=shares.__getitem__)}


def measured(
    points: FloatArray, segments: list[list[int]], types: list[str], rate: float
) -> dict[str, float]:
    """Of filtered points in their own units. Amplitudes are those of the commonest type of sensor."""
    found = _mains(points, segments, rate)
    if not 2 <= points.shape[1] < len(points) / 2:
        return found
    covariance, members = covariance_of(points), by_type(types)[kind := mode(types)]
    own = covariance[np.ix_(members, members)] / UNITS.get(kind, ("", 1))[1] ** 2
    common, floor, usual = max(own.mean(), 0), max(_floor(own), 0), own.diagonal().mean()
    found |= {
        "mains_size": (found["mains"] * usual) ** 0.5,
        "rank": len(covariance) - null_space(covariance).shape[1],
    }
    return found | {
        "reference": common / usual,
        "common_size": common**0.5,
        "noise_floor": floor**0.5,
        "noise_share": floor / usual,
    }


def _transform(points: FloatArray, matrix: FloatArray) -> None:
    for slab in slabs(*points.shape):
        points[slab] = points[slab] @ matrix


def remove_along(points: FloatArray, lost: FloatArray) -> None:
    """In place: regress out the signals that have these weights. That repeats another recording's ICA cleaning."""
    covariance = covariance_of(points)
    spreads = np.sqrt(covariance.diagonal())[:, None]
    axes, sizes, _ = np.linalg.svd(
        lost * spreads / np.linalg.norm(lost * spreads, axis=0), full_matrices=False
    )
    weights = axes[:, sizes > 0.02] / spreads
    variances, turn = np.linalg.eigh(weights.T @ covariance @ weights)
    # What this recording has lost as well leaves only rounding to regress on.
    own = null_space(covariance) * spreads
    least = 30 * max(np.linalg.eigvalsh(covariance / spreads / spreads.T)[: own.shape[1]], default=0)
    weights = weights @ turn[:, kept := variances > max(least, 1e-9)] / np.sqrt(variances[kept])
    if weights.shape[1] + own.shape[1] >= len(covariance):
        raise InputError("the subject's recordings have no component in common. Remove 'rank'.")
    _transform(points, np.eye(len(covariance)) - weights @ weights.T @ covariance)


def keep_strongest(points: FloatArray, rank: int) -> None:
    """In place: keep so many principal components of the correlations."""
    covariance = covariance_of(points)
    if rank > (own := len(covariance) - null_space(covariance).shape[1]):
        raise InputError(f"its rank is only {own}, below the {rank} asked for. Lower 'rank'.")
    spreads = np.sqrt(covariance.diagonal())[:, None]
    axes = np.linalg.eigh(covariance / spreads / spreads.T)[1][:, -rank:]
    _transform(points, (axes / spreads) @ (axes * spreads).T)


def raise_floor(
    points: FloatArray, types: list[str], level: float, shaped: Callable[[FloatArray], FloatArray]
) -> None:
    """In place: add white noise, filtered as the signal was, until the floor is at `level`."""
    if len(by_type(types)) > 1:
        raise InputError("'noise_floor' takes one type of sensor. Choose one in 'channels'.")
    covariance, wanted = covariance_of(points), (level * UNITS.get(types[0], ("", 1))[1]) ** 2
    if (lacking := wanted - _floor(covariance)) > 0:
        noise = shaped(np.random.default_rng(0).normal(size=points.shape[::-1])).T
        # Along what the recording has lost, noise would restore its rank.
        lost = np.linalg.qr(null_space(covariance)).Q
        points += (noise - noise @ lost @ lost.T) * np.sqrt(lacking / noise.var())
