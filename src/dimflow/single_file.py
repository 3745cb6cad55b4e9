"""Read one file of any kind with the workflow's default protocol, for `dimflow estimate`."""

from pathlib import Path
from typing import Any

import numpy as np

from dimflow.arrays import as_points
from dimflow.errors import InputError, located
from dimflow.formats import IMAGE_SETS, RECORDINGS, SOUNDS
from dimflow.inputs import Sampling, as_sample, sample_of
from dimflow.search.sample import Sample
from dimflow.store import times_of


def sample_of_file(path: Path, options: dict[str, Any]) -> tuple[Sample, list[str]]:
    """The sample, and sentences on how the file was understood."""
    if not path.exists():
        raise InputError(f"{path} is missing. Correct the path.")
    sampling: Any = {key: value for key, value in options.items() if key in Sampling.__annotations__}
    name = path.name.lower()
    if path.is_dir() or name.endswith((*RECORDINGS, *SOUNDS, *IMAGE_SETS)):
        with located(str(path)):
            reader = _recording if name.endswith(RECORDINGS) else _sound if name.endswith(SOUNDS) else _images
            return reader(path, options, sampling)
    from dimflow.preprocess.matrices import read_matrix

    table = read_matrix(
        path, *(options[key] for key in ("samples_axis", "key", "labels", "features", "decimal"))
    )
    with located(str(path)):
        return as_sample(table.points, **sampling), list(
            filter(None, [table.orientation(options["samples_axis"]), table.set_aside])
        )


def _recording(path: Path, options: dict[str, Any], sampling: Any) -> tuple[Sample, list[str]]:
    from dimflow.preprocess.recording_files import read_recording
    from dimflow.preprocess.recordings import Protocol, left_out, to_points
    from dimflow.study.datasets import Recordings
    from dimflow.study.fields import validated
    from dimflow.study.find_recordings import with_companions

    given = {"kind": "recordings", "path": str(path)} | ({"band": options["band"]} if options["band"] else {})
    settings: dict[str, Any] = validated(Recordings, given).model_dump() | {"narrow_band": None}
    sidecar = next((Path(file) for file in with_companions(path) if file.endswith("channels.tsv")), None)
    points, facts = to_points(
        read_recording(path, sidecar, None), Protocol(*(settings[key] for key in Protocol._fields))
    )
    note = (
        f"taking time points as samples: {len(points)} x {points.shape[1]} channels, at {facts['rate']:g} Hz"
        f" and {settings['band'][0]:g}-{settings['band'][1]:g} Hz"
    )
    return sample_of(as_points(points), times_of(facts), "series", {}, sampling), [note, *left_out(facts)]


def _sound(path: Path, options: dict[str, Any], sampling: Any) -> tuple[Sample, list[str]]:
    from dimflow.preprocess.audio import to_points
    from dimflow.study.datasets import Audio

    usual = Audio(kind="audio", path=str(path))
    points, _ = to_points([path], usual.rate, usual.window, usual.step, None, np.random.default_rng(0))
    # These windows do not overlap, so there is nothing for a Theiler window to exclude.
    return as_sample(points, **sampling | {"temporal": "none"}), [
        f"taking {len(points)} windows of {usual.window} values as samples"
    ]


def _images(path: Path, options: dict[str, Any], sampling: Any) -> tuple[Sample, list[str]]:
    from dimflow.preprocess.image_sets import read_images
    from dimflow.preprocess.images import pixels
    from dimflow.study.datasets import Images
    from dimflow.study.find_images import DEFAULT_SPLIT, find_images

    usual = Images(kind="images", path=str(path))
    [item] = find_images(usual, {})
    images = read_images(list(map(Path, item.files)), None, DEFAULT_SPLIT, None, None, [])[0]
    return as_sample(pixels(images, usual.model_dump()["raw_size"]), **sampling), [
        f"taking {len(images)} images as samples, in grey at 16 x 32"
    ]
