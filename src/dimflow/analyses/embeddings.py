"""A model's embeddings, from Python."""

from pathlib import Path
from typing import Any

import numpy as np

from dimflow.core.errors import InputError
from dimflow.embed.batches import embed_all, sizes_of
from dimflow.embed.given import model_and_stimuli
from dimflow.embed.settings import Embedding
from dimflow.inputs import warn


def embeddings(
    stimuli: Any,
    model: str | Path,
    *,
    pooling: str | None = None,
    image_size: int | None = None,
    max_tokens: int | None = None,
    revision: str | None = None,
    device: str = "auto",
    data_dir: str | Path = "data",
) -> Any:
    """A row for each image, text or sound file, through a model from the hub or a folder.

    With `pooling="tokens"`, a list with a matrix for each, which other functions take with `trials=True`.
    """
    if not isinstance(model, str | Path):
        raise InputError(
            "the model must be a hub name or a folder. For a module's activations, see layer_dimensions."
        )
    settings = Embedding("", revision, image_size, pooling=pooling, max_tokens=max_tokens)
    network, given, notes = model_and_stimuli(stimuli, model, settings, device, data_dir)
    if pooling and (network.unit == "image" or pooling == "flatten"):
        raise InputError(f"the pooling '{pooling}' does not apply to this model's embedding. Remove it.")
    points = embed_all(network, given)
    warn(notes + network.notes)
    return (
        np.split(points, np.cumsum(sizes_of(network, given, pooling))[:-1]) if pooling == "tokens" else points
    )
