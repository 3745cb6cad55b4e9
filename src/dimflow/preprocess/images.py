"""Choose images, and turn them into points."""

from hashlib import blake2b

import numpy as np
from PIL import Image

from dimflow.arrays import FloatArray, ImageArray, IntArray
from dimflow.errors import InputError
from dimflow.seeds import subset


def first_copies(images: ImageArray) -> IntArray:
    """For each image, the first one with the same pixels."""
    seen: dict[bytes, int] = {}
    return np.array(
        [seen.setdefault(blake2b(image.tobytes()).digest(), at) for at, image in enumerate(images)]
    )


def choose(images: ImageArray, skip: int, samples: int | None, random: np.random.Generator) -> IntArray:
    """A seeded subset avoids repeated images where it can, so that datasets compare at the same n."""
    rows = np.arange(skip, len(images))
    if len(rows) < (samples or 1):
        raise InputError(f"there are only {len(rows)} images to choose from. Lower 'samples' or 'skip'.")
    if samples is None:
        return rows
    distinct = rows[np.unique(first_copies(images[skip:]))]
    pool = distinct if len(distinct) >= samples else rows
    return pool[subset(len(pool), samples, random)]


def shrink_to_grey(images: ImageArray, size: list[int]) -> ImageArray:
    """The paper's raw representation: Pillow's grey, resized bilinearly to rows x columns."""
    rows, columns = size
    small = np.empty((len(images), rows, columns, 1), np.uint8)
    for target, image in zip(small, images, strict=True):
        grey = Image.fromarray(image[..., 0] if image.shape[2] == 1 else image).convert("L")
        target[..., 0] = np.asarray(grey.resize((columns, rows), Image.Resampling.BILINEAR))
    return small


def pixels(images: ImageArray, size: list[int] | str) -> FloatArray:
    shaped = images if isinstance(size, str) else shrink_to_grey(images, size)
    return shaped.reshape(len(images), -1).astype(np.float32)
