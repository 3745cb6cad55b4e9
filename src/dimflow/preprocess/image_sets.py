"""Pick the reader for an image set."""

from pathlib import Path

import numpy as np

from dimflow.errors import InputError, located
from dimflow.folders import list_images
from dimflow.preprocess import array_files, bundled_images
from dimflow.preprocess.image_files import read_image_files
from dimflow.preprocess.image_folders import ImageFiles
from dimflow.preprocess.images import Images, as_images


def read_images(
    files: list[Path],
    bundled: str | None,
    split: str,
    key: str | None,
    labels: str | None,
    exclude: list[str],
) -> tuple[Images, np.ndarray | None, list[str]]:
    """The images, any labels, and the files in a folder that are not images."""
    if bundled:
        images, labelled = getattr(bundled_images, bundled)()
        return images, labelled, []
    if (path := files[0]).is_dir():
        names, strays = list_images(path, exclude)
        classes = np.array([name.rpartition("/")[0] for name in names])
        return (
            ImageFiles([f"{path}/{name}" for name in names]),
            classes if len(set(classes)) > 1 else None,
            strays,
        )
    if path.suffix.lower() not in array_files.READERS:
        return *read_image_files(files, split), []
    with located(str(path)):
        images, *others = array_files.read_arrays(
            path, [key] if key else [], [labels] if labels else []
        ).values()
        if others and others[0].size != len(images):
            raise InputError(
                f"{labels} has {others[0].size} values for {len(images)} images. Correct 'labels'."
            )
        return as_images(images), others[0].ravel() if others else None, []
