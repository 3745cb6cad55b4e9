"""Its part of the methods paragraph."""

from collections.abc import Iterator

from dimflow.kinds.catalog import Done
from dimflow.kinds.text.settings import Settings


def describe(dataset: Settings, done: Done) -> Iterator[str]:
    drawn = f"{dataset.samples} texts, drawn at random," if dataset.samples else "the texts"
    yield (
        f"{drawn} gave {done.n} distinct points."
        + " Tokens of one text could not be neighbours." * dataset.apart
    )
