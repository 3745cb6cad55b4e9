"""Pick the reader for an image set."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from dimflow.errors import InputError, listed, located
from dimflow.folders import IMAGE_SUFFIXES, list_images
from dimflow.preprocess import array_files, bundled_images
from dimflow.preprocess.image_files import read_image_files
from dimflow.preprocess.image_folders import open_images
from dimflow.preprocess.images import Images, as_images


class ImageSet(NamedTuple):
    images: Images
    labels: np.ndarray | None
    # The files of a folder that are not images.
    strays: list[str]
    notes: list[str]


def read_images(
    files: list[Path],
    bundled: str | None,
    split: str,
    key: str | None,
    labels: str | None,
    exclude: list[str],
) -> ImageSet:
    notes: list[str] = []
    if bundled:
        images, labelled = getattr(bundled_images, bundled)()
        return ImageSet(images, labelled, [], notes)
    if (path := files[0]).is_dir():
        names, strays = list_images(path, exclude)
        found, notes = open_images([f"{path}/{name}" for name in names])
        classes = np.array([file.removeprefix(f"{path}/").rpartition("/")[0] for file in found.paths])
        notes += [f"passed over, as no images: {listed(strays)}"] * bool(strays)
        return ImageSet(found, classes if len(set(classes)) > 1 else None, strays, notes)
    if path.name.lower().endswith(IMAGE_SUFFIXES):
        return ImageSet(as_images([path], notes), None, [], notes)
    if path.suffix.lower() not in array_files.READERS:
        return ImageSet(*read_image_files(files, split), strays=[], notes=notes)
    with located(str(path)):
        images, *others = array_files.read_arrays(
            path, [key] if key else [], [labels] if labels else []
        ).values()
        if others and others[0].size != len(images):
            raise InputError(
                f"{labels} has {others[0].size} values for {len(images)} images. Correct 'labels'."
            )
        return ImageSet(as_images(images, notes), others[0].ravel() if others else None, [], notes)
