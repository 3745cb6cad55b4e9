"""Find where an estimate stops depending on the scale."""

import numpy as np

from dimflow.core.arrays import FloatArray

FLAT_WITHIN = 0.1


def flattest_run(values: FloatArray, fewest: int) -> tuple[slice, bool]:
    """The longest run whose range is within 10% of its mean, and True; else the flattest short run, and False."""
    runs = [
        slice(start, stop) for start in range(len(values)) for stop in range(start + fewest, len(values) + 1)
    ]
    if not runs:
        return slice(0, len(values)), False
    ranges = np.array([np.ptp(values[run]) / values[run].mean() for run in runs])
    flat = [
        (run.stop - run.start, -spread, at)
        for at, (run, spread) in enumerate(zip(runs, ranges, strict=True))
        if spread <= FLAT_WITHIN
    ]
    return (runs[max(flat)[2]], True) if flat else (runs[ranges.argmin()], False)
