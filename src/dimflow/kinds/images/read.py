"""Pick the reader for an image set, and choose its images."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dimflow.core.errors import InputError, listed, located
from dimflow.core.points import Facts, Points
from dimflow.core.seeds import generator
from dimflow.io import array_files
from dimflow.io.folders import IMAGE_SUFFIXES, list_images
from dimflow.io.formats import COLUMNAR
from dimflow.kinds.images import BUNDLED, DEFAULT_SPLIT, RAW_SIZE, Reading, bundled
from dimflow.kinds.images.binaries import read_image_files
from dimflow.kinds.images.files import ImageFiles, open_images
from dimflow.kinds.images.pixels import Images, as_images, choose, pixels

QMNIST_SHARED_WITH_MNIST = 10_000


def read(files: list[Path], reading: Reading, threads: int | None = None) -> Points:
    return raw_points(*images(files, reading), RAW_SIZE)


def raw_points(chosen: Images, facts: Facts, size: Sequence[int] | str) -> Points:
    how = "at their own size" if isinstance(size, str) else "in grey at {} x {}".format(*size)
    return Points(pixels(chosen, size), facts | {"taken": f"taking {len(chosen)} images as samples, {how}"})


def images(files: list[Path], reading: Reading) -> tuple[Images, Facts]:
    facts: Facts = {"notes": []}
    every, labels = _every_image(files, reading, facts)
    shared = QMNIST_SHARED_WITH_MNIST * (
        (reading.source, reading.split or DEFAULT_SPLIT) == ("qmnist", "test")
    )
    skip = shared if reading.skip is None else reading.skip
    chosen = every[rows := choose(every, skip, reading.samples, generator(*reading.seed[:2]))]
    facts["row_facts"] = {"row": rows.tolist()} | ({} if labels is None else {"label": labels[rows].tolist()})
    facts["row_names"] = chosen.paths if isinstance(chosen, ImageFiles) else [f"image {row}" for row in rows]
    return chosen, facts


def _every_image(files: list[Path], reading: Reading, facts: Facts) -> tuple[Images, np.ndarray | None]:
    """With their labels. What the user should know is added to the facts."""
    if reading.source in BUNDLED:
        return getattr(bundled, reading.source)()
    if (path := files[0]).is_dir():
        names, strays = list_images(path, reading.exclude)
        found, notes = open_images([f"{path}/{name}" for name in names])
        classes = np.array([file.removeprefix(f"{path}/").rpartition("/")[0] for file in found.paths])
        facts["strays"] = [f"{path}/{name}" for name in strays]
        facts["notes"] += notes + [f"passed over, as no images: {listed(strays)}"] * bool(strays)
        return found, classes if len(set(classes)) > 1 else None
    if path.name.lower().endswith(IMAGE_SUFFIXES):
        return as_images([path], facts["notes"]), None
    if path.suffix.lower() in COLUMNAR:
        from dimflow.kinds.images.columns import images_in_column

        with located(str(path)):
            return images_in_column(path, reading.key, reading.labels, facts["notes"])
    if path.suffix.lower() not in array_files.READERS:
        return read_image_files(files, reading.split or DEFAULT_SPLIT)
    key, labels = reading.key, reading.labels
    with located(str(path)):
        array, *others = array_files.read_arrays(
            path, [key] if key else [], [labels] if labels else []
        ).values()
        if others and others[0].size != len(array):
            raise InputError(
                f"{labels} has {others[0].size} values for {len(array)} images. Correct 'labels'."
            )
        return as_images(array, facts["notes"]), others[0].ravel() if others else None
