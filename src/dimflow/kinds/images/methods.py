"""Its part of the methods paragraph."""

from collections.abc import Iterator

from dimflow.kinds.catalog import Done
from dimflow.kinds.images.settings import Settings


def describe(dataset: Settings, done: Done) -> Iterator[str]:
    shape = "kept at their own size"
    if dataset.raw_size != "native":
        shape = "converted to grey and resized bilinearly to {} x {} pixels".format(*dataset.raw_size)
    yield f"{done.n} distinct images were {shape} for the raw representation."
