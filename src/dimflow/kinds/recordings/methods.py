"""Its part of the methods paragraph."""

from collections.abc import Iterator
from typing import Any

from dimflow.core.errors import counted, in_words
from dimflow.kinds.catalog import Done
from dimflow.kinds.recordings.settings import Settings

SENSORS = {
    "eeg": "EEG",
    "ecog": "ECoG",
    "seeg": "sEEG",
    "dbs": "DBS",
    "mag": "magnetometer",
    "grad": "gradiometer",
}
CUT_OUT = ("marked bad", "constant", "too short to filter")


def describe(dataset: Settings, done: Done) -> Iterator[str]:
    def where(holds: list[Any], text: str) -> list[str]:
        """A step that only some recordings took says so."""
        return [text + " (where that applied)" * (not all(holds))] * any(holds)

    def each(key: str) -> list[Any]:
        return [account[key] for account in done.accounts]

    types = list(dict.fromkeys(kind for own in each("types") for kind in own))
    steps = [
        *where(
            ["beyond 'duration'" in own for own in each("cut_out")],
            f"cut to their first {dataset.duration or 0:g} s",
        ),
        *where(each("annotated"), "restricted to the annotated stretches of their condition"),
        *where(each("projected"), "projected with their stored projectors"),
        *where(each("resampled"), f"resampled to {dataset.resample or 0:g} Hz"),
    ]
    wording = {
        "notch": "notch filtered at {:g} Hz and its harmonics",
        "band": "band-pass filtered at {0[0]:g}-{0[1]:g} Hz (MNE's zero-phase FIR)",
        "reference": "referenced to their average" + " within each type" * (len(types) > 1),
        "limits": "cleared of each second above {} peak to peak",
        "zscore": "z-scored",
        "scaled_by_type": "scaled so that each type's median channel had unit variance",
    }
    values = dataset.model_dump() | done.accounts[0]
    steps += [text.format(values[key]) for key, text in wording.items() if values[key]]
    yield (
        f"the usable brain channels ({done.width}; {in_words(SENSORS.get(kind, kind) for kind in types)}) of"
        f" {counted(done.items, 'recording')} were {in_words(steps or ['used as recorded'])};"
        " each time point was a sample."
    )
    if cut := [why for why in CUT_OUT if any(why in own for own in each("cut_out"))]:
        yield f"Stretches that were {in_words(cut)} were left out."
    if dataset.bands:
        edges = in_words("{:g}-{:g} Hz".format(*band) for band in dataset.bands.values())
        yield f"The analysis was repeated after a further band-pass at {edges}."
