"""Group sound files into classes, each of which is one item."""

from collections import defaultdict
from pathlib import Path

from dimflow.core.errors import InputError
from dimflow.download.catalog import RemoteFile
from dimflow.io.folders import walk
from dimflow.io.formats import SOUNDS
from dimflow.io.tables.read import Layout, read_table
from dimflow.kinds.audio.settings import Settings
from dimflow.kinds.items import Item, Remarks, matches, named_uniquely, require_file, require_matches, select
from dimflow.kinds.listings import listing_rows, refuse_layout

READS_LISTINGS = True


def find(dataset: Settings, published: dict[str, RemoteFile], remarks: Remarks) -> list[Item]:
    """A table with a `subject` column makes an item of each subject's class."""
    path, labels = Path(dataset.path or ""), ("subject", "session", "condition")
    if dataset.path and not path.is_dir() and Path(require_file(path)).suffix.lower() not in SOUNDS:
        rows = listing_rows(path, ["path", "condition"], Layout(dataset.separator, dataset.header), remarks)
        labels = labels if all(row.get("subject") for row in rows) else ("", "", "condition")
    else:
        refuse_layout(dataset)
        clips = (
            _clips(path, remarks)
            if dataset.path
            else [(one.path, one.condition) for one in published.values()]
        )
        rows = [{"path": file, "condition": name} for file, name in clips]
    if not rows:
        raise InputError(f"{dataset.path} holds no sound files ({', '.join(SOUNDS)}). Correct the path.")
    require_matches(dataset.exclude, [row["path"] for row in rows])
    classes, factors = defaultdict(list), dict[tuple[str, ...], set[tuple[str, str]]]()
    for row in rows:
        if any(matches(pattern, row["path"]) for pattern in dataset.exclude):
            remarks.set_aside[row["path"]] = "listed under 'exclude'"
        else:
            key = tuple(
                remarks.spelling(name.replace("condition", "class"), row.get(name, "") if name else "")
                for name in labels
            )
            classes[key].append(require_file(row["path"]) if dataset.path else row["path"])
            # What all the clips of a subject's item agree in.
            own = {pair for pair in row.items() if key[0] and pair[0] not in ("path", "line", "", *labels)}
            factors[key] = factors.get(key, own) & own
    if not classes:
        raise InputError("no sound file is left. Check 'exclude'.")
    items = named_uniquely(
        [
            Item(
                "_".join(key),
                tuple(sorted(files)),
                key[0],
                key[1],
                key[2],
                factors=tuple(sorted(factors[key])),
            )
            for key, files in sorted(classes.items())
        ]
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
