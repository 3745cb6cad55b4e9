"""Keep wide layers within bounds: exactly where they fit on disk, and else by a sketch."""

from functools import cache

import numpy as np
import torch

from dimflow.core.arrays import FloatArray, runs

NARROWEST = 2048
MOST_IN_A_GRAM = 8000


def widest_that_fits(widths: list[int], rows: int, gigabytes: float) -> int:
    """The width to which the widest layers must be cut for all of them to fit."""
    room = gigabytes * 1e9 / 4 / rows
    for at, width in enumerate(ordered := sorted(widths)):
        if width * (len(ordered) - at) > room:
            return max(NARROWEST, int(room / (len(ordered) - at)))
        room -= width
    return ordered[-1]


class Sketch:
    """Sums the values, shuffled and with random signs, into fewer columns. 2,048 keep each distance to about 2%."""

    def __init__(self, size: int, width: int, seed: int) -> None:
        self.size, self.width, self.seed, self.hashing = size, width, seed, cache(self._hashing)

    def _hashing(self, device: torch.device) -> list[torch.Tensor]:
        random = torch.Generator().manual_seed(self.seed)
        drawn = (
            torch.randperm(self.size, generator=random),
            torch.randint(2, (self.size,), generator=random) * 2.0 - 1,
        )
        return [torch.nn.functional.pad(one, (0, -self.size % self.width)).to(device) for one in drawn]

    def __call__(self, values: torch.Tensor) -> torch.Tensor:
        if self.size <= self.width:
            return values
        order, signs = self.hashing(values.device)
        return (values[:, order] * signs).view(len(values), -1, self.width).sum(1)


def with_same_distances(
    points: FloatArray, normalise: bool, shuffle: np.random.Generator | None = None
) -> tuple[FloatArray, FloatArray]:
    """In memory, and in at most as many columns as rows if they have many more; and each column's variance.

    Those columns are no longer units, so `shuffle` first parts the units from one another.
    """
    (n, width), slabs = points.shape, runs(points.shape[1], max(1, 2**24 // len(points)))
    lengths = (
        np.sqrt(sum(np.square(points[:, slab], dtype=np.float64).sum(axis=1) for slab in slabs))
        if normalise
        else np.ones(n)
    )
    scale = (1 / lengths.clip(1e-30)).astype(np.float32)[:, None]
    if not shuffle and (width <= max(2 * n, NARROWEST) or n > MOST_IN_A_GRAM):
        return (own := np.asarray(points) * scale), np.concatenate(
            [own[:, slab].var(axis=0) for slab in slabs]
        )
    gram, variances, marks = np.zeros((n, n)), [], np.zeros(n)
    for slab in slabs:
        part = points[:, slab] * scale
        part -= part.mean(axis=0)
        if shuffle:
            shuffle.permuted(part, axis=0, out=part)
        gram += part @ part.T
        variances.append(np.einsum("ij,ij->j", part, part) / n)
        marks += (part * np.linspace(1, 2, part.shape[1], dtype=np.float32)).sum(axis=1, dtype=np.float64)
    values, axes = np.linalg.eigh(gram)
    real = values >= 1e-9 * values[-1]
    # Repeated rows must stay exact repeats.
    _, first, copies = np.unique(marks, return_index=True, return_inverse=True)
    return (axes[:, real] * np.sqrt(values[real])).astype(np.float32)[first[copies]], np.concatenate(
        variances
    )
