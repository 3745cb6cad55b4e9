"""Dimension layer by layer, with the untrained network as a control."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from dimflow.analyses.classes import equal_classes
from dimflow.analyses.intervals import half_widths
from dimflow.analyses.measure import Cell, cells, measure
from dimflow.core.arrays import as_points
from dimflow.core.errors import InputError, located
from dimflow.core.points import Points
from dimflow.download.weights import fetch_model
from dimflow.embed.layers import layer_points
from dimflow.embed.models import ImageModel
from dimflow.estimators.catalog import require_queried
from dimflow.inputs import sample_of, warn
from dimflow.kernels.devices import name_of, torch_device
from dimflow.kinds.images.pixels import as_images, first_copies
from dimflow.sampling.sample import Sample

ALL_CLASSES = "all"


def layer_dimensions(
    images: Any,
    model: str | Path,
    estimator: str = "mle",
    k: int = 20,
    *,
    labels: Any = None,
    image_size: int | None = None,
    pooling: str = "flatten",
    untrained: bool = True,
    metric: str = "euclidean",
    queries: int | None = None,
    screen: bool = True,
    interval: bool = False,
    device: str = "auto",
    data_dir: str | Path = "data",
    scratch: str | Path | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """The estimate at the input, at each hidden state and at the embedding of a model from a folder or the hub.

    `pooling` is 'flatten' (every activation, sketched to 2,048 values) or 'mean' (over positions).
    With `labels`, each class is measured too, at equal n. `interval` adds 95% limits for the whole set.
    """
    notes: list[str] = []
    wanted, images = cells(estimator, k), as_images(images, notes)
    warn(notes)
    require_queried([wanted[0][0]], queries)
    if metric not in ("euclidean", "cosine"):
        raise InputError(f"metric must be 'euclidean' or 'cosine', not {metric!r}.")
    if pooling not in ("flatten", "mean"):
        raise InputError(f"pooling must be 'flatten' or 'mean', not {pooling!r}.")
    if labels is not None and len(labels) != len(images):
        raise InputError(f"there are {len(labels)} labels for {len(images)} images. Give one for each.")
    folder = (
        Path(model) if Path(model).is_dir() else fetch_model(str(model), None, Path(data_dir) / "models")[0]
    )
    network = ImageModel(folder, image_size, torch_device(device))
    distinct, rows = np.unique(first_copies(images)), []
    sampling: Any = {"metric": metric, "queries": queries, "screen": screen, "seed": seed, "device": device}
    for weights in ["trained", "untrained"] if untrained else ["trained"]:
        if weights == "untrained":
            network.forget(seed)
        with TemporaryDirectory(dir=scratch) as temporary:
            layers, sketched = layer_points(network, images, distinct, pooling, Path(temporary))
            for depth, (layer, points) in enumerate(layers.items()):
                with located(f"layer {layer}, {weights}"):
                    sample = sample_of(Points(as_points(points), {}), sampling, k)
                    classes = {} if labels is None else equal_classes(sample, np.asarray(labels)[distinct], k)
                    for name, part in [(ALL_CLASSES, sample), *classes.items()]:
                        row = {
                            "weights": weights,
                            "layer": layer,
                            "depth": depth,
                            "class": name,
                            "n": len(part.rows),
                        }
                        row |= {"id": (value := measure(part, wanted)[0]), "left_out": len(sample.gone)}
                        rows.append(
                            row | (_limits(sample, wanted, value) if interval and part is sample else {})
                        )
    table = pd.DataFrame(rows)
    table.attrs = {"sketched": sketched, "device": name_of(network.device)}
    return table


def _limits(sample: Sample, wanted: list[Cell], value: float) -> dict[str, float]:
    try:
        [reach], _ = half_widths(sample, wanted)
    except InputError:
        # Too few points to halve still give a profile.
        reach = np.nan
    return {"ci_low": np.maximum(value - reach, 0), "ci_high": value + reach}
