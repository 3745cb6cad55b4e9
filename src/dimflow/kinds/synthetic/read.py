"""Draw one point set."""

from pathlib import Path

from dimflow.core.points import Points
from dimflow.core.seeds import generator
from dimflow.kinds.synthetic import Reading
from dimflow.simulate.manifolds import five_manifolds, generate


def read(files: list[Path], reading: Reading, threads: int | None = None) -> Points:
    source, samples, dimension, ambient_dim, noise, seed = reading
    if source != "five_manifolds":
        return Points(generate(source, samples, dimension, ambient_dim, noise, generator(*seed)), {})
    points, dimensions = five_manifolds(samples, generator(*seed))
    return Points(points, {"row_facts": {"dimension": dimensions.tolist()}})
