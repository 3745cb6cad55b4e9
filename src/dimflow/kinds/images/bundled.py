"""Real images that scikit-learn ships, for runs that download no dataset."""

import numpy as np

from dimflow.core.arrays import ImageArray, IntArray

PATCH = 32
PATCH_STEP = 16


def sklearn_digits() -> tuple[ImageArray, IntArray]:
    from sklearn.datasets import load_digits

    digits = load_digits()
    return np.round(digits.images * (255 / 16)).astype(np.uint8)[..., None], digits.target


def sklearn_patches() -> tuple[ImageArray, IntArray]:
    """Half-overlapping patches of its two photographs, labelled by photograph."""
    from sklearn.datasets import load_sample_images

    photographs = np.array(load_sample_images().images)
    windows = np.lib.stride_tricks.sliding_window_view(photographs, (PATCH, PATCH, 3), axis=(1, 2, 3))
    patches = windows[:, ::PATCH_STEP, ::PATCH_STEP].reshape(-1, PATCH, PATCH, 3)
    return patches, np.arange(len(patches)) * len(photographs) // len(patches)
