"""Where noise hides every neighbourhood, a ring still shows in the slowest modes of the neighbour graph."""

from dataclasses import replace

import numpy as np

from dimflow.sampling.sample import Sample

POINTS, NEIGHBORS, SECTORS = 2500, 20, 12
# A filled disc has an eighth of its points within half of the median radius, and a Gaussian more.
MOST_INSIDE = 0.05
# The third mode of an even ring decays four times as fast as the second. That of a torus or sphere is no faster.
LEAST_FASTER = 1.5


def is_loop(sample: Sample) -> bool:
    """Whether the Laplacian eigenmap (Belkin and Niyogi 2003) in two coordinates is hollow, and closed."""
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import eigsh

    random = sample.random("loop")
    near = replace(sample.drawn(min(POINTS, len(sample.rows)), random), queries=None).neighbors(NEIGHBORS)
    n, k = near.indices.shape
    ends = np.searchsorted(near.rows, near.indices).ravel()
    links = csr_array((np.ones(n * k), (np.repeat(np.arange(n), k), ends)), (n, n))
    scale = (links := links + links.T).sum(axis=1) ** -0.5
    kept, modes = eigsh(links * scale * scale[:, None], 4, which="LA", v0=random.normal(size=n), tol=1e-4)
    place = (modes[:, 2] + 1j * modes[:, 1]) * scale
    hollow = np.mean(np.abs(place) < np.median(np.abs(place)) / 2) < MOST_INSIDE
    closed = np.histogram(np.angle(place), SECTORS, (-np.pi, np.pi))[0].min() > 0.005 * n
    return bool(hollow and closed and 1 - kept[0] > LEAST_FASTER * (1 - kept[1]))
