"""Its part of the methods paragraph."""

from collections.abc import Iterator

from dimflow.kinds.catalog import Done
from dimflow.kinds.synthetic.settings import SIGNALS, Settings


def describe(dataset: Settings, done: Done) -> Iterator[str]:
    noise = f", with Gaussian noise of SD {dataset.noise:g}" if dataset.noise else ""
    shape = (
        f"z-scored windows of {done.width} values"
        if dataset.source in SIGNALS
        else f"points in {done.width} coordinates"
    )
    draws = f", in each of {dataset.draws} draws" * (dataset.draws > 1)
    yield f"{dataset.samples} {shape} were simulated{noise}{draws}."
