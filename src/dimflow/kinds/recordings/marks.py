"""A recording's annotations: the stretches that are bad, the breaks, and those of one condition."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dimflow.core.errors import InputError, listed
from dimflow.core.spans import Mask
from dimflow.io.tables.read import read_table

# EEGLAB numbers a boundary -99 where its events are numbers.
BREAK = re.compile(r"edge|boundary|new segment|-99(\.0*)?$", re.IGNORECASE)
# BrainVision puts a marker's type before its description, as in Comment/BAD_blink.
BAD = re.compile(r"(\w+/)?bad", re.IGNORECASE)


class Mark(NamedTuple):
    # In seconds from the first sample.
    onset: float
    end: float
    text: str


def marks_of(annotations: Any, first_time: float = 0) -> list[Mark]:
    return [
        Mark(onset - first_time, onset - first_time + lasting, str(text))
        for onset, lasting, text in zip(
            annotations.onset.tolist(), annotations.duration.tolist(), annotations.description, strict=True
        )
    ]


def across_gaps(marks: list[Mark], gaps: list[tuple[float, float]]) -> list[Mark]:
    """From the clock's time to that of the joined signal, with a break at each gap."""
    if not gaps:
        return marks
    joined, lengths = np.array(gaps).T
    resumes = joined + np.cumsum(lengths)
    clock = [0, *np.column_stack([resumes - lengths, resumes]).ravel(), resumes[-1] + 1e9]
    signal = [0, *np.repeat(joined, 2), joined[-1] + 1e9]
    moved = [Mark._make([*np.interp(mark[:2], clock, signal).tolist(), mark.text]) for mark in marks]
    return moved + [Mark(time, time, "boundary") for time in joined.tolist()]


def read_events(path: Path, columns: Sequence[str] = ("trial_type", "value")) -> list[Mark]:
    """From a BIDS events.tsv. Each row is named by the first of the columns that it has."""
    marks = []
    for row in read_table(path, ["onset"]):
        texts = [row[key] for key in columns if row.get(key, "n/a").lower() not in ("", "n/a")]
        if not texts or row["onset"].lower() == "n/a":
            continue
        try:
            onset, lasting = (
                float(row.get(key, "").lower().replace("n/a", "").replace(",", ".") or 0)
                for key in ("onset", "duration")
            )
        except ValueError:
            raise InputError(f"{path}, line {row['line']}, has no time in seconds. Correct it.") from None
        marks.append(Mark(onset, onset + lasting, next(filter(BAD.match, texts), texts[0])))
    return marks


def masks(marks: list[Mark], rate: float, length: int, condition: str | None) -> tuple[Mask, Mask, set[int]]:
    """The samples that are wanted and those that are bad, and where the signal breaks."""
    wanted, bad, cuts = np.full(length, condition is None), np.zeros(length, bool), set()
    own = [mark for mark in marks if condition is not None and mark.text.strip().lower() == condition.lower()]

    def samples(mark: Mark) -> slice:
        return slice(max(0, round(mark.onset * rate)), max(0, round(mark.end * rate)))

    for mark in marks:
        if BREAK.match(mark.text) or BAD.match(mark.text):
            cuts.add(samples(mark).start)
        if BAD.match(mark.text):
            bad[samples(mark)] = True
    for mark in own:
        wanted[samples(mark)] = True
    if not own and condition is not None:
        found = listed(sorted({mark.text for mark in marks}), 40) or "none"
        raise InputError(f"no stretch is annotated '{condition}'. The annotations are: {found}.")
    if own and all(mark.end - mark.onset < 1.5 / rate for mark in own):
        raise InputError(
            f"'{condition}' marks moments, with no duration, and so no stretch. Give them durations."
        )
    if not wanted.any():
        raise InputError(
            f"'{condition}' first comes at {min(own).onset:g} s, after the {length / rate:g} s that are read."
            " Raise 'duration', or remove it."
        )
    return wanted, bad, {cut for cut in cuts if 0 < cut < length}


def triggers(raw: Any) -> list[Mark]:
    """The steps of any trigger channels, named by their codes."""
    import mne

    names = [raw.ch_names[at] for at in mne.pick_types(raw.info, stim=True, exclude=())]
    if not names:
        return []
    # These hold the sum of the single lines. Above 16 bits, a BioSemi status has its own flags.
    summed = [name for name in names if name in ("STI101", "STI 014")][:1] or names
    found = mne.find_events(
        raw, summed, consecutive=True, shortest_event=1, mask=2**16 - 1, uint_cast=True, verbose="error"
    )
    times = (found[:, 0] - raw.first_samp) / raw.info["sfreq"]
    return [Mark(time, time, str(code)) for time, code in zip(times.tolist(), found[:, 2], strict=True)]
