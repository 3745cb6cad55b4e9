"""TLE in torch, for GPUs. tle.py gives the formula."""

import numpy as np
import torch

from dimflow.arrays import FloatArray, runs
from dimflow.devices import tile_bytes, upload
from dimflow.neighborhoods import Neighborhoods


def local_on_device(
    near: Neighborhoods, ks: list[int], degenerate: float, device: torch.device
) -> FloatArray:
    top, points = max(ks), upload(near.points, device)
    queries, indices = (
        upload(np.asarray(rows, np.int64), device) for rows in (near.queries, near.indices[:, :top])
    )
    radii, estimates = upload(np.asarray(near.distances[:, top - 1], np.float64), device), []
    for tile in runs(len(queries), max(1, tile_bytes(device) // (top * (12 * points.shape[1] + 64 * top)))):
        offsets = (points[indices[tile]] - points[queries[tile], None].double()).div_(radii[tile, None, None])
        gram = offsets @ offsets.mT
        del offsets
        squares = gram.diagonal(dim1=1, dim2=2).clone()
        # Along the second axis: v, then z. With a / 2 = u_i^2 -+ x_i . x_j, none of these depends on k.
        half_a = squares[:, None, :, None] + torch.stack([-gram, gram], 1)
        w2 = (half_a + half_a.mT).float()
        half_a = half_a.float()
        half_a2, shorter = half_a.square(), w2.amin(1)
        estimates.append(torch.stack([_at(k, squares, w2, half_a, half_a2, shorter, degenerate) for k in ks]))
    return torch.cat(estimates, 1).cpu().numpy()


def _at(
    k: int,
    squares: torch.Tensor,
    w2: torch.Tensor,
    half_a: torch.Tensor,
    half_a2: torch.Tensor,
    shorter: torch.Tensor,
    degenerate: float,
) -> torch.Tensor:
    r2, squares, w2 = squares[:, k - 1, None], squares[:, :k], w2[..., :k, :k]
    room = (r2 - squares).clamp_(min=0).float()[:, None, :, None]
    inverse_f = torch.addcmul(half_a2[..., :k, :k], w2, room).sqrt_().add_(half_a[..., :k, :k]).div_(w2)
    # The diagonal has v = 0, so it drops out with the degenerate pairs.
    counts = shorter[:, :k, :k] >= (degenerate**2 * r2).float()[..., None]
    pair_logs = torch.where(counts, inverse_f[:, 0] * inverse_f[:, 1], 1).log_().sum(2).double().sum(1)
    apart = squares >= degenerate**2 * r2
    total = torch.where(apart, squares / r2, 1).log().sum(1) - pair_logs
    return -2 * (counts.sum((1, 2)) + apart.sum(1)) / total
