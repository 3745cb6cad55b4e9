"""The recordings of a BIDS tree, told by their names.

mne-bids needs the files at hand and a valid tree, where a study is planned before any download, and published trees
often lack what it demands.
"""

import re
from collections import defaultdict
from pathlib import Path

from dimflow.core.errors import InputError, listed
from dimflow.io.folders import walk
from dimflow.io.formats import MEG, RECORDINGS
from dimflow.kinds.items import Item, Remarks
from dimflow.kinds.recordings.companions import entities, files_of

# Derivatives may end as MNE names its files.
SIGNAL = re.compile(
    r"(sub-.*/(?:eeg|ieeg|meg|nirs)/(sub-[^/]*)_(?:eeg|ieeg|meg|nirs|raw|epo)(\.[\w.]+))(/.*)?"
)
NOT_MAIN = (".json", ".eeg", ".vmrk", ".fdt", ".dap", ".rs3", ".cdt.dpa", ".cdt.cef", ".cef")
# These tell copies of one recording apart.
OF_A_COPY = ("proc", "desc", "space", "split")
TYPES = {"eeg": ("eeg", "csd"), "ieeg": ("ecog", "seeg", "dbs"), "meg": MEG}


def recordings_on_disk(root: Path, remarks: Remarks) -> list[Item]:
    names = [file.name for file in root.glob("*.tsv")]
    names += [f"{folder.name}/{name}" for folder in root.glob("sub-*") for name in walk(folder)]
    if not (items := recordings_in(names, root, remarks)):
        raise InputError(
            f"{root} is not a BIDS folder: it has no recordings under sub-*/eeg, ieeg, meg or nirs. "
            "Give a table of path, subject and condition instead."
        )
    if (root / "derivatives").is_dir():
        remarks.set_aside[str(root / "derivatives")] = (
            "derivatives; to read them, give a pipeline's folder as 'path'"
        )
    return items


def recordings_in(names: list[str], root: Path, remarks: Remarks) -> list[Item]:
    folders: dict[Path, set[str]] = defaultdict(set)
    for name in names:
        folders[(root / name).parent].add(name.rpartition("/")[2])
    items = []
    signals = {found.group(1, 2, 3) for name in names if (found := SIGNAL.fullmatch(name))}
    for name, stem, suffix in sorted(signals):
        main, labels = root / name, entities(stem)
        if suffix.lower() in NOT_MAIN:
            continue
        if reason := _not_of_a_brain(labels) or (
            suffix.lower() not in (*RECORDINGS, ".bin") and "MNE has no reader for it"
        ):
            remarks.set_aside[str(main)] = reason
        # The first part of a split file brings the others with it.
        elif labels.get("split", "1").lstrip("0") == "1":
            files = files_of(main, folders.__getitem__)
            subject, session, task = (labels.pop(key, "") for key in ("sub", "ses", "task"))
            factors = tuple(pair for pair in labels.items() if pair[0] not in OF_A_COPY)
            items.append(Item(stem, files, subject, session, task, factors=factors))
    return items


def _not_of_a_brain(labels: dict[str, str]) -> str:
    if labels["sub"].lower() == "emptyroom" or labels.get("task", "").lower() in ("noise", "emptyroom"):
        return "an empty room"
    return "a calibration file" if labels.get("acq") in ("calibration", "crosstalk") else ""


def _datatype(item: Item) -> str:
    return Path(item.files[0]).parent.name


def one_copy_each(items: list[Item], types: list[str] | None, remarks: Remarks) -> list[Item]:
    """Of one kind of sensor, and of each recording the original, or else its only processed copy."""
    if types and len(set(map(_datatype, items))) > 1:
        fitting = [item for item in items if set(types) & set(TYPES.get(_datatype(item), types))]
        items = remarks.keeping(items, fitting, "not of the types in 'channels'")
    if len(kinds := sorted(set(map(_datatype, items)))) > 1:
        raise InputError(
            f"it holds {' and '.join(kinds)} recordings, which cannot be one cohort. Choose one kind with"
            " 'channels', as in {types: [eeg]} or {types: [mag, grad]}, or with 'exclude'."
        )
    copies = defaultdict(list)
    for item in items:
        labels = entities(Path(item.files[0]).name)
        copies[tuple(pair for pair in labels.items() if pair[0] not in OF_A_COPY)].append(item)
    kept = []
    for group in copies.values():
        originals = [
            item for item in group if not {"proc", "desc"} & entities(Path(item.files[0]).name).keys()
        ]
        if len(chosen := originals or group) > 1:
            raise InputError(
                f"{listed(Path(item.files[0]).name for item in chosen)} are copies of one recording. List all but"
                " one under 'exclude', with a pattern such as '*proc-filt*'."
            )
        kept += chosen
    return remarks.keeping(items, kept, "a processed copy of a recording that is used")
