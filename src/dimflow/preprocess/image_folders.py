"""Photographs and scans in folders. They are decoded when needed, since they may not fit in memory or share a size."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from dimflow.arrays import ImageArray
from dimflow.errors import InputError

MOST_PIXELS = 100_000_000
DEEP_MODES = ("I", "I;16", "I;16B", "I;16L", "I;16N", "F")


def decode(path: str | Path) -> ImageArray:
    """Upright, as height x width x (1 or 3) bytes. Transparent parts are white, as a viewer shows them."""
    try:
        with Image.open(path) as stored:
            if stored.width * stored.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            image = ImageOps.exif_transpose(stored)
            if image.mode in DEEP_MODES:
                values = np.asarray(image)
                return to_bytes(values if image.mode == "F" else values.astype(np.uint16))[..., None]
            if image.has_transparency_data:
                image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
            return np.atleast_3d(np.asarray(image.convert("L" if image.mode in ("1", "L") else "RGB")))
    except Image.DecompressionBombError:
        raise InputError(
            f"{path} has over {MOST_PIXELS:,} pixels, the limit. Shrink it, or list it under 'exclude'."
        ) from None
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(
            f"{path} is truncated or damaged ({error}). Replace it, or list it under 'exclude'."
        ) from None


def to_bytes(values: np.ndarray) -> ImageArray:
    """Floats in 0-1 or 0-255, and 16-bit values over their whole range. Pillow would clip those at 255."""
    if values.dtype == np.uint8:
        return values
    low, high = values.min(), values.max()
    top = 65535 if values.dtype == np.uint16 else 1 if values.dtype.kind in "bf" and high <= 1.001 else 255
    if not -0.001 * top <= low <= high <= 1.001 * top:
        raise InputError(
            f"the pixel values run from {low:g} to {high:g}. Scale them to 0-1 or 0-255, without any model's"
            " normalisation."
        )
    return np.rint(values * np.float32(255 / top)).clip(0, 255).astype(np.uint8)


class ImageFiles(Sequence[ImageArray]):
    def __init__(self, paths: list[str]) -> None:
        self.paths = paths

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return ImageFiles(self.paths[at])
        return decode(self.paths[at]) if np.ndim(at) == 0 else ImageFiles([self.paths[one] for one in at])
