"""Bring pixels of more than 8 bits down to bytes, on one scale for the whole set."""

from typing import NamedTuple

import numpy as np

from dimflow.core.arrays import ImageArray
from dimflow.core.errors import InputError

# The values that become 0 and 255.
Span = tuple[float, float]
# Pixels this many times brighter than nearly all others are hot, and do not set the scale.
HOT = 4


class Spread(NamedTuple):
    low: float
    nearly_highest: float
    high: float
    kind: str


def spread_of(values: np.ndarray) -> Spread:
    probes = values.ravel()[:: max(1, values.size // 10**6)]
    kind = "float" if values.dtype.kind in "bf" else "deep" if values.dtype.itemsize == 2 else "whole"
    nearly_highest = np.quantile(probes.astype(float), 0.998, method="lower")
    return Spread(float(values.min()), float(nearly_highest), float(values.max()), kind)


def span_of(spreads: list[Spread], any_floats: bool) -> tuple[Span, list[str]]:
    """Floats in 0-1 or 0-255 keep that scale. Cameras fill only part of 16 bits, and that part is stretched."""
    lows, nearly, highs, kinds = zip(*spreads, strict=True)
    low, high = np.min(lows), np.max(highs)
    if not np.isfinite([low, high]).all():
        raise InputError("some pixels are NaN or infinite. Fill them first.")
    usual = {"float": (1, 255), "whole": (255,), "deep": ()}[min(kinds)]
    if top := next((top for top in usual if -0.001 * top <= low and high <= 1.001 * top), None):
        return (0, top), []
    if "float" in kinds and not any_floats:
        raise InputError(
            f"the pixel values run from {low:g} to {high:g}. Scale them to 0-1 or 0-255, without any model's"
            " normalisation."
        )
    if 0 < HOT * (max(nearly) - low) < high - low:
        high = max(nearly)
    if 0 <= low < high / 2 and 2**15 <= high < 2**16:
        return (0, 2**16 - 1), []
    return (low, max(high, low + 1e-30)), [f"pixel values from {low:g} to {high:g} were scaled to 0-255"]


def to_bytes(values: np.ndarray, span: Span) -> ImageArray:
    low, high = span
    return np.rint((values - np.float32(low)) * np.float32(255 / (high - low))).clip(0, 255).astype(np.uint8)
