"""The search and the sweep on the CPU, side by side with the peers."""

import tempfile
import warnings
from pathlib import Path

import inputs
import numpy as np
import pandas as pd
from timing import THREADS, Rows, against, in_child, seconds, timed

import dimflow
from workflow import timed_study

K, KS = 100, range(10, 101, 10)
TLE_POINTS = 2000
TREE_UP_TO_COLUMNS = 16


def by_faiss(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    import faiss

    index = faiss.IndexFlatL2(points.shape[1])
    index.add(points)
    squares, indices = index.search(points, K + 1)
    return np.sqrt(np.maximum(squares[:, 1:], 0)), indices[:, 1:]


def by_scikit_learn(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.neighbors import NearestNeighbors

    return NearestNeighbors(n_neighbors=K, n_jobs=THREADS).fit(points).kneighbors()


def by_kdtree(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from scipy.spatial import KDTree

    distances, indices = KDTree(points).query(points, K + 1, workers=THREADS)
    return distances[:, 1:], indices[:, 1:]


def require_exact(points: np.ndarray, distances: np.ndarray) -> None:
    from scipy.spatial.distance import cdist

    probes = np.linspace(0, len(points) - 1, 20).astype(int)
    np.testing.assert_allclose(
        distances[probes], np.sort(cdist(points[probes], points))[:, 1 : distances.shape[1] + 1], rtol=1e-10
    )


def neighbors() -> Rows:
    cases = [
        ("EEG", inputs.eeg(), False),
        ("EEG, another subject", inputs.other_eeg(), False),
        ("CIFAR-10", inputs.cifar(), False),
        ("CIFAR-10, turned", inputs.cifar_turned(), False),
        ("ResNet-50 embeddings", inputs.embeddings(), True),
        ("Tight clusters far apart", inputs.clusters(50_000, 5), True),
        *(
            ("Noise", inputs.noise(*shape), True)
            for shape in [
                (1000, 3),
                (1000, 64),
                (1000, 512),
                (1000, 2048),
                (2000, 1024),
                (5000, 512),
                (20_000, 10),
                (20_000, 128),
                (50_000, 6),
                (200_000, 3),
            ]
        ),
    ]
    rows = []
    for name, points, against_all in cases:
        ours, (distances, _) = timed(lambda points=points: dimflow.neighbors(points, K, device="cpu"))
        require_exact(points, distances)
        # In float32, faiss gets the clusters' distances wrong.
        peers = {"faiss": by_faiss} if len(points) < 100_000 and "clusters" not in name else {}
        peers |= {"scikit-learn": by_scikit_learn} if against_all else {}
        peers |= {"KDTree": by_kdtree} if points.shape[1] <= TREE_UP_TO_COLUMNS else {}
        times = {}
        for peer, search in peers.items():
            times[peer], (theirs, _) = timed(lambda search=search, points=points: search(points))
            np.testing.assert_allclose(theirs[:, -1], distances[:, -1], rtol=1e-3)
        best = min(times, key=times.get)
        row = {
            "Input": f"{name}, {len(points):,} x {points.shape[1]:,}",
            "dimflow": seconds(ours),
            "Best peer": f"{best} {seconds(times[best])}",
        }
        rows.append(row | against(times[best] / ours))
    return rows


def torchid_sweep(points, distances, indices, tle_rows, batch: int):
    """Its own formulas on a search that it is given: the MLE and MOM at every k, and a function that runs TLE."""
    import torch
    from torchid.estimators.tle import _tle_batch
    from torchid.primitives import gather_neighbors

    def tle():
        local = [
            [_tle_batch(around[:, :k], distances[rows, :k], epsilon=1e-4) for k in KS]
            for rows in tle_rows.split(batch)
            for around in [gather_neighbors(points, indices[rows])]
        ]
        return torch.cat([torch.stack(part) for part in local], 1).mean(1).cpu().numpy()

    def simple():
        means = [distances[:, :k].mean(1) for k in KS]
        mle = [(1 / (distances[:, k - 1 : k] / distances[:, : k - 1]).log().mean(1)).mean() for k in KS]
        return (
            torch.stack(
                mle
                + [(mean / (distances[:, k - 1] - mean)).mean() for k, mean in zip(KS, means, strict=True)]
            )
            .cpu()
            .numpy()
        )

    return simple, tle


def peer_sweeps(points: np.ndarray, ours: np.ndarray) -> dict[str, float]:
    """Each peer's time from one faiss search. TLE is timed on 2,000 points and scaled, at its best batch size."""
    import skdim
    import torch

    search, (distances, indices) = timed(lambda: by_faiss(points))
    chosen = np.random.default_rng(0).permutation(len(points))[:TLE_POINTS]
    tensors = [
        torch.from_numpy(np.ascontiguousarray(array)) for array in (points, distances, indices, chosen)
    ]
    times = {}
    expected = dimflow.local_estimates(points, "tle", K)[chosen].mean()
    for batch in 32, 128, TLE_POINTS:
        simple, tle = torchid_sweep(*tensors, batch)
        (rest, values), (slow, tles) = timed(simple), timed(tle, 1)
        np.testing.assert_allclose([*values, tles[-1]], [*ours[:20], expected], rtol=2e-3)
        times["torchid"] = search + rest + slow * len(points) / TLE_POINTS
        times["torchid, best batch"] = min(times.get("torchid, best batch", np.inf), times["torchid"])
    with warnings.catch_warnings(action="ignore"):
        peer = skdim.id.TLE()
        slow, _ = timed(
            lambda: [
                peer._idtle(points[indices[row, :k]], distances[[row], :k])
                for k in KS
                for row in chosen[:300]
            ],
            1,
        )
    # It is credited with perfect use of every core, and with no time at all for the MLE and MOM.
    return times | {"scikit-dimension": search + slow * len(points) / 300 / THREADS}


def workflow_sweep(path: Path, expected: pd.DataFrame) -> float:
    """The best of three runs, each in an empty folder, from the command to estimates.tsv."""
    config = {"datasets": {"eeg": {"kind": "matrix", "path": str(path)}}, "analyses": {"intervals": False}}
    times, target = [], "results/study/estimates.tsv"
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            times.append(timed_study(Path(folder), config, target))
            np.testing.assert_allclose(pd.read_table(Path(folder, target))["id"], expected["id"], rtol=1e-6)
    return min(times)


def sweep() -> Rows:
    rows = []
    cases = {
        "EEG": inputs.eeg(),
        "EEG, another subject": inputs.other_eeg(),
        "CIFAR-10": inputs.cifar(),
        "ResNet-50 embeddings": inputs.embeddings(),
        "Noise, 20,000 x 10": inputs.noise(20_000, 10),
    }
    for name, points in cases.items():
        ours, table = timed(lambda points=points: dimflow.estimate(points, device="cpu"), 8)
        peers = peer_sweeps(points, table["id"].to_numpy())
        shown = {peer: seconds(time) for peer, time in peers.items()}
        with tempfile.TemporaryDirectory() as folder:
            np.save(path := Path(folder) / "points.npy", points)
            _, peak, _ = in_child(f"import dimflow, numpy; dimflow.estimate(numpy.load({str(path)!r}))")
            rows.append(
                {"Input": name, "Through": "Python", "dimflow": seconds(ours)}
                | shown
                | against(min(peers.values()) / ours)
                | {"Peak memory": f"{peak:.2f} GB"}
            )
            if name == "EEG":
                whole = workflow_sweep(path, table)
                rows.append(
                    {"Input": name, "Through": "workflow", "dimflow": seconds(whole)}
                    | shown
                    | against(min(peers.values()) / whole)
                )
    return rows


def limits() -> Rows:
    """How near each kernel comes to the processor's float32 matrix product."""
    from dimflow.estimators.run import dimensions
    from dimflow.inputs import as_sample

    square = inputs.noise(3000, 3000)
    peak = 2 * 3000**3 / timed(lambda: square @ square)[0]
    rows = [{"Kernel": "Matrix product, 3,000 cubed", "GFLOP/s": f"{peak / 1e9:.0f}", "Of the limit": "100%"}]
    for name, points in (
        ("EEG", inputs.eeg()),
        ("CIFAR-10", inputs.cifar()),
        ("noise 20,000 x 128", inputs.noise(20_000, 128)),
    ):
        (n, d), near = points.shape, as_sample(points, device="cpu").neighbors(K)
        rates = {
            f"Search, {name}": (
                n * n * d / timed(lambda points=points: dimflow.neighbors(points, K, device="cpu"))[0]
            ),
            f"TLE at ten k, {name}": (
                2 * n * K * K * d / timed(lambda near=near: dimensions("tle", "tle", near, list(KS)))[0]
            ),
        }
        rows += [
            {"Kernel": kernel, "GFLOP/s": f"{rate / 1e9:.0f}", "Of the limit": f"{rate / peak:.0%}"}
            for kernel, rate in rates.items()
        ]
    return rows
