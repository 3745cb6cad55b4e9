"""Embed a set of images, a batch at a time."""

from pathlib import Path

import numpy as np
from tqdm import tqdm

from dimflow.core.arrays import FloatArray, as_points, runs
from dimflow.embed.models import ImageModel
from dimflow.kinds.images.pixels import Images, first_copies

SHARD = 4096


def embed_images(model: ImageModel, images: Images, shards: Path | None = None) -> FloatArray:
    """Finished shards are kept in the folder given, so that an interrupted job resumes from them.

    Repeated images are embedded once, so that rounding cannot make near-twins of them.
    """
    distinct, copy_of = np.unique(first_copies(images), return_inverse=True)
    model.check_precision(images[distinct[:: max(1, len(distinct) // 32)]])
    parts = []
    with tqdm(total=len(distinct), unit="image", mininterval=2) as progress:
        for shard in runs(len(distinct), SHARD):
            path = shards and shards / f"{shard.start}.npy"
            if path and (kept := _finished(path)) is not None:
                progress.update(len(kept))
                parts.append(kept)
                continue
            batches = []
            for batch in runs(shard.stop - shard.start, model.batch):
                batches.append(model.embed(images[distinct[shard][batch]]))
                progress.update(len(batches[-1]))
            parts.append(np.concatenate(batches))
            if path:
                np.save(path, parts[-1])
    return as_points(np.concatenate(parts)[copy_of])


def _finished(path: Path) -> FloatArray | None:
    try:
        return np.load(path, allow_pickle=False)
    except (OSError, ValueError, EOFError):
        return None
