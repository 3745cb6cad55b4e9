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
        "low_pass": "low-pass filtered at {:g} Hz (MNE's zero-phase FIR)",
        "common": "cleared, by regression, of the components that any of the subject's recordings lacked",
        "noise_floor": "given white noise up to a common floor of {:g}",
        "components": "reduced to {} principal components",
        "limits": "cleared of each second above {} peak to peak",
        "zscore": "z-scored",
        "scaled_by_type": "scaled so that each type's median channel had unit variance",
        "epoch": "cut into epochs from {0[0]:g} to {0[1]:.3g} s about each type of event",
    }
    values = dataset.model_dump() | done.accounts[0]
    values |= {
        "common": dataset.rank == "common",
        "components": isinstance(dataset.rank, int) and dataset.rank,
    }
    if values["band"] and not values["band"][0]:
        values |= {"band": None, "low_pass": values["band"][1]}
    steps += [text.format(values[key]) for key, text in wording.items() if values.get(key)]
    parts, noun = (
        len(dataset.epochs.events) if dataset.epochs else 1,
        "part" if any(each("annotated")) else "recording",
    )
    yield (
        f"the usable brain channels ({done.width}; {in_words(SENSORS.get(kind, kind) for kind in types)}) of"
        f" {counted(done.items // parts, noun)} were {in_words(steps or ['used as recorded'])};"
        " each time point was a sample."
    )
    if cut := [why for why in CUT_OUT if any(why in own for own in each("cut_out"))]:
        yield f"Stretches that were {in_words(cut)} were left out."
    if dataset.bands:
        edges = in_words("{:g}-{:g} Hz".format(*band) for band in dataset.bands.values())
        yield f"The analysis was repeated after a further band-pass at {edges}."
