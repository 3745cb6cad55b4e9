"""The files that a recording's reader opens beside its main one. Planning needs them without loading MNE."""

import re
from collections.abc import Callable, Collection
from pathlib import Path

from dimflow.io.folders import walk

# The names in a folder, which may be one that is still to be downloaded.
Listing = Callable[[Path], Collection[str]]
SELF_CONTAINED = (".edf", ".bdf", ".gdf", ".snirf", ".con", ".sqd", ".nedf", ".ns3", ".asc", ".mat")
SIDECARS = ("channels.tsv", "events.tsv")
# A BIDS recording lies at most this far below the dataset's root.
DEPTH = 4


def names_on_disk(folder: Path) -> Collection[str]:
    return {file.name for file in folder.iterdir()} if folder.is_dir() else ()


def entities(name: str) -> dict[str, str]:
    """Those of a BIDS file name, such as sub and task."""
    return dict(re.findall(r"(?:^|_)([a-z]+)-([^_.]+)", name))


def header_entries(header: Path) -> dict[str, str]:
    """The key=value lines of a BrainVision or Persyst header, under lower-case keys."""
    content = header.read_bytes() if header.is_file() else b""
    text = content.decode("utf-8" if b"Codepage=UTF-8" in content else "latin-1", "replace")
    return {key.lower(): value.strip() for key, value in re.findall(r"^(\w+) *=(.*)$", text, re.MULTILINE)}


def brainvision_files(header: Path, listing: Listing = names_on_disk) -> dict[str, Path]:
    """Its 'datafile' and 'markerfile': those that it names or, after a renaming, those of its own name."""
    entries, present, found = header_entries(header), listing(header.parent), {}
    for key, usual in ("datafile", ".eeg"), ("markerfile", ".vmrk"):
        named = entries.get(key, "").replace("\\", "/").replace("$b", header.stem)
        bare = Path(named).name
        if named and (header.parent / named).is_file():
            found[key] = header.parent / named
            continue
        by_case = {name.lower(): name for name in present}
        if name := by_case.get(bare.lower()) or by_case.get(
            (header.stem + (Path(bare).suffix or usual)).lower()
        ):
            found[key] = header.with_name(name)
    return found


def _parts(main: Path, listing: Listing) -> list[Path]:
    if main.is_dir():
        return [main / name for name in walk(main)]
    name, present = main.name.lower(), listing(main.parent)
    if name.endswith(SELF_CONTAINED):
        return []
    if name.endswith((".vhdr", ".ahdr")):
        return list(brainvision_files(main, listing).values())
    if name.endswith(".set"):
        # Which one it names is known only once it is opened.
        own = f"{main.stem}.fdt"
        names = [own] if own in present else [other for other in present if other.lower().endswith(".fdt")]
    elif found := re.fullmatch(r"(.*)(\.fif(\.gz)?)", main.name, re.IGNORECASE):
        stem = re.sub(r"split\\-\d+", r"split-\\d+", re.escape(found[1]))
        pattern, start = re.compile(rf"{stem}(-\d+)?{re.escape(found[2])}"), found[1].partition("split-")[0]
        names = [other for other in present if other.startswith(start) and pattern.fullmatch(other)]
    elif name.endswith(".hdr"):
        names = [other for other in present if not other.startswith(".")]
    else:
        stem, named = (
            name.partition(".")[0],
            header_entries(main).get("file", "") if name.endswith(".lay") else "",
        )
        # An OPM's sidecars share its name up to the last part.
        starts = (f"{stem}.", *[f"{stem.rpartition('_')[0]}_"] * name.endswith("_meg.bin"))
        names = [other for other in present if other.lower().startswith(starts) or other == Path(named).name]
    return [main.with_name(other) for other in sorted(names) if other != main.name]


def _sidecar(main: Path, ending: str, listing: Listing) -> list[Path]:
    """By BIDS's inheritance: the nearest whose entities all apply."""
    if (own := f"{main.name.partition('.')[0].rpartition('_')[0]}_{ending}") in listing(main.parent):
        return [main.with_name(own)]
    described = entities(main.name)
    within = next(
        (at for at, folder in enumerate(main.parents[:DEPTH]) if folder.name.startswith("sub-")), -2
    )
    for folder in main.parents[: within + 2] if "sub" in described else ():
        fitting = [
            name
            for name in sorted(listing(folder))
            if re.fullmatch(rf"([a-z]+-[^_]+_)*{ending}", name)
            and entities(name).items() <= described.items()
        ]
        if fitting:
            return [folder / max(fitting, key=lambda name: len(entities(name)))]
    return []


def files_of(main: Path, listing: Listing = names_on_disk) -> tuple[str, ...]:
    """The main file first, and any BIDS sidecars last."""
    sidecars = [file for ending in SIDECARS for file in _sidecar(main, ending, listing)]
    parts = [part for part in _parts(main, listing) if not part.is_dir() and part not in sidecars]
    return tuple(map(str, [main, *parts, *sidecars]))
