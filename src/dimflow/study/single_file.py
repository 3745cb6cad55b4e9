"""Read one file of any kind as the workflow would, for `dimflow estimate`."""

from importlib import import_module
from pathlib import Path
from typing import Any

from dimflow.core.errors import InputError, located
from dimflow.core.fields import validated
from dimflow.inputs import Sampling, sample_of
from dimflow.io.remarks import remarks
from dimflow.kinds.catalog import KINDS, find_items, reading_of
from dimflow.kinds.items import Remarks
from dimflow.sampling.sample import Sample


def sample_of_file(
    path: Path, kind: str | None, given: dict[str, Any], engine: Sampling, reach: int
) -> tuple[Sample, list[str]]:
    """The sample, and sentences on how the file was read. `given` are a dataset's keys."""
    if not path.exists() and "*" not in str(path):
        raise InputError(f"{path} is missing. Correct the path.")
    with located(str(path)):
        in_turn = sorted(KINDS, key=lambda name: KINDS[name].turn)
        kind = kind or next((name for name in in_turn if KINDS[name].recognises(path, given)), "matrix")
        if kind not in KINDS:
            raise InputError(f"unknown kind '{kind}'. Choose from: {', '.join(KINDS)}.")
        fields = KINDS[kind].model_fields
        for key in given.keys() - fields.keys():
            raise InputError(f"--{key.replace('_', '-')} does not apply to {kind}. Remove it, or set --kind.")
        single = {
            key: value[0] for key, value in given.items() if key in ("key", "labels") and len(value) == 1
        }
        dataset, found = validated(KINDS[kind], given | single | {"kind": kind, "path": str(path)}), Remarks()
        item, *others = find_items(dataset, {}, found)
        if others:
            raise InputError(
                f"it holds {len(others) + 1} {kind} items. Give one, or run a study: dimflow init."
            )
        reader = import_module(f"dimflow.kinds.{kind}.read")
        points = reader.read(
            list(map(Path, item.files)), reading_of(dataset, item, "", [0, ""]), engine["threads"]
        )
        for entry in points.facts.get("unmatched", ()):
            raise InputError(f"{entry} matches no channel. Correct it.")
        windows = "window_span" in points.facts
        if windows and "temporal" in given:
            raise InputError(f"--temporal does not apply to {kind}, whose windows do not overlap. Remove it.")
        temporal: Any = "none" if windows or not dataset.protocols else dataset.protocols[0]
        options = engine | {
            "temporal": temporal,
            "queries": dataset.queries,
            "metric": dataset.metric,
            "screen": dataset.screen,
            "apart": getattr(dataset, "apart", False),
        }
        sample = sample_of(
            points, options, reach, bool(dataset.protocols) and not windows, dataset.follows_the_paper
        )
    return sample, [*remarks(points.facts), *found.notes, *sample.notes]
