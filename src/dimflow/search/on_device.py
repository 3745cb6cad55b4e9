"""The exact search in torch, for GPUs. As on the CPU, a cheap product nominates and float64 differences decide.

The first pass rounds the points to 11 bits, which tensor cores multiply without further error. Rows that this
cannot prove are tried again in float32, and any still unproven are returned for the CPU's search to settle.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from dimflow.core.arrays import FloatArray, IntArray, runs, unit_scale, window_bounds
from dimflow.kernels.devices import upload
from dimflow.search.distinct import signatures
from dimflow.search.verify import TIE

# Tensor cores want multiples of this.
ALIGN = 8


@contextmanager
def _tensor_cores(allowed: bool) -> Iterator[None]:
    before = torch.backends.cuda.matmul.fp32_precision
    torch.backends.cuda.matmul.fp32_precision = "tf32" if allowed else "ieee"
    try:
        yield
    finally:
        torch.backends.cuda.matmul.fp32_precision = before


class _Search:
    def __init__(
        self,
        points: FloatArray,
        rows: IntArray,
        k: int,
        times: IntArray,
        window: int,
        device: torch.device,
        tile_bytes: int,
    ) -> None:
        self.host, self.rows, self.k, self.device, self.tile_bytes = points, rows, k, device, tile_bytes
        self.points = upload(points, device)
        self.points = self.points if len(rows) == len(points) else self.points[upload(rows, device)]
        self.centre = self.points[:: max(1, len(rows) // 256)].median(0).values
        reach = (
            torch.maximum(self.points.amax(0) - self.centre, self.centre - self.points.amin(0)).max().item()
        )
        self.scale = float(unit_scale(reach, points.dtype))
        starts, stops = window_bounds(times, window)
        self.first, self.last = upload(starts, device), upload(stops - 1, device)
        self.excluded = int((stops - starts).max())
        self.tie_ranks: torch.Tensor | None = None

    def settle(self, queries: torch.Tensor, coarse: bool) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Distances, positions, and whether each row is proven."""
        n, d = self.points.shape
        wanted = min(self.k + 8 + self.k // 8, n)
        group = max(1, round(math.sqrt(n / wanted)))
        padded = -(-n // (group * ALIGN)) * group * ALIGN
        rounded = self.points.new_zeros((padded, -(-d // ALIGN) * ALIGN), dtype=torch.float32)
        centred = (self.points - self.centre).mul_(self.scale)
        rounded[:n, :d] = centred.half() if coarse else centred
        # How far rounding moved each point, and how far a float32 product can err, even if its sums truncate.
        norms = rounded.square().sum(1)
        moved = (centred.sub_(rounded[:n, :d]).norm(dim=1) * 1.001 + norms[:n].sqrt() * 2.0**-22).double()
        norms *= 1 - 2 * (d + 8) * 2.0**-23
        norms[n:] = torch.inf
        del centred

        found = []
        for tile in runs(len(queries), max(1, self.tile_bytes // max(5 * padded, 20 * wanted * d))):
            asked = queries[tile]
            with _tensor_cores(coarse):
                scores = torch.addmm(norms, rounded[asked], rounded.T, alpha=-2)
            window = self.first[asked, None] + torch.arange(self.excluded, device=self.device)
            scores.scatter_(1, window.clamp_(max=self.last[asked, None]), torch.inf)
            lowest, positions = _smallest(scores, wanted, group)
            del scores
            squares = self._squares(asked, positions.clamp_(max=n - 1)).masked_fill_(
                lowest.isinf(), torch.inf
            )
            squares, order = squares.sort(1)
            floor = (
                (lowest.amax(1).double() + norms[asked] - 1e-30).clamp_(min=0).sqrt_()
                - moved[asked]
                - moved.max()
            )
            proven = (squares[:, self.k - 1] * (1 + 2 * TIE)).sqrt() < floor
            found.append(
                (
                    squares[:, : self.k].sqrt() / self.scale,
                    self._break_ties(squares, positions.gather(1, order)),
                    proven,
                )
            )
        distances, positions, proven = map(torch.cat, zip(*found, strict=True))
        return distances, positions, proven

    def _squares(self, asked: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
        differences = self.points[positions] - self.points[asked, None].double()
        if self.points.dtype == torch.float64:
            # Only float64 data can be so large or small that its squares overflow.
            return torch.linalg.vector_norm(differences.mul_(self.scale), dim=2).square_()
        return (torch.linalg.vector_norm(differences, dim=2) * self.scale).square_()

    def _break_ties(self, squares: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
        """In the CPU search's order."""
        steps = squares[:, 1:] > squares[:, :-1] * (1 + TIE)
        if steps[:, : self.k].all():
            return positions[:, : self.k]
        if self.tie_ranks is None:
            self.tie_ranks = upload(signatures(self.host, self.rows)[0], self.device).argsort().argsort()
        levels = torch.nn.functional.pad(steps.cumsum(1), (1, 0))
        return positions.gather(
            1, (levels * len(self.rows) + self.tie_ranks[positions]).argsort(1)[:, : self.k]
        )


def _smallest(scores: torch.Tensor, count: int, group: int) -> tuple[torch.Tensor, torch.Tensor]:
    """topk, several times faster: the smallest scores all lie in the groups that have the smallest minima."""
    rows, across = len(scores), scores.shape[1] // group
    groups = (
        scores.view(rows, group, across).amin(1).topk(min(count, across), largest=False, sorted=False).indices
    )
    members = (groups[:, None] + across * torch.arange(group, device=scores.device)[:, None]).flatten(1)
    lowest, slots = scores.gather(1, members).topk(count, largest=False, sorted=False)
    return lowest, members.gather(1, slots)


def nearest_on_device(
    points: FloatArray,
    rows: IntArray,
    k: int,
    queries: IntArray | None,
    times: IntArray,
    window: int,
    device: torch.device,
    tile_bytes: int,
) -> tuple[FloatArray, IntArray, IntArray]:
    """Distances, row indices, and which of the queries are left unproven."""
    search = _Search(points, rows, k, times, window, device, tile_bytes)
    asked = torch.arange(len(rows), device=device) if queries is None else upload(queries, device)
    distances, positions, proven = search.settle(asked, coarse=True)
    if len(again := (~proven).nonzero()[:, 0]):
        distances[again], positions[again], proven[again] = search.settle(asked[again], coarse=False)
    return (
        distances.cpu().numpy(),
        upload(rows, device)[positions].cpu().numpy(),
        np.flatnonzero(~proven.cpu().numpy()),
    )
