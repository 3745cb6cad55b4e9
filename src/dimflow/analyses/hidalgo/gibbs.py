"""The Gibbs sampler."""

import numpy as np

from dimflow.analyses.hidalgo.model import CONCENTRATION, RATE, SHAPE, Model
from dimflow.core.arrays import FloatArray, IntArray
from dimflow.kernels.compiled import kernel


@kernel(fastmath=True, error_model="numpy")
def sweep(
    model: Model, labels: IntArray, dimensions: FloatArray, sweeps: int, random: np.random.Generator
) -> None:
    """Draw the dimensions and proportions, then each label in turn, `sweeps` times, in place.

    P(z_i = k) ~ p_k d_k mu_i^-(d_k + 1) (xi / (1 - xi))^links Z(n - 1)^(n - 1) / Z(n)^n,
    where n counts i itself, and `links` counts both i's neighbours in k and the points in k that have i as one.
    """
    graph, components = model.graph, len(dimensions)
    sizes, sums = np.zeros(components, np.int64), np.zeros(components)
    own, weights = np.empty(components), np.empty(components)
    growth = model.normalizer[1:] - model.normalizer[:-1]
    for _ in range(sweeps):
        sizes[:], sums[:] = 0, 0
        for point in range(len(labels)):
            sizes[labels[point]] += 1
            sums[labels[point]] += graph.log_mu[point]
        for k in range(components):
            dimensions[k] = random.gamma(SHAPE + sizes[k], 1 / (RATE + sums[k]))
            # Unnormalised Dirichlet proportions: their sum is common to every label.
            own[k] = np.log(random.gamma(CONCENTRATION + sizes[k], 1.0) * dimensions[k])
        for point in range(len(labels)):
            sizes[labels[point]] -= 1
            for k in range(components):
                weights[k] = own[k] - dimensions[k] * graph.log_mu[point] - growth[sizes[k]]
            for link in range(graph.starts[point], graph.starts[point + 1]):
                weights[labels[graph.linked[link]]] += model.bond * graph.links[link]
            labels[point] = draw(weights, random.random())
            sizes[labels[point]] += 1


@kernel(fastmath=True, inline="always")
def draw(log_weights: FloatArray, uniform: float) -> int:
    """An index with probability proportional to exp(log_weights), which are overwritten."""
    top, total = log_weights[0], 0.0
    for k in range(1, len(log_weights)):
        top = max(top, log_weights[k])
    for k in range(len(log_weights)):
        total += np.exp(log_weights[k] - top)
        log_weights[k] = total
    chosen = 0
    for k in range(len(log_weights) - 1):
        chosen += log_weights[k] <= uniform * total
    return chosen


@kernel(fastmath=True, error_model="numpy")
def anneal(
    model: Model, labels: IntArray, components: int, temperatures: FloatArray, random: np.random.Generator
) -> None:
    """One sweep at each temperature over a graph of patches, with dimensions and proportions integrated out."""
    graph = model.graph
    sizes, sums, weights = np.zeros(components, np.int64), np.zeros(components), np.empty(components)
    for node in range(len(labels)):
        sizes[labels[node]] += graph.sizes[node]
        sums[labels[node]] += graph.log_mu[node]
    # The terms of a component's log posterior that depend on its size alone.
    by_size = -model.normalizer
    running = 0.0
    for size in range(1, len(by_size)):
        running += np.log((SHAPE + size - 1) * (CONCENTRATION + size - 1))
        by_size[size] += running
    for temperature in temperatures:
        for node in range(len(labels)):
            size, log_mu = graph.sizes[node], graph.log_mu[node]
            sizes[labels[node]] -= size
            sums[labels[node]] -= log_mu
            for k in range(components):
                shape, rate = SHAPE + sizes[k], RATE + sums[k]
                gain = by_size[sizes[k] + size] - by_size[sizes[k]]
                weights[k] = (
                    gain + shape * np.log(rate) - (shape + size) * np.log(rate + log_mu)
                ) / temperature
            for link in range(graph.starts[node], graph.starts[node + 1]):
                weights[labels[graph.linked[link]]] += model.bond * graph.links[link] / temperature
            labels[node] = draw(weights, random.random())
            sizes[labels[node]] += size
            sums[labels[node]] += log_mu
