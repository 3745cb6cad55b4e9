"""List recordings from a table, a BIDS folder, a single file or a catalogued download."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from dimflow.companions import files_of, names_on_disk
from dimflow.download.catalog import RemoteFile
from dimflow.errors import InputError, listed
from dimflow.formats import ALSO_RECORDINGS, DELIMITED, RECORDINGS
from dimflow.study.bids import one_copy_each, participant_notes, recordings_in, recordings_on_disk
from dimflow.study.datasets import Recordings, Simulation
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
from dimflow.tables.cells import suffix_of

COLUMNS = ("path", "subject", "condition", "session", "annotation", "scores", "line", "")
NO_VALUE = ("", "n/a", "na", "nan")


def find_recordings(
    dataset: Recordings, published: dict[str, RemoteFile], simulated: Path, remarks: Remarks
) -> list[Item]:
    path = Path(dataset.path or "")
    is_table = suffix_of(path) in DELIMITED and path.suffix.lower() != ".dat"
    is_bids = bool(dataset.path) and path.is_dir() and not path.name.lower().endswith(RECORDINGS)
    if not is_table:
        refuse_layout(dataset)
    if dataset.source == "simulated_eeg":
        items = _simulated(dataset.simulation or Simulation(), simulated)
    elif dataset.source == "eegmmidb":
        items = [
            Item(Path(name).stem, (name,), Path(name).parent.name, "", published[name].condition)
            for name in sorted(published)
        ]
    elif dataset.path is None:
        items = recordings_in(list(published), Path(), remarks)
    elif is_bids:
        items = recordings_on_disk(path, remarks)
        remarks.notes += participant_notes(path, items)
    elif is_table:
        items = _table(Path(require_file(path)), dataset, remarks)
    else:
        items = [Item(path.stem, files_of(path), subject=path.stem)]

    items = named_uniquely(items)
    require_matches(dataset.exclude, [name for item in items for name in (item.files[0], item.name)])
    chosen = select(
        items,
        subjects=("subject", dataset.subjects),
        sessions=("session", dataset.sessions),
        tasks=("condition", dataset.tasks),
    )
    # Of a catalogue, what was not selected is not even fetched.
    items = remarks.keeping(
        items if dataset.path else [], chosen, "not among 'subjects', 'sessions' and 'tasks'"
    )
    wanted = [
        item for item in items if not any(matches(one, item.name, item.files[0]) for one in dataset.exclude)
    ]
    items = remarks.keeping(items, wanted, "listed under 'exclude'")
    if is_bids:
        items = one_copy_each(items, dataset.channels.types if dataset.channels else None, remarks)
    if not items:
        raise InputError("no recording is left. Check 'subjects', 'sessions', 'tasks' and 'exclude'.")
    for main in (Path(item.files[0]) for item in (items if dataset.path else ())):
        if not (main.is_dir() and main.name.lower().endswith(RECORDINGS)):
            require_file(main)
        if not main.name.lower().endswith((*RECORDINGS, *ALSO_RECORDINGS)):
            raise InputError(
                f"{main} is not a recording's main file. Give one that MNE reads, such as .edf, .vhdr, .set or .fif."
            )
    return items


def _simulated(simulation: Simulation, folder: Path) -> list[Item]:
    return [
        Item(
            name := f"sim{subject:02}_{condition}",
            (f"{folder}/{name}.edf",),
            f"sim{subject:02}",
            "",
            condition,
        )
        for subject in range(1, simulation.subjects + 1)
        for condition in simulation.dimensions
    ]


def _table(path: Path, dataset: Recordings, remarks: Remarks) -> list[Item]:
    items, listing = [], cache(names_on_disk)
    lines: dict[tuple[Path, str], str] = {}
    rows = listing_rows(path, ["path", "subject", "condition"], dataset, remarks)
    for row in rows:
        file, annotation = Path(row["path"]), row.get("annotation", "")
        if (key := (file.resolve(), annotation.lower())) in lines:
            raise InputError(f"{path} lists {file.name} on lines {lines[key]} and {row['line']}. Remove one.")
        lines[key] = row["line"]
        subject, session, condition = (
            remarks.spelling(column, row.get(column, "")) for column in ("subject", "session", "condition")
        )
        item = Item(
            f"{file.stem}_{annotation}", files_of(file, listing), subject, session, condition, annotation
        )
        if row.get("scores", "").lower() not in NO_VALUE:
            scores = require_file(path.parent / row["scores"])
            item = replace(item, files=(*item.files, scores), scores=scores)
        items.append(replace(item, session="") if session.lower() in NO_VALUE else item)
    if unused := [name for name in rows[0] if name not in COLUMNS]:
        remarks.notes.append(f"{path}: no statistic uses its columns {listed(unused)}")
    return items
