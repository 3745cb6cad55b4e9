"""Every layer's representation of a set of images, from one forward pass."""

from functools import cache
from pathlib import Path

import numpy as np
import torch

from dimflow.core.arrays import FloatArray, runs
from dimflow.embed.models import ImageModel
from dimflow.kinds.images.pixels import Images

WIDTH = 2048
BATCH = 16


def _sketch(activity: torch.Tensor, layer: int) -> torch.Tensor:
    """Sum the values, shuffled and with random signs, into 2,048 columns.

    That keeps each distance to about 2%, where a ResNet's first stage alone would take 3 MB an image.
    """
    flat = activity.flatten(1).float()
    if flat.shape[1] <= WIDTH:
        return flat
    order, signs = _hashing(flat.shape[1], layer, flat.device)
    return (flat[:, order] * signs).view(len(flat), -1, WIDTH).sum(1)


@cache
def _hashing(size: int, layer: int, device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    random, padding = torch.Generator().manual_seed(layer), (0, -size % WIDTH)
    order = torch.randperm(size, generator=random)
    signs = torch.randint(2, (size,), generator=random) * 2.0 - 1
    return torch.nn.functional.pad(order, padding).to(device), torch.nn.functional.pad(signs, padding).to(
        device
    )


def _mean(activity: torch.Tensor, layer: int) -> torch.Tensor:
    """Over positions: a convolution's are last, and a transformer's tokens come second."""
    return activity.float().mean((2, 3) if activity.ndim == 4 else 1)


def layer_points(
    model: ImageModel, images: Images, rows: np.ndarray, pooling: str, scratch: Path
) -> tuple[dict[str, FloatArray], bool]:
    """For the input, each hidden state and the embedding: a matrix kept on disk, so that memory stays bounded.

    Also whether any was sketched.
    """
    matrices: dict[str, FloatArray] = {}
    reduce, widths = _sketch if pooling == "flatten" else _mean, set[int]()

    def every_layer(pixels: torch.Tensor) -> list[torch.Tensor]:
        output = model.forward(pixels, output_hidden_states=True)
        widths.update(state[0].numel() for state in [pixels, *output.hidden_states * (pooling == "flatten")])
        hidden = [reduce(state, layer + 1) for layer, state in enumerate(output.hidden_states)]
        return [_sketch(pixels, 0), *hidden, model.embedding(output)]

    for batch in runs(len(rows), BATCH):
        found = model.run(images[rows[batch]], every_layer)
        for name, values in zip(["input", *map(str, range(len(found) - 2)), "output"], found, strict=True):
            if name not in matrices:
                matrices[name] = np.lib.format.open_memmap(
                    scratch / f"{name}.npy", "w+", np.float32, (len(rows), values.shape[1])
                )
            matrices[name][batch] = values
    return matrices, max(widths) > WIDTH
