"""Choose images, and turn them into points. A set is one array, or a sequence where the sizes may differ."""

from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from dimflow.core.arrays import FloatArray, ImageArray, IntArray, require_within_limit, runs
from dimflow.core.errors import InputError
from dimflow.core.parallel import map_threaded
from dimflow.core.seeds import subset
from dimflow.kinds.images.depth import span_of, spread_of, to_bytes
from dimflow.kinds.images.files import ImageFiles, open_images

Images = ImageArray | ImageFiles


def as_images(given: Any, notes: list[str] | None = None) -> Images:
    """From paths, or from an array of n x height x width with any channels first or last."""
    notes = [] if notes is None else notes
    if isinstance(given, ImageFiles):
        return given
    if isinstance(given, list | tuple) and given and isinstance(given[0], str | Path):
        files, said = open_images(list(map(str, given)))
        notes += said
        return files
    array = np.asarray(given)
    array = array[..., None] if array.ndim == 3 else array
    if array.ndim == 4 and array.shape[3] not in (1, 3, 4):
        array = array.transpose(0, 2, 3, 1)
    if array.ndim != 4 or array.shape[3] not in (1, 3, 4) or array.dtype.kind not in "biuf" or not array.size:
        raise InputError(
            f"expected images x height x width, with any 1, 3 or 4 channels, but got {np.shape(given)}."
            " Reshape it."
        )
    if array.dtype != np.uint8:
        span, said = span_of([spread_of(array)], any_floats=False)
        array = to_bytes(array, span)
        notes += said
    if array.shape[3] == 4:
        opacity = array[..., 3:] / np.float32(255)
        array = np.rint(array[..., :3] * opacity + 255 * (1 - opacity)).astype(np.uint8)
    return array


def first_copies(images: Images) -> IntArray:
    """For each image, the first one that is the same: by its pixels, or for a file by its bytes."""
    keys: list[Any]
    if isinstance(images, ImageFiles):
        digests = {path: blake2b(Path(path).read_bytes()).digest() for path in set(images.paths)}
        keys = [(digests[path], page) for path, page in zip(images.paths, images.pages, strict=True)]
    else:
        keys = [blake2b(image.tobytes()).digest() for image in images]
    seen: dict[Any, int] = {}
    return np.array([seen.setdefault(key, at) for at, key in enumerate(keys)])


def choose(images: Images, skip: int, samples: int | None, random: np.random.Generator) -> IntArray:
    """A seeded subset avoids repeated images where it can, so that datasets compare at the same n."""
    rows = np.arange(skip, len(images))
    if len(rows) < (samples or 1):
        raise InputError(f"there are only {len(rows)} images to choose from. Lower 'samples' or 'skip'.")
    if samples is None:
        return rows
    distinct = rows[np.unique(first_copies(images[skip:]))]
    pool = distinct if len(distinct) >= samples else rows
    return pool[subset(len(pool), samples, random)]


def as_pillow(image: ImageArray) -> Image.Image:
    return Image.fromarray(image[..., 0] if image.shape[2] == 1 else image)


def shrink_to_grey(images: Images, size: Sequence[int]) -> ImageArray:
    """The paper's raw representation: Pillow's grey, resized bilinearly to rows x columns."""
    rows, columns = size
    small = np.empty((len(images), rows, columns, 1), np.uint8)

    def shrink(block: slice) -> None:
        for target, image in zip(small[block], images[block], strict=True):
            target[..., 0] = np.asarray(
                as_pillow(image).convert("L").resize((columns, rows), Image.Resampling.BILINEAR)
            )

    # Threads help only where there is decoding to do.
    map_threaded(shrink, runs(len(images), 64), None if isinstance(images, ImageFiles) else 1)
    return small


def pixels(images: Images, size: Sequence[int] | str) -> FloatArray:
    if not isinstance(size, str):
        return shrink_to_grey(images, size).reshape(len(images), -1).astype(np.float32)
    first = images[0]
    require_within_limit(len(images) * first.size, "the set at its own size", "Set 'raw_size'.")
    points = np.empty((len(images), first.size), np.float32)
    for point, image in zip(points, images, strict=True):
        if image.shape != first.shape:
            raise InputError(
                f"the images differ in size or colour ({first.shape} and {image.shape}). Set 'raw_size'."
            )
        point[:] = image.ravel()
    return points
