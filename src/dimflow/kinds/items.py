"""The items of a dataset: each recording, class of sound or draw, or else the dataset as a whole."""

import re
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from hashlib import sha256
from pathlib import Path, PurePath

from dimflow.core.errors import InputError, suggestion

WHOLE = "all"


@dataclass(frozen=True)
class Item:
    name: str = WHOLE
    # The main file comes first. Downloaded files are named from the data folder.
    files: tuple[str, ...] = ()
    subject: str = ""
    session: str = ""
    condition: str = ""
    # Take only the stretches of the recording that are annotated with this.
    annotation: str = ""
    # A table of behavioural scores by onset.
    scores: str = ""
    # Take only the epochs about this event.
    event: str = ""
    # A file of further annotations.
    hypnogram: str = ""
    # The files of the subject's other recordings, where this one is to be made like them.
    peers: tuple[tuple[str, ...], ...] = ()
    # Whatever else is known of it, as text under lower-case names.
    factors: tuple[tuple[str, str], ...] = ()


@dataclass
class Remarks:
    """What finding a dataset's items has to tell."""

    # The reason for each file that is not used.
    set_aside: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    _spellings: dict[tuple[str, str], str] = field(default_factory=dict)

    def spelling(self, column: str, label: str) -> str:
        """Labels that differ only in letter case are one label, spelt as it first was."""
        first = self._spellings.setdefault((column, label.lower()), label)
        if first != label and (note := f"the {column} '{label}' was taken for '{first}'") not in self.notes:
            self.notes.append(note)
        return first

    def keeping(self, items: list[Item], kept: list[Item], reason: str) -> list[Item]:
        gone = set(items) - set(kept)
        self.set_aside |= {item.files[0]: reason for item in items if item in gone}
        return kept


def named_uniquely(items: list[Item]) -> list[Item]:
    """Safe folder names. The first of a name keeps it, so that appending an item renames no other."""
    taken, renamed = set(), []
    for item in items:
        name = re.sub(r"[^\w-]+", "_", item.name).strip("_-")[:100] or "item"
        if name.lower() in taken:
            name += "_" + sha256(repr((item.name, item.files[:1])).encode()).hexdigest()[:6]
        taken.add(name.lower())
        renamed.append(replace(item, name=name))
    return renamed


def bare(label: str) -> str:
    return re.sub(r"^(sub|ses|task)-", "", label.lower())


def select(items: list[Item], **wanted: tuple[str, list[str] | None]) -> list[Item]:
    """Keep the items with the wanted labels, given as config_key=(attribute, patterns). Each must match."""
    kept = items
    for key, (attribute, labels) in wanted.items():
        if labels is not None:
            present = {bare(getattr(item, attribute)): getattr(item, attribute) for item in items}
            chosen = set()
            for label in labels:
                if not (
                    found := {
                        name for name in present if name == bare(label) or fnmatchcase(name, bare(label))
                    }
                ):
                    raise InputError(
                        f"'{label}' in '{key}' is not in the data. {suggestion(label, present.values())}"
                    )
                chosen |= found
            kept = [item for item in kept if bare(getattr(item, attribute)) in chosen]
    return kept


def matches(pattern: str, *names: str) -> bool:
    spellings = {spelling for name in names for spelling in (name, PurePath(name).name, PurePath(name).stem)}
    return any(
        name == pattern or name.endswith(f"/{pattern}") or fnmatchcase(name, pattern) for name in spellings
    )


def require_matches(patterns: list[str], names: list[str]) -> None:
    for pattern in patterns:
        if not matches(pattern, *names):
            raise InputError(
                f"'{pattern}' in 'exclude' matches no file. Give its name, such as {PurePath(names[0]).name}."
            )


def require_file(path: PurePath | str) -> str:
    if Path(path).is_dir():
        raise InputError(f"{path} is a folder. Give the file within it.")
    if not Path(path).is_file():
        raise InputError(f"{path} is missing. Correct the path, or put the file there.")
    return str(path)
