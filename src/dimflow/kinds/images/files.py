"""Photographs and scans in folders. They are decoded when needed, since they may not fit in memory or share a size."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from threading import get_ident
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from dimflow.core.arrays import ImageArray
from dimflow.core.errors import InputError, counted, listed
from dimflow.kinds.images.depth import Span, Spread, span_of, spread_of, to_bytes

MOST_PIXELS = 100_000_000
DEEP_MODES = ("I", "I;16", "I;16B", "I;16L", "I;16N", "F")
BITS_PER_SAMPLE = 258


@contextmanager
def _readable(path: str) -> Iterator[None]:
    try:
        yield
    except (InputError, PermissionError, FileNotFoundError):
        raise
    except Image.DecompressionBombError:
        raise InputError(
            f"{path} has over {MOST_PIXELS:,} pixels, the limit. Shrink it, or list it under 'exclude'."
        ) from None
    except Image.UnidentifiedImageError:
        raise InputError(
            f"{path} is in no format that Pillow reads. Convert it, or list it under 'exclude'."
        ) from None
    except (OSError, SyntaxError, ValueError, EOFError, TypeError) as error:
        raise InputError(
            f"{path} is truncated or damaged ({error}). Replace it, or list it under 'exclude'."
        ) from None


def _upright(stored: Image.Image) -> Image.Image:
    if stored.width * stored.height > MOST_PIXELS:
        raise Image.DecompressionBombError
    return ImageOps.exif_transpose(stored)


@lru_cache(maxsize=16)
def _stack(path: str, _changed: int, _thread: int) -> Image.Image:
    """Kept open, since a page is found only by passing all those before it."""
    return Image.open(path)


def decode(path: str, page: int = 0, span: Span | None = None) -> ImageArray:
    """Upright, as height x width x (1 or 3) bytes. Transparent parts are white, as a viewer shows them."""
    with _readable(path):
        if page:
            (stack := _stack(path, Path(path).stat().st_mtime_ns, get_ident())).seek(page)
            image = _upright(stack)
        else:
            with Image.open(path) as stored:
                image = _upright(stored)
        if image.mode in DEEP_MODES:
            assert span is not None
            return to_bytes(np.asarray(image), span)[..., None]
        if image.has_transparency_data:
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
        return np.atleast_3d(np.asarray(image.convert("L" if image.mode in ("1", "L") else "RGB")))


class ImageFiles(Sequence[ImageArray]):
    def __init__(self, paths: list[str], pages: list[int] | None = None, span: Span | None = None) -> None:
        self.paths, self.pages, self.span = paths, pages or [0] * len(paths), span

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return ImageFiles(self.paths[at], self.pages[at], self.span)
        if np.ndim(at) == 0:
            return decode(self.paths[at], self.pages[at], self.span)
        return ImageFiles([self.paths[one] for one in at], [self.pages[one] for one in at], self.span)


def open_images(files: list[str]) -> tuple[ImageFiles, list[str]]:
    """Each page of a TIFF is an image, and all images of over 8 bits share one scale. Also notes that say so."""
    paths, pages, animated, spreads, colour_peaks = [], list[int](), [], list[Spread](), []
    for path in files:
        with _readable(path), Image.open(path) as stored:
            count = getattr(stored, "n_frames", 1) if stored.format == "TIFF" else 1
            if stored.format in ("GIF", "PNG", "WEBP") and getattr(stored, "is_animated", False):
                animated.append(path)
            for page in range(count):
                stored.seek(page)
                if stored.mode in DEEP_MODES:
                    spreads.append(spread_of(np.asarray(_upright(stored))))
                elif 16 in getattr(stored, "tag_v2", {}).get(BITS_PER_SAMPLE, ()):
                    colour_peaks.append(np.asarray(stored.convert("RGB")).max())
        paths += [path] * count
        pages += range(count)
    if colour_peaks and max(colour_peaks) < 64:
        raise InputError(
            "these colour TIFFs fill only the low part of 16 bits, and Pillow keeps only the high 8. Save them as"
            " one array, or scaled to their full range."
        )
    span, notes = span_of(spreads, any_floats=True) if spreads else (None, [])
    if len(paths) > len(files):
        notes.append(
            f"each page of a TIFF is an image: {counted(len(files), 'file')} gave {len(paths):,} images"
        )
    if animated:
        notes.append(f"only the first frame was taken of {listed(animated)}")
    return ImageFiles(paths, pages, span), notes
