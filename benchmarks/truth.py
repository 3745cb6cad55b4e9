"""How near each estimator comes to the true dimension, and what `dimension` costs."""

import warnings
from collections.abc import Iterator
from contextlib import suppress

import families
import inputs
import numpy as np
from skdim.datasets import BenchmarkManifolds
from timing import Rows, seconds, timed

import dimflow

OTHERS = {
    "mle": 20,
    "tle": 20,
    "twonn": 20,
    "gride": 20,
    "abide": 20,
    "fci": 20,
    "local_fci": 20,
    "ess": 50,
    "fishers": 20,
}
Sets = Iterator[tuple[int, np.ndarray]]


def _drawn(makers: dict, n: int, noise: str = "") -> Sets:
    random = np.random.default_rng(2027)
    for d, make in makers.values():
        points = make(n, random)
        yield d, families.with_noise(points, noise, random) if noise else points


def _published() -> Sets:
    manifolds = BenchmarkManifolds(random_state=2027)
    for name, points in manifolds.generate(n=2500).items():
        yield int(manifolds.truth.loc[name, "Intrinsic Dimension"]), points


def _others(sets: list[tuple[int, np.ndarray]]) -> dict[str, str]:
    """Mean errors over the sets that each estimator answers for, with a star if it refused any."""
    cells = {}
    for name, k in OTHERS.items():
        errors = []
        for d, points in sets:
            with suppress(ValueError):
                errors.append(
                    abs(
                        dimflow.estimate(points, name, k, queries=None if name != "ess" else 200)["id"][0] / d
                        - 1
                    )
                )
        cells[f"`{name}`"] = f"{np.mean(errors):.1%}" + "\\*" * (len(errors) < len(sets))
    return cells


def accuracy() -> Rows:
    warnings.simplefilter("ignore")
    kept = families.HELD_OUT
    columns = {
        "Benchmark": _published(),
        "Held out": _drawn(kept, 2500),
        "Equal noise": _drawn(kept, 2500, "equal"),
        "Unequal": _drawn(kept, 2500, "unequal"),
        "Correlated": _drawn(kept, 2500, "correlated"),
        "Counts": _drawn(families.HELD_OUT_COUNTS, 2500),
        "n = 300": _drawn(kept, 300),
        "n = 20,000": _drawn(kept, 20_000),
    }
    rows: dict[str, dict[str, str]] = {}
    for title, drawn in columns.items():
        sets = list(drawn)
        found = [(d, dimflow.dimension(points)) for d, points in sets]
        cells = {
            "**`dimension`**": f"**{np.mean([abs(one.id / d - 1) for d, one in found]):.1%}**",
            "Its range holds the truth": f"{sum(one.low <= d <= one.high for d, one in found)} of {len(found)}",
            "Its median high / low": f"{np.median([one.high / one.low for _, one in found]):.2f}",
        }
        for name, cell in (cells | _others(sets)).items():
            rows.setdefault(name, {"Mean error": name})[title] = cell
    return list(rows.values())


def dimension() -> Rows:
    warnings.simplefilter("ignore")
    random = np.random.default_rng(7)
    sets = {
        f"Simulated, {n:,} x {width}": np.tanh(
            random.normal(size=(n, 12)) @ random.normal(size=(12, width)) / 4
        )
        + 0.05 * random.normal(size=(n, width))
        for n, width in [(2500, 60), (2500, 768), (20_000, 256), (200_000, 64)]
    }
    rows = []
    for name, points in (sets | {"EEG, 75,000 x 61": inputs.eeg()}).items():
        own, sweep = (
            timed(lambda work=work, points=points: work(points))[0]
            for work in (dimflow.dimension, dimflow.estimate)
        )
        rows.append(
            {
                "Input": name,
                "`dimension`": seconds(own),
                "The default sweep": seconds(sweep),
                "Ratio": f"{own / sweep:.1f}",
            }
        )
    return rows
