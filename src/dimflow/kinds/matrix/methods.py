"""Its part of the methods paragraph."""

from collections.abc import Iterator

from dimflow.core.pooling import POOLINGS
from dimflow.kinds.catalog import Done
from dimflow.kinds.matrix.settings import Settings


def describe(dataset: Settings, done: Done) -> Iterator[str]:
    if dataset.metric == "precomputed":
        yield f"{done.n} distinct points were given by their distances to one another."
    else:
        drawn = ", drawn at random," * bool((dataset.samples or done.items > 1) and not dataset.protocols)
        yield f"{done.n} distinct {dataset.samples_axis} of {done.width} values{drawn} were the samples."
    if dataset.pooling:
        yield f"The stored activations were {POOLINGS[dataset.pooling]}."
