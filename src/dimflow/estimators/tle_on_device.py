"""TLE in torch, for GPUs. tle.py gives the formula."""

import numpy as np
import torch

from dimflow.core.arrays import FloatArray, runs
from dimflow.core.neighborhoods import Neighborhoods
from dimflow.kernels.devices import upload


def local_on_device(
    near: Neighborhoods, ks: list[int], degenerate: float, device: torch.device, tile_bytes: int
) -> FloatArray:
    top, points = max(ks), upload(near.points, device)
    queries, indices = (
        upload(np.asarray(rows, np.int64), device) for rows in (near.queries, near.indices[:, :top])
    )
    radii, estimates = upload(np.asarray(near.distances[:, top - 1], np.float64), device), []
    # Pairs lie in order of i > j, so that those of each k come first.
    outer, inner = torch.tril_indices(top, top, -1, device=device)
    for tile in runs(len(queries), max(1, tile_bytes // (top * (12 * points.shape[1] + 64 * top)))):
        offsets = (points[indices[tile]] - points[queries[tile], None].double()).div_(radii[tile, None, None])
        gram = offsets @ offsets.mT
        del offsets
        squares = gram.diagonal(dim1=1, dim2=2).clone()
        twice, both = 2 * gram[:, outer, inner], squares[:, outer] + squares[:, inner]
        # Along the first axis: v^2, then z^2. Neither these nor a / 2 depend on k.
        w2 = torch.stack([both - twice, both + twice])
        half_a = (w2 + (squares[:, outer] - squares[:, inner])) / 2
        # Nothing cancels from here on, and most GPUs are far quicker in float32.
        w2, half_a = w2.float(), half_a.float()
        estimates.append(torch.stack([_at(k, squares, outer, w2, half_a, degenerate) for k in ks]))
    return torch.cat(estimates, 1).cpu().numpy()


def _at(
    k: int,
    squares: torch.Tensor,
    outer: torch.Tensor,
    w2: torch.Tensor,
    half_a: torch.Tensor,
    degenerate: float,
) -> torch.Tensor:
    listed, r2 = k * (k - 1) // 2, squares[:, k - 1, None]
    # As shares of r^2, so that nothing underflows.
    w2, half_a = (values[..., :listed] / r2.float() for values in (w2, half_a))
    shares = squares[:, :k] / r2
    room = (1 - shares).clamp_(min=0).float()[:, outer[:listed]]
    inverse = torch.addcmul(half_a.square(), w2, room).sqrt_().add_(half_a).add_(room).div_(w2)
    counted, apart = w2.amin(0) > degenerate**2, shares > degenerate**2
    pair_logs = torch.where(counted, inverse[0] * inverse[1], 1).log_().sum(1, dtype=torch.float64)
    return -2 * (2 * counted.sum(1) + apart.sum(1)) / (torch.where(apart, shares, 1).log().sum(1) - pair_logs)
