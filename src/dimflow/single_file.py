"""Read one file of any kind as the workflow would, for `dimflow estimate`."""

from pathlib import Path
from typing import Any

import numpy as np

from dimflow.arrays import FloatArray, as_points
from dimflow.errors import InputError, located
from dimflow.folders import IMAGE_SUFFIXES
from dimflow.formats import ARRAY_FILES, IMAGE_SETS, RECORDINGS, SOUNDS, SUITE2P
from dimflow.inputs import sample_of
from dimflow.remarks import remarks
from dimflow.search.sample import Sample
from dimflow.search.stored import facts_in_time
from dimflow.store import times_of
from dimflow.study.datasets import KINDS
from dimflow.study.fields import validated
from dimflow.study.items import Remarks
from dimflow.study.views import find_items

Prepared = tuple[FloatArray, dict[str, Any]]


def kind_of(path: Path, given: dict[str, Any]) -> str:
    name = path.name.lower()
    if name.endswith(RECORDINGS) or (path.is_dir() and any(path.glob("sub-*/**/*eg/*"))):
        return "recordings"
    if name.endswith(SOUNDS):
        return "audio"
    if (
        name.endswith(".nwb")
        or path.name in SUITE2P
        or (path / "F.npy").exists()
        or {"bin", "smooth"} & given.keys()
    ):
        return "population"
    if path.is_dir() or name.endswith((*IMAGE_SETS, *IMAGE_SUFFIXES)):
        return "images"
    if not name.endswith(ARRAY_FILES):
        return "matrix"
    from dimflow.preprocess.array_files import shapes_in

    shapes = [shape for key, shape in shapes_in(path).items() if key in given.get("key", [key])]
    if name.endswith(".mat") and not given.keys() & {"labels", "features"}:
        from dimflow.preprocess.matlab_trials import read_trials

        if read_trials(path, given.get("key", []), None):
            return "population"
    stacked = [shape for shape in shapes if len(shape) > 2]
    if not stacked or any(len(shape) == 2 and min(shape) > 1 for shape in shapes):
        return "matrix"
    if len(stacked[0]) == 3 and stacked[0][1] != stacked[0][2]:
        raise InputError(
            f"an array of shape {stacked[0]} could be images, or trials x time x units. Add --kind images or"
            " --kind population."
        )
    return "images"


def sample_of_file(
    path: Path, kind: str | None, given: dict[str, Any], options: dict[str, Any], reach: int
) -> tuple[Sample, list[str]]:
    """The sample, and sentences on how the file was read. `given` are a dataset's keys, and `options` the engine's."""
    if not path.exists():
        raise InputError(f"{path} is missing. Correct the path.")
    with located(str(path)):
        kind = kind or kind_of(path, given)
        # The windows of one sound do not overlap, so there is no correction for time to choose.
        usable = KINDS[kind].model_fields.keys() - ({"temporal", "stride"} if kind == "audio" else set())
        for key in given.keys() - usable:
            raise InputError(f"--{key.replace('_', '-')} does not apply to {kind}. Remove it, or set --kind.")
        if kind == "images":
            given = given | {key: _only(key, given[key]) for key in ("key", "labels") if key in given}
        dataset = validated(KINDS[kind], given | {"kind": kind, "path": str(path)})
        found = Remarks()
        item, *others = find_items(dataset, {}, Path(), found)
        if others:
            raise InputError(
                f"it holds {len(others) + 1} {kind} items. Give one, or run a study: dimflow init."
            )
    settings = dataset.model_dump()
    points, facts = READERS[kind](list(map(Path, item.files)), settings | options)
    temporal = "none" if kind == "audio" else settings.get("temporal", "none")
    in_time = kind in ("recordings", "population")
    sampling: Any = {key: settings.get(key) for key in ("stride", "queries", "metric", "screen")} | options
    with located(str(path)):
        sample = sample_of(
            as_points(points),
            times_of(facts) if in_time else np.arange(len(points)),
            "trials" if facts.get("trials") else "series" if in_time else "independent",
            facts_in_time(facts) | {"is_recording": kind == "recordings", "row_names": facts.get("paths")},
            sampling | {"temporal": temporal},
            reach,
        )
    return sample, [*remarks(facts), *found.notes, *sample.notes]


def _only(key: str, values: list[str]) -> str:
    if len(values) > 1:
        raise InputError(f"images take one --{key}, not {len(values)}.")
    return values[0]


def _matrix(files: list[Path], settings: dict[str, Any]) -> Prepared:
    from dimflow.preprocess.table_items import prepare_matrix

    return prepare_matrix(files[0], settings)


def _population(files: list[Path], settings: dict[str, Any]) -> Prepared:
    from dimflow.preprocess.table_items import prepare_population

    return prepare_population(files[0], settings)


def _recording(files: list[Path], settings: dict[str, Any]) -> Prepared:
    from dimflow.preprocess.recording_items import prepare_recording

    with located(str(files[0])):
        points, screened, facts = prepare_recording(files, settings, settings["threads"])
        for entry in facts["unmatched"]:
            raise InputError(f"{entry} matches no channel. Correct it.")
    band = " and {:g}-{:g} Hz".format(*settings["band"]) if settings["band"] else ""
    taken = f"taking time points as samples: {len(points)} x {points.shape[1]} channels, at {facts['rate']:g} Hz{band}"
    return screened if screened is not None and settings["temporal"] == "auto" else points, facts | {
        "taken": taken
    }


def _audio(files: list[Path], settings: dict[str, Any]) -> Prepared:
    from dimflow.preprocess.audio import to_points

    points, facts = to_points(
        files, settings["rate"], settings["window"], settings["step"], None, np.random.default_rng(0)
    )
    return points, facts | {
        "taken": f"taking {len(points)} windows of {settings['window']} values as samples"
    }


def _images(files: list[Path], settings: dict[str, Any]) -> Prepared:
    from dimflow.preprocess.image_sets import read_images
    from dimflow.preprocess.images import pixels
    from dimflow.study.find_images import DEFAULT_SPLIT

    found = read_images(
        files, None, settings["split"] or DEFAULT_SPLIT, settings["key"], settings["labels"], []
    )
    taken = "taking {} images as samples, in grey at {} x {}".format(len(found.images), *settings["raw_size"])
    facts = {"taken": taken, "notes": found.notes, "paths": getattr(found.images, "paths", None)}
    return pixels(found.images, settings["raw_size"]), facts


READERS = {
    "matrix": _matrix,
    "population": _population,
    "recordings": _recording,
    "audio": _audio,
    "images": _images,
}
