"""Cut a recording into epochs. It is filtered, screened and scaled whole, and so alike for every type of event."""

import re
from fnmatch import fnmatchcase

import numpy as np

from dimflow.core.arrays import clock, rows_of_spans, spans_of_rows
from dimflow.core.errors import InputError, counted, listed
from dimflow.core.points import Facts, Points, row_facts_of, segments_of, steps_of, times_of
from dimflow.kinds.recordings import Reading
from dimflow.kinds.recordings.signal import Signal

# MNE's defaults.
USUAL_SPAN = -0.2, 0.5


def _plain(text: str) -> str:
    return re.sub(r"\s+|(?<=\d)\.0*$", "", text.lower())


def is_event(text: str, event: str) -> bool:
    """By its whole name, a pattern, or its tags: 'S 1' is 'Stimulus/S  1', and 'left' is 'auditory/left'."""
    text, event = _plain(text), _plain(event)
    return fnmatchcase(text, event) or set(event.split("/")) <= set(text.split("/"))


def _onsets(signal: Signal, event: str) -> np.ndarray:
    onsets = np.unique([mark.onset for mark in signal.events if is_event(mark.text, event)])
    if not len(onsets):
        found = listed(sorted({mark.text for mark in signal.events}), 40) or "none"
        raise InputError(
            f"it has no event '{event}'. Its events are: {found}. Correct 'events', or exclude it."
        )
    # One event may stand both in the file and in its events.tsv.
    onsets = onsets[np.diff(onsets, prepend=-np.inf) > 2 / signal.rate]
    return onsets + [sum(gap for time, gap in signal.gaps if time <= onset) for onset in onsets]


def in_epochs(found: Points, signal: Signal, reading: Reading) -> Points:
    """An epoch that touches a gap, or either end of the signal, is left out."""
    facts, rate, usual = found.facts, reading.resample or signal.rate, signal.epoch_span or USUAL_SPAN
    tmin, tmax = (
        own if given is None else given for given, own in zip(reading.epoch_span or usual, usual, strict=True)
    )
    if signal.epoch_span and abs(tmax - usual[1]) <= 1.01 / signal.rate:
        # Resampling may have left a whole epoch a sample short.
        tmax = min(tmax, usual[0] + (max(length for _, length in facts["segments"]) - 1) / rate)
    times, starts, size = (
        times_of(facts["segments"]),
        _onsets(signal, reading.event) + tmin,
        round((tmax - tmin) * rate) + 1,
    )
    seconds = clock(times, facts["onsets"], rate)
    first = np.searchsorted(seconds, starts - 0.5001 / rate).clip(max=len(times) - 1)
    whole = (np.abs(seconds[first] - starts) < 1 / rate) & (size > 0)
    whole &= times[(first + size - 1).clip(0, len(times) - 1)] - times[first] == size - 1
    if not whole.any():
        raise InputError(
            f"none of its {len(starts)} '{reading.event}' epochs, from {tmin:g} to {tmax:g} s, lies within"
            " usable signal. Check 'tmin', 'tmax' and 'reject'."
        )
    rows, segments = (first[whole, None] + np.arange(size)).ravel(), segments_of([size] * whole.sum())
    dropped = f"left out {counted(int((~whole).sum()), 'epoch')} that reached beyond the usable signal"
    cut: Facts = {
        "segments": segments,
        "onsets": seconds[first[whole]].tolist(),
        "trials": True,
        "first_time": tmin,
        "steps": steps_of({name: own[rows] for name, own in row_facts_of(facts).items()}, times_of(segments)),
        "taken": f"{facts['taken']}, cut into {counted(len(segments), 'epoch')}",
        "account": facts["account"] | {"epoch": [tmin, tmax]},
        "notes": facts["notes"] + [dropped] * (not whole.all()),
    }
    if "bursts" in facts:
        cut["bursts"] = spans_of_rows(np.flatnonzero(np.isin(rows, rows_of_spans(facts["bursts"]))))
    return Points(found.values[rows], facts | cut, None if found.screened is None else found.screened[rows])
