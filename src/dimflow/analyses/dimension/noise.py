"""Step 1: find the noise in the spectrum, and keep the principal components above it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import chdtri

from dimflow.analyses.dimension.scales import in_coordinates
from dimflow.core.arrays import FloatArray
from dimflow.sampling.sample import Sample

Noise = Literal["none", "equal", "unequal", "correlated"]
# A floor has at least so many components. The signal stands clear of it if its weakest is so many times the next.
FEWEST_NOISY, CLEAR, VERY_CLEAR = 3, 2, 4
# Without such a step, the signal must hold this share of the variance, and its strongest be so many times the floor.
LEAST_SHARE, STANDS_OUT = 0.2, 3
MOST_CORRELATED, MOST_FOLLOWING = 0.12, 0.3
# A few last components are noise after a steep step, or after a sheer one if they are not bell-shaped.
STEEP, SHEER = 16, 1000
PROBES = 100


class Signal(NamedTuple):
    # The points along the components that were kept, and the variance of each.
    scores: FloatArray
    variances: FloatArray
    # The number of dimensions that the data spans, noise included.
    span: int
    noise: Noise
    # The variance of the noise along one component.
    floor: float
    counts: bool


class Spectrum(NamedTuple):
    variances: FloatArray
    # The points' coordinates are their centred values times these.
    axes: FloatArray


class Cut(NamedTuple):
    spectrum: Spectrum
    kept: int
    noise: Noise


def _spectrum(covariance: FloatArray, precision: float) -> Spectrum:
    variances, axes = (part[..., ::-1] for part in np.linalg.eigh(covariance))
    real = variances > precision * variances[0]
    return Spectrum(variances[real], axes[:, real])


def above_floor(variances: FloatArray, n: int, columns: int) -> int:
    """How many components exceed the edge that Marchenko and Pastur's law gives for the rest."""
    kept = np.arange(len(variances))
    rest, rows = columns - kept, np.maximum(n - 1 - kept, 1)
    floor = np.cumsum(variances[::-1])[::-1] / rest * (n - 1) / rows
    # The largest eigenvalue of pure noise passes the edge by this much about once in a thousand (Tracy and Widom).
    roots = np.sqrt(rest) + np.sqrt(rows)
    edge = (roots**2 + 3.3 * roots * (rest**-0.5 + rows**-0.5) ** (1 / 3)) / (n - 1)
    return int(np.argmax(variances <= floor * edge))


