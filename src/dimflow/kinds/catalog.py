"""The kinds are the folders beside this file."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from dimflow.core.errors import InputError, suggestion
from dimflow.download.catalog import RemoteFile
from dimflow.kinds.items import Item, Remarks, require_file
from dimflow.kinds.listings import items_of_subjects, lists_subjects
from dimflow.kinds.settings import Dataset, Series

KINDS: dict[str, type[Dataset]] = {
    file.parent.name: import_module(f"dimflow.kinds.{file.parent.name}.settings").Settings
    for file in sorted(Path(__file__).parent.glob("*/settings.py"))
}


class Done(NamedTuple):
    """What a dataset's jobs did, for its sentence in the methods."""

    # The `account` in each item's facts, with equal ones listed once.
    accounts: list[dict[str, Any]]
    items: int
    # Each is a number or a range.
    n: str
    width: str


def of_its_kind(given: Any) -> Dataset:
    if not isinstance(given, dict) or "kind" not in given:
        raise InputError(f"it needs a 'kind': {', '.join(KINDS)}.")
    if (kind := str(given["kind"]).strip().lower()) not in KINDS:
        raise InputError(f"unknown kind '{given['kind']}'. {suggestion(kind, KINDS)}")
    return KINDS[kind].model_validate(given)


def _optional(dataset: Dataset, part: str) -> Any:
    name = f"dimflow.kinds.{dataset.kind}.{part}"
    return import_module(name) if find_spec(name) else None


def find_items(dataset: Dataset, published: dict[str, RemoteFile], remarks: Remarks) -> list[Item]:
    """Without a `find.py`, a kind has the one file of its `path`. Any kind may be given a table of subjects."""
    finder = _optional(dataset, "find")

    def find(own: Dataset) -> list[Item]:
        return (
            finder.find(own, published, remarks) if finder else [Item(files=(require_file(own.path or ""),))]
        )

    if getattr(finder, "READS_LISTINGS", False) or not lists_subjects(
        Path(dataset.path or ""), dataset.suffixes, isinstance(dataset, Series)
    ):
        return find(dataset)
    return items_of_subjects(
        Path(dataset.path or ""),
        remarks,
        lambda row: find(dataset.model_copy(update={"path": row["path"]}))[0],
    )


def reading_of(
    dataset: Dataset, item: Item, band: str, seed: list[Any], wanted_scores: Sequence[str] = ()
) -> Any:
    """The kind's `Reading`. Each field is a key of the dataset, or one of those that are added here."""
    reading = import_module(f"dimflow.kinds.{dataset.kind}").Reading
    known: dict[str, Any] = vars(item) | {"seed": seed, "score_channels": wanted_scores}
    known |= {"narrow_band": getattr(dataset, "bands", {}).get(band)} | dataset.model_dump(
        include=set(reading._fields)
    )
    return reading(*(known[key] if key in known else getattr(dataset, key) for key in reading._fields))


def described(dataset: Dataset, done: Done) -> Iterator[str]:
    if methods := _optional(dataset, "methods"):
        yield from methods.describe(dataset, done)
    else:
        yield f"{done.n} distinct points of {done.width} values were the samples."
    if delay := getattr(dataset, "delay", None):
        lag = f"of {delay.lag} samples" if delay.lag else "at the first minimum of the mutual information"
        yield f"Each sample was joined with {delay.dimensions - 1} later ones, with a lag {lag}."
