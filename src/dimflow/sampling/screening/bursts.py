"""Short stretches of a time series that are far louder than the rest, or far from every other moment of it."""

from dataclasses import replace

import numpy as np

from dimflow.core.arrays import FloatArray, IntArray, rows_of_spans, slabs
from dimflow.sampling.sample import Sample
from dimflow.sampling.screening.far import far_rows
from dimflow.sampling.screening.spacing import FEWEST_NEIGHBORS, NEIGHBORS, Spacing
from dimflow.sampling.temporal import theiler_window

# Rows over which a level is averaged.
SPAN = 25
# Times the usual amplitude, and times what nearly all of the series stays under.
LOUD, LOUDER_THAN_MOST = 4, 2
# Times the usual neighbourhood radius, local dimension, and step from one sample to the next.
APART, INFLATED, ROUGH = 1.3, 1.5, 1.3
# More than this share of a series is no longer a few bursts, and less than this share of its mean is no matter.
MOST_SHARE, MATTERS = 0.15, 0.04
MOST_PROBES = 8000
FEWEST_ROWS = 200


def without_bursts(sample: Sample) -> Sample:
    """Far rows go too, since they would set the correction for time. A recording comes with its bursts found."""
    if "bursts" in sample.facts:
        return sample.without(bursts=rows_of_spans(sample.facts["bursts"]))
    far = far_rows(sample.points, sample.rows)
    # Alone in time, they are stray rows, and no burst.
    if len(far) and np.mean(np.diff(np.sort(far), prepend=-2) == 1) < 0.5:
        sample = sample.without(isolated=far)
    return sample.without(bursts=np.setdiff1d(burst_rows(sample), sample.gone))


def burst_rows(sample: Sample, zscored: bool = False) -> IntArray:
    """`zscored` says that a burst may have shrunk the rest of its channel, which is then undone."""
    if len(sample.points) < FEWEST_ROWS:
        return np.empty(0, int)
    loud = np.flatnonzero(_loud(sample, zscored))
    return np.union1d(loud, np.flatnonzero(_strange(sample.without(bursts=loud))))


def _running_mean(values: FloatArray, span: int) -> FloatArray:
    # Not by cumulative sums, in which one huge value would swallow all that follow it.
    return np.convolve(np.pad(values, span // 2, "symmetric"), np.full(span, 1 / span), "valid")


def _against_other_trials(sample: Sample, rows: IntArray, levels: FloatArray) -> FloatArray:
    """What every trial does at the same moment is a response, and no burst."""
    segments = sample.segments
    if sample.order != "trials" or segments[-1] < 4:
        return levels
    moments = (rows - np.searchsorted(segments, segments[rows])) // max(1, len(sample.points) // len(rows))
    order = np.lexsort((levels, moments))
    _, firsts, owners, counts = np.unique(moments[order], True, True, True)
    expected = np.empty(len(levels))
    expected[order] = levels[order][firsts + 3 * (counts - 1) // 4][owners]
    return levels / np.maximum(1, expected / np.median(expected))


def _grown(core: np.ndarray, raised: np.ndarray) -> np.ndarray:
    """Each unbroken run of raised values that holds a core one, so that a burst's flanks go with it."""
    run = np.cumsum(~(raised | core))
    return (raised | core) & np.isin(run, run[core])


def _skew(probes: FloatArray) -> float:
    """From 1 to 2: how much further the columns reach above their medians than below, as log-normal rates do."""
    low, middle, high = np.quantile(probes, [0.2, 0.5, 0.8], axis=0)
    return float(np.clip((high - middle).sum() / max((middle - low).sum(), 1e-300), 1, 2))


def _loud(sample: Sample, zscored: bool) -> np.ndarray:
    points, n = sample.patched, len(sample.points)
    probes = points[np.linspace(0, n - 1, min(n, 2000)).astype(int)].astype(np.float64)
    centre = np.median(probes, axis=0)
    spreads = np.quantile(np.abs(probes - centre), 0.75, axis=0)
    if not spreads.any():
        return np.zeros(n, bool)
    spreads = np.where(spreads > 0, spreads, spreads.max()) if zscored else spreads.max()
    with np.errstate(over="ignore"):
        power = np.concatenate(
            [np.square((points[slab] - centre) / spreads).sum(axis=1) for slab in slabs(*points.shape)]
        )
    level = _against_other_trials(sample, np.arange(n), _running_mean(power.clip(max=1e100), SPAN))
    # A series that swings widely by itself, as firing rates do, shows it in its ordinary range, and raises the bar.
    low, usual, most = np.maximum(np.quantile(level, [0.1, 0.5, 1 - MOST_SHARE]), 1e-30)
    by_chance = max(usual + 45 * (usual - low), most * min(most / usual, 5) ** 3 * _skew(probes) ** 4)
    core = level > max(LOUD**2 * usual, LOUDER_THAN_MOST**2 * most, by_chance)
    burst = _grown(core, level > max(3 * usual, most))
    return burst if burst.mean() <= MOST_SHARE else core


def _strange(sample: Sample) -> np.ndarray:
    """A quiet burst in directions that the rest never takes still reads a far higher dimension."""
    nothing, step = np.zeros(len(sample.points), bool), -(-len(sample.rows) // MOST_PROBES)
    window = theiler_window(patched := sample.patched, sample.times)
    probes = replace(sample, rows=sample.rows[::step], window=window, queries=None, searched=None)
    if probes.most_neighbors < max(FEWEST_NEIGHBORS, len(probes.rows) / 2):
        return nothing
    spacing = Spacing(probes.neighbors(NEIGHBORS))
    dimensions = spacing.outer

    def relative(values: FloatArray) -> FloatArray:
        level = _against_other_trials(sample, probes.rows, np.exp(_running_mean(np.log(values), 9)))
        return level / np.median(level)

    apart, inflated = relative(spacing.radii), relative(dimensions)
    # A smooth series wanders far by itself, as its closer half shows; but not in larger steps than usual.
    before = np.abs(probes.rows - 1)
    steps = relative(
        np.linalg.norm(sample.points[probes.rows] - patched[before], axis=1).astype(float) + 1e-300
    )
    unlikely = (apart > np.quantile(apart, 0.1) ** -8) | (
        steps > max(ROUGH, float(np.quantile(steps, 0.1)) ** -3)
    )
    core = unlikely & (apart > APART) & (inflated > INFLATED)
    found = _grown(core, (apart > APART**0.5) & (inflated > INFLATED**0.5))
    if not 0 < found.mean() <= MOST_SHARE or dimensions.mean() < (1 + MATTERS) * dimensions[~found].mean():
        return nothing
    return np.interp(np.arange(len(sample.points)), probes.rows, found) > 0
