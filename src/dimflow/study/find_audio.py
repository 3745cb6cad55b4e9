"""Group sound files into classes, each of which is one item."""

from collections import defaultdict
from pathlib import Path

from dimflow.download.catalog import RemoteFile
from dimflow.errors import InputError
from dimflow.folders import walk
from dimflow.formats import SOUNDS
from dimflow.study.datasets import Audio
from dimflow.study.items import (
    Item,
    Remarks,
    listing_rows,
    matches,
    named_uniquely,
    refuse_layout,
    require_file,
    require_matches,
    select,
)
from dimflow.tables.read import read_table


def find_audio(dataset: Audio, published: dict[str, RemoteFile], remarks: Remarks) -> list[Item]:
    path = Path(dataset.path or "")
    if dataset.path and not path.is_dir() and Path(require_file(path)).suffix.lower() not in SOUNDS:
        clips = [
            (row["path"], row["condition"])
            for row in listing_rows(path, ["path", "condition"], dataset, remarks)
        ]
    else:
        refuse_layout(dataset)
        clips = (
            _clips(path, remarks)
            if dataset.path
            else [(one.path, one.condition) for one in published.values()]
        )
    if not clips:
        raise InputError(f"{dataset.path} holds no sound files ({', '.join(SOUNDS)}). Correct the path.")
    require_matches(dataset.exclude, [file for file, _ in clips])
    classes = defaultdict(list)
    for file, name in clips:
        if any(matches(pattern, file) for pattern in dataset.exclude):
            remarks.set_aside[file] = "listed under 'exclude'"
        else:
            classes[remarks.spelling("class", name)].append(require_file(file) if dataset.path else file)
    if not classes:
        raise InputError("no sound file is left. Check 'exclude'.")
    items = named_uniquely(
        [Item(name, tuple(sorted(files)), condition=name) for name, files in sorted(classes.items())]
    )
    chosen = select(items, classes=("condition", dataset.classes))
    remarks.set_aside |= {
        file: "not among 'classes'" for item in items if item not in chosen for file in item.files
    }
    return chosen


def _clips(path: Path, remarks: Remarks) -> list[tuple[str, str]]:
    if (meta := path / "meta" / "esc50.csv").is_file():
        # ESC-50's table lists all 2,000 clips, of which a local copy may hold any part.
        rows = read_table(meta, ["filename", "category"])
        held = [
            (str(file), row["category"])
            for row in rows
            if (file := path / "audio" / row["filename"]).is_file()
        ]
        if len(held) < len(rows):
            remarks.notes.append(
                f"this copy of ESC-50 holds {len(held)} of the {len(rows):,} clips in its table"
            )
        return held
    if not path.is_dir():
        return [(str(path), path.stem)]
    names = walk(path)
    remarks.set_aside |= {
        str(path / name): "not a sound file" for name in names if not name.lower().endswith(SOUNDS)
    }
    return [
        (str(path / name), name.partition("/")[0] if "/" in name else path.resolve().name)
        for name in names
        if name.lower().endswith(SOUNDS)
    ]
