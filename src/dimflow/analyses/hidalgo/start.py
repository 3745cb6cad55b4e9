"""Find a good labelling to start a chain from.

Moving one point at a time, a chain cannot shift a whole region, and stays in the poor mode that random
labels freeze into. So points are merged into ever larger patches, the largest are labelled by annealing the
model's own posterior, and the labels are refined on the way back down.
"""

import numpy as np

from dimflow.analyses.hidalgo.gibbs import anneal
from dimflow.analyses.hidalgo.model import Graph, Model, graph_of, log_posterior
from dimflow.core.arrays import FloatArray, IntArray
from dimflow.kernels.compiled import kernel

PATCHES_PER_COMPONENT = 10
RESTARTS = 8
ROUNDS = 3


@kernel()
def _pair_up(graph: Graph, affinity: FloatArray, order: IntArray, largest: int) -> IntArray:
    """Each node in turn joins the patch of the node that it is most tied to, while that patch has room."""
    patches, sizes, count = np.full(len(order), -1, np.int64), np.zeros(len(order), np.int64), 0
    for node in order:
        if patches[node] >= 0:
            continue
        best, strongest = -1, 0.0
        for link in range(graph.starts[node], graph.starts[node + 1]):
            other = graph.linked[link]
            size = graph.sizes[other] if patches[other] < 0 else sizes[patches[other]]
            if size + graph.sizes[node] <= largest and affinity[link] / size > strongest:
                best, strongest = other, affinity[link] / size
        if best < 0 or patches[best] < 0:
            patches[node] = count
            count += 1
            if best >= 0:
                patches[best], sizes[count - 1] = count - 1, graph.sizes[best]
        else:
            patches[node] = patches[best]
        sizes[patches[node]] += graph.sizes[node]
    return patches


def _merged(graph: Graph, patches: IntArray) -> Graph:
    ends = np.repeat(patches, np.diff(graph.starts))
    return graph_of(
        np.bincount(patches, graph.sizes),
        np.bincount(patches, graph.log_mu),
        ends,
        patches[graph.linked],
        graph.links,
    )


def affinities(neighbors: IntArray, log_distances: FloatArray) -> Graph:
    """The graph that patches grow along. Its `log_mu` holds a steadier estimate of 1 / dimension.

    Where manifolds cross, a point of the sparser has neighbours on the denser, but is not theirs in turn and
    has a larger neighbourhood. So links count for more between mutual neighbours, and between equal radii.
    """
    n, k = neighbors.shape
    ends, other_ends = np.repeat(np.arange(n), k), neighbors.ravel()
    radius = log_distances[:, -1]
    inverse_dimension = radius - log_distances[:, :-1].mean(axis=1)
    mutual = log_distances.ravel() <= radius[other_ends]
    unlike = (radius[ends] - radius[other_ends]) / np.maximum(inverse_dimension[ends], 1e-9)
    weights = np.ceil(np.where(mutual, 100, 10) * np.exp(-np.minimum(unlike**2, 50))).astype(int)
    both_ways = np.concatenate([ends, other_ends]), np.concatenate([other_ends, ends])
    return graph_of(np.ones(n, int), inverse_dimension, *both_ways, np.tile(weights, 2))


def search_labels(model: Model, wide: Graph, components: int, random: np.random.Generator) -> IntArray:
    """Each round merges points only within the last round's components, and so can move any part of them."""
    best: IntArray = np.zeros(len(wide.sizes), np.int64)
    highest = -np.inf
    for _ in range(ROUNDS if components > 1 else 0):
        labels = _round(model, wide, best, components, random)
        if (height := log_posterior(model, model.graph, labels, components)) > highest:
            best, highest = labels, height
    return best


def _round(
    model: Model, wide: Graph, apart: IntArray, components: int, random: np.random.Generator
) -> IntArray:
    n = len(wide.sizes)
    levels, graph = [], model.graph
    while len(graph.sizes) > PATCHES_PER_COMPONENT * components:
        ends = np.repeat(np.arange(len(apart)), np.diff(wide.starts))
        level = np.log(np.maximum(wide.log_mu, 1e-12) / wide.sizes)
        affinity = (
            wide.links
            * np.exp(-8 * (level[ends] - level[wide.linked]) ** 2)
            * (apart[ends] == apart[wide.linked])
        )
        patches = _pair_up(wide, affinity, random.permutation(len(level)), max(2, n // (4 * components)))
        if patches.max() + 1 > 0.95 * len(patches):
            break
        levels.append((graph, patches))
        graph = _merged(graph, patches)
        wide = _merged(wide, patches)
        apart = apart[np.unique(patches, return_index=True)[1]]

    def annealed(graph: Graph, labels: IntArray, hottest: float, sweeps: int) -> IntArray:
        anneal(model._replace(graph=graph), labels, components, np.geomspace(hottest, 0.3, sweeps), random)
        return labels

    hottest = n / len(graph.sizes)
    tries = [
        annealed(graph, random.integers(components, size=len(apart)), hottest, 100) for _ in range(RESTARTS)
    ]
    labels = max(tries, key=lambda labels: log_posterior(model, graph, labels, components))
    for graph, patches in reversed(levels):
        labels = annealed(graph, labels[patches], 1.2, 10)
    return labels
