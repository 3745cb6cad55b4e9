"""One item for each stage or type of event in a recording."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from dimflow.core.errors import InputError, listed
from dimflow.kinds.items import Item, Remarks, require_file
from dimflow.kinds.recordings.settings import Stages


def _split(items: list[Item], names: list[list[str]], factor: str, field: str) -> list[Item]:
    """A part's name is its condition. The recording's own condition becomes the factor `task`."""
    tasks = defaultdict(set)
    for item in items:
        tasks[item.subject].add(item.condition)
    several = any(len(own) > 1 for own in tasks.values())
    return [
        replace(
            item,
            name=f"{item.name}_{name}",
            condition=f"{item.condition} {name}" if several else name,
            factors=tuple(({"task": item.condition} | dict(item.factors) | {factor: name}).items()),
            **{field: name},  # type: ignore[arg-type]
        )
        for item, own in zip(items, names, strict=True)
        for name in own
    ]


def by_event(items: list[Item], events: list[str]) -> list[Item]:
    return _split(items, [events] * len(items), "event", "event")


def by_stage(items: list[Item], stages: Stages, remarks: Remarks) -> list[Item]:
    from dimflow.kinds.recordings.stages import own_marks, read_hypnogram, stages_among

    if any(item.annotation for item in items):
        raise InputError("'stages' and the column 'annotation' both choose stretches. Remove one.")
    if stages.hypnogram:
        if len(items) > 1:
            raise InputError(
                "one hypnogram cannot score several recordings. Give each its own, in a column 'hypnogram'."
            )
        items = [
            replace(
                items[0], hypnogram=require_file(stages.hypnogram), files=(*items[0].files, stages.hypnogram)
            )
        ]
    names, found, passed = [], dict[str, str](), set()
    wanted = {name.lower() for name in stages.names or ()}
    for item in items:
        main = Path(item.files[0])
        own, unscored = stages_among(
            read_hypnogram(Path(item.hypnogram), stages.seconds, main)
            if item.hypnogram
            else own_marks(item.files)
        )
        found |= {name.lower(): name for name in own + unscored}
        kept = [name for name in own + unscored if name.lower() in wanted] if wanted else own
        names.append([remarks.spelling("stage", name) for name in kept])
        passed |= {*own, *unscored} - {*kept}
        if not kept:
            remarks.set_aside[item.files[0]] = "it has none of the stages"
    if missing := sorted(wanted - found.keys()) or ["any stage"] * (not any(names)):
        raise InputError(
            f"no recording has {listed(missing)}. The annotations that last are:"
            f" {listed(found.values(), 40) or 'none'}."
        )
    if passed:
        remarks.notes.append(
            f"the stretches marked {listed(sorted(passed))} are no condition, and were left out"
        )
    return _split(items, names, "stage", "annotation")


def with_peers(items: list[Item]) -> list[Item]:
    """For `rank: common`, each item also reads its subject's other recordings."""
    recordings: dict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)
    for item in items:
        recordings[item.subject][item.files[0]] = item.files
    if all(len(own) == 1 for own in recordings.values()):
        raise InputError(
            "'rank: common' evens out the recordings of one subject, and each has one. Give a number."
        )
    peers = [
        tuple(files for main, files in recordings[item.subject].items() if main != item.files[0])
        for item in items
    ]
    return [
        replace(item, peers=own, files=item.files + sum(own, ()))
        for item, own in zip(items, peers, strict=True)
    ]
