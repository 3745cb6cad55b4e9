"""Its part of the methods paragraph."""

from collections.abc import Iterator

from dimflow.kinds.audio.settings import Settings
from dimflow.kinds.catalog import Done


def describe(dataset: Settings, done: Done) -> Iterator[str]:
    spacing = "consecutive values" if dataset.step == 1 else f"values, one in every {dataset.step},"
    yield (
        f"{done.n} windows of {dataset.window} {spacing} at {dataset.rate} Hz were taken from each class"
        " outside digital silence, and z-scored."
    )
