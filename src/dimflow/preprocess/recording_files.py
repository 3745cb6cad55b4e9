"""Read a recording through MNE into the unbroken stretches of its usable channels."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import mne
import numpy as np

from dimflow.arrays import FloatArray, require_within_limit, slabs
from dimflow.errors import InputError
from dimflow.preprocess.channels import unusable_channels
from dimflow.preprocess.edf import gap_times
from dimflow.preprocess.spans import spans_of, stalled

# No brain holds every channel still for this long.
STALL_SECONDS = 0.05
FLAT_SHARE = 1e-6
BREAKS = re.compile(r"edge|boundary|new segment", re.IGNORECASE)


class Signal(NamedTuple):
    # Channels x samples, in volts.
    data: FloatArray
    rate: float
    channels: list[str]
    spans: list[tuple[int, int]]
    intracranial: bool
    dropped_channels: dict[str, str]
    excluded_seconds: dict[str, float]
    breaks: int
    # Onset and end in seconds, and the text, of each annotation that lasts.
    annotations: list[tuple[float, float, str]]


@contextmanager
def _readable() -> Iterator[None]:
    try:
        with mne.use_log_level("error"):
            yield
    except (InputError, MemoryError):
        raise
    # MNE's readers raise nearly every kind of exception on a damaged file.
    except Exception as error:
        raise InputError(
            f"MNE cannot read the file, which may be truncated or damaged ({type(error).__name__}: {error}). "
            "Copy it again, or list it under 'exclude'."
        ) from None


def read_recording(
    path: Path, sidecar: Path | None, duration: float | None, condition: str | None = None
) -> Signal:
    with _readable():
        gaps = gap_times(path) if path.suffix.lower() in (".edf", ".bdf") else []
        raw = mne.io.read_raw(path)
        signal = from_raw(raw, sidecar, duration, condition, gaps, _annotations(raw, path, gaps))
    return signal._replace(intracranial=signal.intracranial or path.stem.endswith("_ieeg"))


def _annotations(raw: mne.io.BaseRaw, path: Path, gaps: list[tuple[float, float]]) -> mne.Annotations | None:
    """Across gaps, a file's annotations are timed by the clock, and MNE drops those past the joined signal."""
    if not gaps:
        return None
    annotations = mne.read_annotations(path)
    joined, lengths = np.array(gaps).T
    resumes = joined + np.cumsum(lengths)
    clock = np.append(np.column_stack([resumes - lengths, resumes]), resumes[-1] + 1e9)
    signal = np.append(np.repeat(joined, 2), joined[-1] + 1e9)
    onsets, ends = np.interp(
        [annotations.onset, annotations.onset + annotations.duration], [0, *clock], [0, *signal]
    )
    return mne.Annotations(onsets, ends - onsets, annotations.description)


def from_raw(
    raw: mne.io.BaseRaw,
    sidecar: Path | None = None,
    duration: float | None = None,
    condition: str | None = None,
    gaps: list[tuple[float, float]] | None = None,
    annotations: mne.Annotations | None = None,
) -> Signal:
    """`condition` keeps only the stretches annotated with that name."""
    rate, types = raw.info["sfreq"], raw.get_channel_types()
    dropped = unusable_channels(raw.ch_names, types, raw.info["bads"], sidecar)
    picks = [at for at, name in enumerate(raw.ch_names) if name not in dropped]
    if not picks:
        raise InputError("no channel is a usable brain channel. Check the channel types and bad marks.")
    length = raw.n_times if duration is None else min(raw.n_times, round(duration * rate))
    require_within_limit(len(picks) * float(length), "the recording", "Set 'duration'.")
    data, unchanged = np.empty((len(picks), length), np.float32), np.zeros(length - 1, bool)
    for slab in slabs(length, max(1, len(picks) // 4)):
        start = max(slab.start - 1, 0)
        data[:, start : slab.stop] = raw.get_data(picks, start, slab.stop)
        unchanged[start : slab.stop - 1] = (np.diff(data[:, start : slab.stop]) == 0).all(axis=0)

    marks = annotations if annotations is not None else raw.annotations
    onsets = marks.onset - (raw.first_time if annotations is None else 0)
    cuts = {round(time * rate) for time, _ in gaps or []}
    bad, wanted = np.zeros(length, bool), np.full(length, condition is None)
    for onset, lasting, description in zip(onsets, marks.duration, marks.description, strict=True):
        start, stop = max(0, round(onset * rate)), max(0, round((onset + lasting) * rate))
        if BREAKS.match(description) or description.lower().startswith("bad"):
            cuts.add(start)
        if description.lower().startswith("bad"):
            bad[start:stop] = True
        elif condition is not None and description.strip().lower() == condition.lower():
            wanted[start:stop] = True
    if not wanted.any():
        found = ", ".join(sorted(set(marks.description))) or "none"
        raise InputError(f"no stretch is annotated '{condition}'. The annotations are: {found}.")
    still = stalled(unchanged, max(3, round(STALL_SECONDS * rate))) & ~bad
    spans = [
        span
        for start, stop in spans_of(wanted & ~bad & ~still)
        for span in pairwise([start, *sorted(cut for cut in cuts if start < cut < stop), stop])
    ]
    if not spans:
        raise InputError(
            "the recording is constant, or marked bad, from start to end. List it under 'exclude'."
        )

    ranges = np.array([max(np.ptp(channel[start:stop]) for start, stop in spans) for channel in data])
    names, kinds = np.array(raw.ch_names)[picks], np.array(types)[picks]
    if not all(finite := [all(np.isfinite(channel[a:b]).all() for a, b in spans) for channel in data]):
        raise InputError(
            f"{names[finite.index(False)]} has NaN or infinite values. Mark it, or those stretches, as bad."
        )
    # Compared within a type, since teslas are far smaller numbers than volts.
    flat = ranges <= FLAT_SHARE * np.array([np.median(ranges[kinds == kind]) for kind in kinds])
    for target, source in enumerate(np.flatnonzero(~flat)):
        data[target] = data[source]
    return Signal(
        data=data[: np.count_nonzero(~flat)],
        rate=rate,
        channels=names[~flat].tolist(),
        spans=spans,
        intracranial=bool({"ecog", "seeg", "dbs"} & set(kinds)),
        dropped_channels=dropped | dict.fromkeys(names[flat].tolist(), "flat"),
        excluded_seconds={
            "constant": (still & wanted).sum() / rate,
            "marked bad": (bad & wanted).sum() / rate,
        },
        breaks=sum(0 < cut < length for cut in cuts),
        annotations=[
            (onset, onset + lasting, str(text))
            for onset, lasting, text in zip(onsets, marks.duration, marks.description, strict=True)
            if lasting
        ],
    )
