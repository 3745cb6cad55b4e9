"""List recordings from a table, a BIDS folder, a single file or a catalogued download."""

from functools import cache
from pathlib import Path

from dimflow.core.errors import InputError
from dimflow.download.catalog import RemoteFile
from dimflow.io.formats import ALSO_RECORDINGS, DELIMITED, RECORDINGS
from dimflow.io.tables.cells import suffix_of
from dimflow.io.tables.read import Layout
from dimflow.kinds.items import Item, Remarks, matches, named_uniquely, require_file, require_matches, select
from dimflow.kinds.listings import NO_VALUE, items_of_subjects, refuse_layout, with_participants
from dimflow.kinds.recordings.bids import one_copy_each, recordings_in, recordings_on_disk
from dimflow.kinds.recordings.companions import files_of, names_on_disk
from dimflow.kinds.recordings.parts import by_event, by_stage, with_peers
from dimflow.kinds.recordings.settings import Settings, Simulation, Stages

READS_LISTINGS = True


def find(dataset: Settings, published: dict[str, RemoteFile], remarks: Remarks) -> list[Item]:
    path = Path(dataset.path or "")
    is_table = suffix_of(path) in DELIMITED and path.suffix.lower() != ".dat"
    is_bids = bool(dataset.path) and path.is_dir() and not path.name.lower().endswith(RECORDINGS)
    if not is_table:
        refuse_layout(dataset)
    if dataset.source == "simulated_eeg":
        items = _simulated(dataset.simulation or Simulation())
    elif dataset.source == "eegmmidb":
        items = [
            Item(Path(name).stem, (name,), Path(name).parent.name, "", published[name].condition)
            for name in sorted(published)
        ]
    elif dataset.path is None:
        items = recordings_in(list(published), Path(), remarks)
    elif is_bids:
        items = with_participants(path, recordings_on_disk(path, remarks), remarks)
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
                f"{main} is not a recording's main file. Give one that MNE reads, such as .edf, .vhdr, .set or"
                " .fif."
            )
    if dataset.stages or any(item.hypnogram for item in items):
        items = by_stage(items, dataset.stages or Stages(), remarks)
    items = by_event(items, dataset.epochs.events) if dataset.epochs else items
    return named_uniquely(with_peers(items) if dataset.rank == "common" else items)


def _simulated(simulation: Simulation) -> list[Item]:
    return [
        Item(name := f"sim{subject:02}_{condition}", (f"{name}.edf",), f"sim{subject:02}", "", condition)
        for subject in range(1, simulation.subjects + 1)
        for condition in simulation.dimensions
    ]


def _table(path: Path, dataset: Settings, remarks: Remarks) -> list[Item]:
    listing = cache(names_on_disk)

    def item_of(row: dict[str, str]) -> Item:
        scores, hypnogram = (
            (
                ""
                if row.get(key, "").lower() in NO_VALUE
                else require_file(path.parent / row[key].replace("\\", "/"))
            )
            for key in ("scores", "hypnogram")
        )
        files = (*files_of(Path(row["path"]), listing), *filter(None, [scores, hypnogram]))
        return Item(files=files, annotation=row.get("annotation", ""), scores=scores, hypnogram=hypnogram)

    return items_of_subjects(
        path,
        remarks,
        item_of,
        Layout(dataset.separator, dataset.header),
        ("annotation", "scores", "hypnogram"),
    )
