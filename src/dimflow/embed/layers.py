"""Every layer's representation of a set of images, from one forward pass."""

from functools import cache
from pathlib import Path

import numpy as np
import torch

from dimflow.arrays import FloatArray
from dimflow.embed.batches import pixel_batches
from dimflow.embed.models import ImageModel
from dimflow.preprocess.images import Images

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
) -> dict[str, FloatArray]:
    """For the input, each hidden state and the embedding: a matrix kept on disk, so that memory stays bounded."""
    matrices: dict[str, FloatArray] = {}
    reduce, done = _sketch if pooling == "flatten" else _mean, 0
    for pixels in pixel_batches(model, images, rows, BATCH):
        output = model.forward(pixels, output_hidden_states=True)
        layers = {"input": _sketch(pixels, 0)}
        layers |= {str(layer): reduce(state, layer + 1) for layer, state in enumerate(output.hidden_states)}
        for name, values in (layers | {"output": model.embedding(output)}).items():
            if name not in matrices:
                matrices[name] = np.lib.format.open_memmap(
                    scratch / f"{name}.npy", "w+", np.float32, (len(rows), values.shape[1])
                )
            matrices[name][done : done + len(values)] = values.cpu().numpy()
        done += len(pixels)
    return matrices
