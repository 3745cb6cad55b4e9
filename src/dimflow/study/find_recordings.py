"""List recordings from a table, a BIDS folder, a single file or a catalogued download."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePosixPath

from dimflow.download.catalog import RemoteFile
from dimflow.errors import InputError
from dimflow.formats import COMPANIONS, RECORDINGS
from dimflow.study.datasets import Recordings, Simulation
from dimflow.study.items import Item, matches, named_uniquely, require_file, require_matches, select
from dimflow.tables import read_table

TABLES = (".tsv", ".csv", ".txt")
NO_VALUE = ("", "n/a", "na", "nan")


def find_recordings(dataset: Recordings, published: dict[str, RemoteFile], simulated: Path) -> list[Item]:
    if dataset.source == "simulated_eeg":
        items = _simulated(dataset.simulation or Simulation(), simulated)
    elif dataset.source == "eegmmidb":
        items = [
            Item(Path(path).stem, (path,), Path(path).parent.name, "", published[path].condition)
            for path in sorted(published)
        ]
    elif dataset.path is None:
        items = _bids(published, "")
    elif (path := Path(dataset.path)).is_dir():
        found = [
            file.relative_to(path).as_posix() for file in (*path.glob("*.tsv"), *path.glob("sub-*/**/*.*"))
        ]
        items = _bids(found, f"{path}/")
        if not items:
            raise InputError(
                f"{path} is not a BIDS folder: it has no sub-*/eeg or sub-*/ieeg recordings. "
                "Give a table of path, subject and condition instead."
            )
    elif Path(require_file(path)).suffix.lower() in TABLES:
        items = _table(path)
    else:
        items = [Item(path.stem, with_companions(path), subject=path.stem)]

    items = named_uniquely(items)
    require_matches(dataset.exclude, [name for item in items for name in (item.files[0], item.name)])
    items = select(
        items,
        subjects=("subject", dataset.subjects),
        sessions=("session", dataset.sessions),
        tasks=("condition", dataset.tasks),
    )
    items = [
        item
        for item in items
        if not any(matches(pattern, item.name, item.files[0]) for pattern in dataset.exclude)
    ]
    if not items:
        raise InputError("no recording is left. Check 'subjects', 'sessions', 'tasks' and 'exclude'.")
    for item in items if dataset.path else ():
        main = Path(require_file(item.files[0]))
        if not main.name.lower().endswith(RECORDINGS):
            raise InputError(f"{main} is not a recording's main file. Give one of {', '.join(COMPANIONS)}.")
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


def with_companions(main: Path) -> tuple[str, ...]:
    beside = [main.with_suffix(suffix) for suffix in COMPANIONS.get(main.suffix.lower(), ())]
    beside.append(main.with_name(f"{main.stem.rpartition('_')[0]}_channels.tsv"))
    return (str(main), *(str(file) for file in beside if file.is_file()))


def _table(path: Path) -> list[Item]:
    items = []
    lines: dict[tuple[Path, str], str] = {}
    # Labels that differ only in letter case are one label, spelt as it first was.
    spellings: dict[tuple[str, str], str] = {}
    for row in read_table(path, ["path", "subject", "condition"]):
        for column in ("path", "subject", "condition"):
            if not row[column]:
                raise InputError(
                    f"{path}, line {row['line']}, has no {column}. Fill it in, or remove the line."
                )
        file = path.parent / Path(row["path"].replace("\\", "/")).expanduser()
        annotation = row.get("annotation", "")
        if (key := (file.resolve(), annotation.lower())) in lines:
            raise InputError(
                f"{path} lists {row['path']} on lines {lines[key]} and {row['line']}. Remove one."
            )
        lines[key] = row["line"]
        subject, session, condition = (
            spellings.setdefault((column, row.get(column, "").lower()), row.get(column, ""))
            for column in ("subject", "session", "condition")
        )
        item = Item(
            f"{file.stem}_{annotation}", with_companions(file), subject, session, condition, annotation
        )
        if row.get("scores", "").lower() not in NO_VALUE:
            scores = require_file(path.parent / row["scores"])
            item = replace(item, files=(*item.files, scores), scores=scores)
        items.append(replace(item, session="") if session.lower() in NO_VALUE else item)
    if not items:
        raise InputError(f"{path} lists no recordings. Add a line for each under the header.")
    return items


def _entities(name: str) -> dict[str, str]:
    return dict(re.findall(r"(?:^|_)([a-z]+)-([^_.]+)", name))


def _bids(paths: Iterable[str], root: str) -> list[Item]:
    """Names are parsed directly, since published trees often lack files that a full BIDS reader demands."""
    present = set(paths)
    sidecars = defaultdict(list)
    for path in map(PurePosixPath, sorted(name for name in present if name.endswith("channels.tsv"))):
        sidecars[str(path.parent)].append((_entities(path.name), str(path)))
    items = []
    for name in sorted(present):
        found = re.fullmatch(r"(sub-.*/(?:eeg|ieeg|meg)/(sub-[^/]*)_(?:eeg|ieeg|meg))(\.\w+)", name)
        if found and found[3].lower() in COMPANIONS:
            entities = _entities(found[2])
            files = [
                name,
                *(
                    found[1] + suffix
                    for suffix in COMPANIONS[found[3].lower()]
                    if found[1] + suffix in present
                ),
            ]
            # BIDS inheritance: the nearest channels.tsv whose entities all apply.
            inherited = (
                sidecar
                for folder in PurePosixPath(name).parents
                for needs, sidecar in sorted(sidecars[str(folder)], key=lambda entry: -len(entry[0]))
                if needs.items() <= entities.items()
            )
            files += filter(None, [next(inherited, None)])
            labels = (entities.get(key, "") for key in ("sub", "ses", "task"))
            items.append(Item(found[2], tuple(root + file for file in files), *labels))
    return items
