"""Embed a set of images, a batch at a time."""

import numpy as np
import torch
from tqdm import tqdm

from dimflow.arrays import FloatArray, ImageArray, as_points, runs
from dimflow.embed.models import ImageModel
from dimflow.preprocess.images import first_copies

BATCH = {"cpu": 32, "mps": 64, "cuda": 256}


def embed_images(model: ImageModel, images: ImageArray, label: str = "") -> FloatArray:
    """Repeated images are embedded once, so that rounding cannot make near-twins of them."""
    distinct, copy_of = np.unique(first_copies(images), return_inverse=True)
    model.pixels.check(*images.shape[1:3])
    vectors = []
    with tqdm(total=len(distinct), desc=label, unit="image", mininterval=2) as progress:
        for batch in runs(len(distinct), BATCH[model.device.type]):
            vectors.append(model.embedding(model.forward(model.pixels(images[distinct[batch]]))).clone())
            progress.update(batch.stop - batch.start)
    return as_points(torch.cat(vectors).cpu().numpy()[copy_of])
