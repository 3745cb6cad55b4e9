"""Dimension layer by layer, with the untrained network as a control."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from dimflow.analyses.classes import equal_classes
from dimflow.analyses.measure import cells, measure
from dimflow.devices import torch_device
from dimflow.download.weights import fetch_model
from dimflow.embed.layers import layer_points
from dimflow.embed.models import ImageModel
from dimflow.errors import InputError, located
from dimflow.inputs import as_sample
from dimflow.preprocess.images import as_images, first_copies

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
    device: str = "auto",
    data_dir: str | Path = "data",
    scratch: str | Path | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """The estimate at the input, at each hidden state and at the embedding of a model from a folder or the hub.

    `pooling` is 'flatten' (every activation, sketched to 2,048 values) or 'mean' (over positions).
    With `labels`, each class is measured too, at equal n.
    """
    wanted, images = cells(estimator, k), as_images(images)
    if pooling not in ("flatten", "mean"):
        raise InputError(f"pooling must be 'flatten' or 'mean', not {pooling!r}.")
    if labels is not None and len(labels) != len(images):
        raise InputError(f"there are {len(labels)} labels for {len(images)} images. Give one for each.")
    folder = (
        Path(model) if Path(model).is_dir() else fetch_model(str(model), None, Path(data_dir) / "models")[0]
    )
    network = ImageModel(folder, image_size, torch_device(device))
    distinct, rows = np.unique(first_copies(images)), []
    for weights in ["trained", "untrained"] if untrained else ["trained"]:
        if weights == "untrained":
            network.forget(seed)
        with TemporaryDirectory(dir=scratch) as temporary:
            for depth, (layer, points) in enumerate(
                layer_points(network, images, distinct, pooling, Path(temporary)).items()
            ):
                with located(f"layer {layer}, {weights}"):
                    sample = as_sample(points, seed=seed, device=device)
                    classes = {} if labels is None else equal_classes(sample, np.asarray(labels)[distinct], k)
                    rows += [
                        {
                            "weights": weights,
                            "layer": layer,
                            "depth": depth,
                            "class": name,
                            "n": len(part.rows),
                            "id": measure(part, wanted)[0],
                        }
                        for name, part in [(ALL_CLASSES, sample), *classes.items()]
                    ]
    return pd.DataFrame(rows)
