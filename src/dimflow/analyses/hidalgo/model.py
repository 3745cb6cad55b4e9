"""The data and constants of the model, and the posterior of a labelling."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from dimflow.core.arrays import FloatArray, IntArray

# Gamma(shape, rate) on each dimension, and a symmetric Dirichlet on the proportions.
SHAPE, RATE, CONCENTRATION = 1.0, 0.1, 1.0


class Graph(NamedTuple):
    """Nodes are points, or patches of them. A link is one point having another among its q neighbours."""

    sizes: IntArray
    log_mu: FloatArray
    starts: IntArray
    linked: IntArray
    links: IntArray


class Model(NamedTuple):
    graph: Graph
    # log(xi / (1 - xi)): what each link within a component adds.
    bond: float
    # n log Z(n), for n = 0 .. N.
    normalizer: FloatArray


def graph_of(
    sizes: np.ndarray, log_mu: np.ndarray, ends: IntArray, other_ends: IntArray, counts: IntArray
) -> Graph:
    between = ends != other_ends
    matrix = sparse.csr_array(
        (counts[between], (ends[between], other_ends[between])), shape=(len(sizes),) * 2
    )
    matrix.sum_duplicates()
    return Graph(
        sizes.astype(np.int64),
        log_mu,
        *(part.astype(np.int32) for part in (matrix.indptr, matrix.indices, matrix.data)),
    )


def partition_function(total: int, size: IntArray, q: int, xi: float) -> FloatArray:
    """Z(size) / C(total - 1, q), the mean weight of a neighbourhood drawn at random."""
    alike = np.arange(q + 1)[:, None]
    log_ways = _log_choose(size - 1, alike) + _log_choose(total - size, q - alike) - _log_choose(total - 1, q)
    return (np.exp(log_ways) * xi**alike * (1 - xi) ** (q - alike)).sum(axis=0)


def _log_choose(n: IntArray | int, k: IntArray | int) -> FloatArray:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def build(log_mu: FloatArray, neighbors: IntArray, xi: float) -> Model:
    n, q = neighbors.shape
    ends, other_ends = np.repeat(np.arange(n), q), neighbors.ravel()
    both_ways = np.concatenate([ends, other_ends]), np.concatenate([other_ends, ends])
    sizes = np.arange(1, n + 1)
    normalizer = np.append(0, sizes * np.log(partition_function(n, sizes, q, xi)))
    return Model(
        graph_of(np.ones(n, int), log_mu, *both_ways, np.ones(2 * n * q, int)),
        np.log(xi / (1 - xi)),
        normalizer,
    )


def log_posterior(model: Model, graph: Graph, labels: IntArray, components: int) -> float:
    """With dimensions and proportions integrated out, up to a constant of the graph."""
    sizes = np.bincount(labels, graph.sizes, components).astype(int)
    sums = np.bincount(labels, graph.log_mu, components)
    cut = graph.links[np.repeat(labels, np.diff(graph.starts)) != labels[graph.linked]].sum() / 2
    own = gammaln(SHAPE + sizes) - (SHAPE + sizes) * np.log(RATE + sums) + gammaln(CONCENTRATION + sizes)
    return float(own.sum() - model.normalizer[sizes].sum() - model.bond * cut)
