"""The engine on a GPU, against torchid there and against dimflow on that machine's CPU.

Both start from a NumPy array and end with results on the host.
"""

import inputs
import numpy as np
import torch
from engine import K, require_exact, torchid_sweep
from timing import Rows, against, seconds, timed

import dimflow


def _cases() -> list[tuple[str, np.ndarray]]:
    return [
        ("EEG", inputs.eeg()),
        ("CIFAR-10", inputs.cifar()),
        ("Noise", inputs.noise(20_000, 768)),
        ("Noise", inputs.noise(200_000, 128)),
    ]


def _row(name: str, points: np.ndarray, work: str, ours: float, on_cpu: float, peer: float) -> dict[str, str]:
    times = {"dimflow, GPU": seconds(ours), "dimflow, CPU": seconds(on_cpu), "torchid": seconds(peer)}
    return (
        {"Input": f"{name}, {len(points):,} x {points.shape[1]}", "Work": work} | times | against(peer / ours)
    )


def gpu_engine() -> Rows:
    from torchid.primitives import knn

    rows = []
    for name, points in _cases():

        def their_search(points: np.ndarray = points) -> tuple[torch.Tensor, ...]:
            tensor = torch.from_numpy(points).cuda()
            return tensor, *knn(tensor, K)

        def their_sweep(batch: int, points: np.ndarray = points) -> np.ndarray:
            simple, tle = torchid_sweep(*their_search(), torch.arange(len(points), device="cuda"), batch)
            return np.append(simple(), tle())

        (ours, found), (on_cpu, expected) = (
            timed(lambda device=device, points=points: dimflow.neighbors(points, K, device=device))
            for device in ("cuda", "cpu")
        )
        require_exact(points, found[0])
        np.testing.assert_array_equal(found[1], expected[1])
        rows.append(
            _row(
                name,
                points,
                "neighbours",
                ours,
                on_cpu,
                timed(lambda: [part.cpu() for part in their_search()[1:]])[0],
            )
        )

        (ours, found), (on_cpu, expected) = (
            timed(lambda device=device, points=points: dimflow.estimate(points, device=device)["id"])
            for device in ("cuda", "cpu")
        )
        peer, theirs = min(
            (timed(lambda batch=batch: their_sweep(batch)) for batch in (2048, 16384)), key=lambda run: run[0]
        )
        np.testing.assert_allclose(found, expected, rtol=1e-6)
        np.testing.assert_allclose(theirs, expected, rtol=5e-3)
        rows.append(_row(name, points, "sweep", ours, on_cpu, peer))
    return rows