def _by_private_noise(covariance: FloatArray, n: int) -> Spectrum:
    """In units of each column's own noise, found as in factor analysis."""
    width = len(covariance)
    spreads = np.sqrt(covariance.diagonal())
    if n > 2 * width:
        spreads = spreads / np.sqrt(np.linalg.inv(covariance / np.outer(spreads, spreads)).diagonal())
    for _ in range(6):
        variances, axes = _spectrum(covariance / np.outer(spreads, spreads), 1e-14)
        found = Spectrum(variances, axes / spreads[:, None])
        # With more factors than this, the model would fit any covariance.
        kept = min(above_floor(variances, n, width), width // 2, max(1, width - 4))
        left = 1 - np.square(axes[:, :kept]).sum(axis=1)
        # A column that is nearly a component by itself tells nothing of its noise.
        private = (np.square(axes[:, kept:]) @ variances[kept:] + 0.01 * variances[kept:].mean()) / (
            left + 0.01
        )
        spreads = spreads * np.sqrt(private)
        if np.ptp(np.log(private)) < 0.05:
            break
    return found


def _is_beneath_every_scale(sample: Sample, scores: FloatArray, tail: FloatArray) -> bool:
    """Noise parts even the nearest neighbours, where the weak directions of a mixture or a heavy tail do not."""
    nearest = in_coordinates(sample, scores, PROBES).neighbors(1).distances[:, 0]
    freedom = tail.sum() ** 2 / (tail @ tail)
    by_chance = 2 * tail.sum() * chdtri(freedom, 1 - 1 / len(scores)) / freedom
    return bool(np.median(nearest) ** 2 > 0.7 * by_chance)


def _follows(sample: Sample, strong: FloatArray, weak: FloatArray) -> bool:
    """Curvature makes neighbours in the strong components alike in the weak ones, and noise does not."""
    near = in_coordinates(sample, strong, 3 * PROBES).neighbors(1)
    own = weak[near.queries]
    return bool(np.sum(own * weak[near.indices[:, 0]]) > MOST_FOLLOWING * np.sum(own**2))


def _are_independent(points: FloatArray, scaled: Spectrum, n: int) -> bool:
    """Principal components are uncorrelated too, but less so than chance allows, or their sizes go together."""
    if n <= 3 * (width := points.shape[1]) or scaled.variances.var() < 0.1 * width / len(points):
        return False
    sizes = np.abs(points)
    sizes -= sizes.mean(axis=0)
    sizes /= sizes.std(axis=0).clip(1e-300)
    return not above_floor(np.linalg.eigvalsh(sizes.T @ sizes / len(sizes))[::-1], n, width)


def _thin_end(points: FloatArray, spectrum: Spectrum) -> int:
    """How many last components are noise, though too few to show as a floor. Noise would span every column."""
    if not 1 < (span := len(variances := spectrum.variances)) == points.shape[1]:
        return 0
    steps = (variances[:-1] / variances[1:])[::-1][: max(FEWEST_NOISY, span - 2 * span // 3)]
    scores = points @ spectrum.axes[:, -(thin := int(steps.argmax()) + 1)]
    return thin * bool(steps.max() > (STEEP if np.mean(scores**4) > 2.3 * np.mean(scores**2) ** 2 else SHEER))


def _floors(
    points: FloatArray, plain: Spectrum, covariance: FloatArray | None, n: int, columns: int, counts: bool
) -> Iterator[Cut]:
    """The ways to part signal from noise that the spectrum allows, the likeliest first."""

    def is_floor(variances: FloatArray, kept: int) -> bool:
        if not 0 < kept <= len(variances) - FEWEST_NOISY:
            return False
        weighty = counts or variances[:kept].sum() > LEAST_SHARE * variances.sum()
        long = kept <= len(variances) / 2 and weighty and variances[0] > STANDS_OUT * variances[kept:].mean()
        return bool(variances[kept - 1] > CLEAR * variances[kept] or long or counts)

    span, kept = len(plain.variances), above_floor(plain.variances, n, columns)
    steps = plain.variances[:-1] / plain.variances[1:]
    thin = 0 if counts or n <= 3 * span else _thin_end(points, plain)
    equal = not counts and is_floor(plain.variances, kept)
    if equal and steps[kept - 1] > CLEAR:
        yield Cut(plain, kept, "equal")
    if covariance is not None and span == len(covariance) > FEWEST_NOISY:
        scaled = _by_private_noise(covariance, n)
        fewer = above_floor(scaled.variances, n, span)
        # A signal that all but fills the columns can be scaled to look like a floor, with a hole beneath it.
        rest = scaled.variances[fewer:]
        flat = counts or rest[-1] > 0.7 * np.median(rest) * max(0, 1 - np.sqrt(len(rest) / n)) ** 2
        if flat and is_floor(scaled.variances, fewer) and not (equal and kept <= 1.2 * fewer + 1):
            yield Cut(scaled, fewer, "unequal")
        if not fewer and (counts or (steps.max() < VERY_CLEAR and _are_independent(points, scaled, n))):
            # The columns share nothing, so each is a dimension.
            yield Cut(scaled, span, "none")
    # Where most of what stands above a floor barely does so, the floor is only the end of a slow decay.
    equal = equal and np.median(plain.variances[:kept]) > CLEAR * plain.variances[kept]
    if equal or (counts and covariance is None and kept):
        yield Cut(plain, kept, "equal")
    for step in np.flatnonzero(steps[: max(0, min(span - thin - FEWEST_NOISY, 2 * span // 3))] > VERY_CLEAR)[
        -1:
    ]:
        # Noise is small beside the signal, and spread over many directions.
        tail = plain.variances[step + 1 :]
        if tail.sum() < MOST_CORRELATED * plain.variances.sum() and 5 * tail.sum() ** 2 > len(tail) * (
            tail @ tail
        ):
            yield Cut(plain, int(step) + 1, "correlated")
    if thin:
        yield Cut(plain, span - thin, "correlated")


def signal_of(sample: Sample) -> Signal:
    points = sample.coordinates
    probes = points[:: max(1, len(points) // 500)]
    counts = bool(
        (probes >= 0).all()
        and (probes == np.round(probes)).all()
        and probes.var(axis=0).sum() < 12 * probes.mean(axis=0).sum()
    )
    # Anscombe's transform evens out the noise of Poisson counts.
    centred = np.sqrt(points + 0.375, dtype=np.float64) if counts else points.astype(np.float64)
    centred = centred[:, np.ptp(centred, axis=0) > 0]
    centred -= centred.mean(axis=0)
    centred /= np.abs(centred).max()
    (n, width), lengths = centred.shape, np.linalg.norm(centred, axis=1)
    # Heavy tails would scatter the eigenvalues further than the law allows.
    tamed = centred * np.minimum(1, 2 * np.median(lengths) / np.maximum(lengths, 1e-300))[:, None]
    precision, covariance = 1e-13 if points.dtype == np.float64 else 1e-11, None
    if width < n:
        plain = _spectrum(covariance := tamed.T @ tamed / (n - 1), precision)
    else:
        variances, axes = _spectrum(tamed @ tamed.T / (n - 1), precision)
        plain = Spectrum(variances[: n - 1], (tamed.T @ axes / np.sqrt(variances * (n - 1)))[:, : n - 1])
    span = len(plain.variances)
    columns = width if span == n - 1 else span
    for (variances, axes), kept, noise in _floors(
        tamed, plain, covariance, _worth(sample, tamed @ plain.axes[:, span // 2 :]), columns, counts
    ):
        scores = centred @ axes
        if noise == "correlated" and _follows(sample, scores[:, :kept], scores[:, kept:]):
            continue
        if kept == span or _is_beneath_every_scale(sample, scores, variances[kept:]):
            return Signal(
                scores[:, :kept],
                variances[:kept],
                columns,
                noise,
                variances[kept:].sum() / max(columns - kept, 1),
                counts,
            )
    return Signal(centred @ plain.axes, plain.variances, columns, "none", 0, counts)


def _worth(sample: Sample, weak: FloatArray) -> int:
    """The number of independent rows that the weak components amount to (Bartlett's formula)."""
    if sample.order == "independent":
        return len(weak)
    weak = weak[:, :32] / weak[:, :32].std(axis=0)
    memory = [np.mean(weak[lag:] * weak[:-lag]) ** 2 for lag in range(1, min(20, len(weak) // 4))]
    return max(8, int(len(weak) / (1 + 2 * sum(memory))))
