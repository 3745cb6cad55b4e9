"""What the controls cost beside one search, and the other estimators and comparisons beside their peers."""

import os
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import inputs
import numpy as np
import skdim
from timing import Rows, against, seconds, timed

import dimflow
from dimflow.estimators.danco import _in_a_ball
from workflow import timed_study

DADAPY = """
import sys, time, numpy
from dadapy.metric_comparisons import MetricComparisons
a, b = numpy.load(sys.argv[1]).values()
started, own = time.perf_counter(), MetricComparisons(a, maxk=30, n_jobs=2)
imbalances = own.return_information_imbalace(b, k=1, subset_size=len(a), repeats=1)
print(own.return_data_overlap(b, k=30), imbalances[0][0], imbalances[1][0], time.perf_counter() - started)
"""


def curved(n: int, width: int, d: int = 12) -> np.ndarray:
    random = np.random.default_rng(n + width)
    return np.tanh(random.normal(size=(n, d)) @ random.normal(size=(d, width)) / 4).astype(np.float32)


def controls() -> Rows:
    warnings.simplefilter("ignore")
    rows = []
    for name, points in {
        "5,000 x 60": curved(5000, 60),
        "10,000 x 512": curved(10_000, 512),
        "EEG": inputs.other_eeg(),
    }.items():
        for work, cell in ("MLE, k = 20", ("mle", 20)), ("TLE, k = 20", ("tle", 20)), ("The sweep", ()):
            alone, both = (
                timed(
                    lambda one=one, cell=cell, points=points: dimflow.estimate(points, *cell, interval=one), 1
                )[0]
                for one in (False, True)
            )
            rows.append(
                {
                    "Work": f"{work}, with its interval",
                    "Input": name,
                    "Time": seconds(both),
                    "Alone": seconds(alone),
                }
                | against(both / alone)
            )
    with tempfile.TemporaryDirectory() as name:
        np.save(Path(name, "large.npy"), points := curved(200_000, 64))
        search = timed(lambda: dimflow.neighbors(points, 100))[0]
        whole = timed_study(Path(name), {"datasets": {"large": {"kind": "matrix", "path": "large.npy"}}})
    row = {
        "Work": "A default study, against its search",
        "Input": "200,000 x 64",
        "Time": seconds(whole),
        "Alone": seconds(search),
    }
    return [*rows, row | against(whole / search)]


def estimators() -> Rows:
    points, rows = curved(2500, 60).astype(float), []
    peers = {
        "ess": (20, lambda: skdim.id.ESS().fit(points, n_neighbors=20).dimension_),
        "danco": (10, lambda: skdim.id.DANCo(random_state=0).fit(points).dimension_),
        "ph": (10, lambda: skdim.id.PH(nsteps=10, subsamples=5, random_state=0).fit(points).dimension_),
    }
    for name, (k, peer) in peers.items():

        def afresh(name: str = name, k: int = k) -> float:
            _in_a_ball.cache_clear()
            return dimflow.estimate(points, name, k)["id"][0]

        (ours, found), (theirs, expected) = timed(afresh), timed(peer)
        np.testing.assert_allclose(found, expected, rtol=0.06 if name == "danco" else 1e-6)
        row = {
            "Estimator": f"`{name}`",
            "Input": "2,500 x 60",
            "dimflow": seconds(ours),
            "scikit-dimension": seconds(theirs),
        }
        rows.append(row | against(theirs / ours) | {"Values": f"{found:.3f}, {expected:.3f}"})
    large = curved(100_000, 60)
    return [
        *rows,
        {
            "Estimator": "`ph`",
            "Input": "100,000 x 60",
            "dimflow": seconds(timed(lambda: dimflow.estimate(large, "ph"))[0]),
        },
    ]


def comparing() -> Rows:
    """DADApy needs an older NumPy, so DADAPY_PYTHON may name the interpreter of another environment."""
    rows = []
    for n in 2000, 8000:
        a = curved(n, 128).astype(float)
        b = np.tanh(a[:, :40] + 0.1 * inputs.noise(n, 40))
        ours, found = timed(lambda a=a, b=b: dimflow.compare(a, b))
        with tempfile.NamedTemporaryFile(suffix=".npz") as file:
            np.savez(file.name, a, b)
            printed = subprocess.check_output(
                [os.environ.get("DADAPY_PYTHON", sys.executable), "-c", DADAPY, file.name]
            )
        *expected, theirs = map(float, printed.split()[-4:])
        np.testing.assert_allclose(found.iloc[0, :3], expected, rtol=1e-6)
        rows.append(
            {"Input": f"{n:,} x 128 and x 40", "dimflow": seconds(ours), "DADApy": seconds(theirs)}
            | against(theirs / ours)
        )
    return rows
