"""How far the numbers can be trusted: coverage of the intervals, screening, and the error of queries."""

import warnings
from collections.abc import Callable
from contextlib import suppress

import inputs
import numpy as np
from scipy.signal import lfilter
from timing import Rows

import dimflow
from dimflow.simulate.manifolds import generate

REPEATS, N = 200, 600
NAMES = ["mle", "mom", "tle", "twonn", "gride"]


def coverage() -> Rows:
    random = np.random.default_rng(0)
    shapes = [("swiss_roll", 2), ("torus", 3), ("sphere", 5), ("cube", 10), ("gaussian", 20)]
    draws = {
        f"{shape}, d = {d}": lambda shape=shape, d=d: generate(shape, N, d, None, 0, random)
        for shape, d in shapes
    }
    draws["Student's t, d = 4"] = lambda: random.standard_t(3, (N, 4))
    draws["AR(1), rho = 0.9, d = 6, in blocks"] = lambda: lfilter(
        [1], [1, -0.9], random.normal(size=(5 * N + 100, 6)), axis=0
    )[100:]
    rows = []
    for name, draw in draws.items():
        options = {"temporal": "auto", "stride": 3} if name.startswith("AR") else {}
        tables = [
            dimflow.estimate(draw(), NAMES, 20, interval=True, seed=seed, **options)
            for seed in range(REPEATS)
        ]
        ids, lows, highs = (
            np.array([table[column] for table in tables]) for column in ("id", "ci_low", "ci_high")
        )
        covered = ((lows <= ids.mean(axis=0)) & (ids.mean(axis=0) <= highs)).mean(axis=0)
        rows.append(
            {"Distribution": name}
            | {estimator: f"{share:.1%}" for estimator, share in zip(NAMES, covered, strict=True)}
        )
    return rows


def queries() -> Rows:
    rows = []
    for name, points in ("EEG, 75,000 x 61", inputs.eeg()), ("EEG, another subject", inputs.other_eeg()):
        local = {estimator: dimflow.local_estimates(points, estimator, 20) for estimator in NAMES[:3]}
        for count in 2000, 5000:
            errors = {
                estimator: values.std() / values.mean() * np.sqrt(1 / count - 1 / len(values))
                for estimator, values in local.items()
            }
            rows.append(
                {"Input": name, "Queries": f"{count:,}"}
                | {estimator: f"{error:.2%}" for estimator, error in errors.items()}
            )
    return rows


def screening() -> Rows:
    """How often every estimator stays within 10% of its clean value, with screening and without."""
    random, names = (
        np.random.default_rng(2027),
        ["mle", "mom", "tle", "twonn", "gride", "correlation", "pca", "lpca"],
    )
    shapes = [("swiss_roll", 2), ("torus", 3), ("sphere", 6), ("cube", 10), ("gaussian", 20)]

    def appended(make: Callable[[np.ndarray], np.ndarray]) -> Callable[[np.ndarray], np.ndarray]:
        return lambda points: np.vstack([points, make(points[: len(points) // 100])])

    def noise(rows: np.ndarray, size: float) -> np.ndarray:
        return size * rows.std() * random.normal(size=rows.shape)

    def bursts(size: float) -> Callable[[np.ndarray], np.ndarray]:
        return lambda points: points + noise(points, size) * (np.arange(len(points)) % 1000 > 929)[:, None]

    faults = {
        "1% of rows with a cell of -9999": appended(
            lambda rows: np.where(np.eye(*rows.shape)[::-1], -9999, rows)
        ),
        "1% of rows with noise of the data's own size": appended(lambda rows: rows + noise(rows, 1)),
        "1% of rows with noise of 5 times that": appended(lambda rows: rows + noise(rows, 5)),
        "1% of rows again, through float16": appended(lambda rows: rows.astype(np.float16)),
        "1% of rows again, with noise of 1%": appended(lambda rows: rows + noise(rows, 0.01)),
        "Bursts in 7% of a series, of its own size": bursts(1),
        "Bursts in 7% of a series, of 10 times that": bursts(10),
    }
    rows = []
    for name, spoil in faults.items():
        held, flagged, temporal = {True: [], False: []}, 0, "auto" if name.startswith("Bursts") else "none"
        for shape, dimension in shapes * 4:
            clean = generate(shape, 2000, dimension, 30, 0, random)
            expected, dirty = dimflow.estimate(clean, names, 20, temporal=temporal), spoil(clean)
            flagged += bool(expected.attrs)
            for screen, changes in held.items():
                # A refusal counts as a miss.
                changes.append(np.inf)
                with warnings.catch_warnings(action="ignore"), suppress(ValueError):
                    found = dimflow.estimate(dirty, names, 20, temporal=temporal, screen=screen)
                    changes[-1] = np.abs(found["id"] / expected["id"] - 1).max()
        rows.append(
            {"Fault": name}
            | {
                title: f"{sum(change <= 0.1 for change in changes)} of 20"
                for title, changes in zip(["Screened", "Not screened"], held.values(), strict=True)
            }
            | {"Clean sets that lost a row": str(flagged)}
        )
    return rows
