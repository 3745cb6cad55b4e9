"""Read a recording through MNE into the unbroken stretches of its usable channels."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import mne
import numpy as np

from dimflow.core.arrays import FloatArray, require_within_limit, slabs
from dimflow.core.errors import InputError, listed
from dimflow.core.spans import spans_of, stalled
from dimflow.kinds.recordings import edf
from dimflow.kinds.recordings.channels import Channels, Choice, choose_channels, volts_in
from dimflow.kinds.recordings.formats import open_recording, through_mne
from dimflow.kinds.recordings.marks import Mark, across_gaps, marks_of, masks, read_events, triggers

# No brain holds every channel still for this long.
STALL_SECONDS = 0.05
FLAT_SHARE = 1e-6
# A channel is railed if it spends this share of the time at its highest or lowest value.
RAILED_SHARE = 0.25
RAILED = "at the amplifier's limit"
# The units of an EDF that MNE converts. It takes any other for volts.
KNOWN_TO_MNE = ("\u03bcV", "\u00b5V", "\x83\xcaV", "uV", "mV")


class Signal(NamedTuple):
    # Channels x samples, in volts or teslas.
    data: FloatArray
    rate: float
    channels: list[str]
    types: list[str]
    spans: list[tuple[int, int]]
    intracranial: bool
    dropped_channels: dict[str, str]
    excluded_seconds: dict[str, float]
    breaks: int
    # Those that last.
    annotations: list[Mark]
    projectors: int
    # The entries of `channels` that matched nothing.
    unmatched: list[str]
    notes: list[str]
    trials: bool = False
    in_volts: bool = True
    # As for an EDF+D file.
    gaps: Sequence[tuple[float, float]] = ()
    # Every marker; and for a file of epochs, when each starts and ends, from its event.
    events: Sequence[Mark] = ()
    epoch_span: tuple[float, float] | None = None
    positions: Mapping[str, list[float]] = {}
    # Columns of weights along which the subject's other recordings have no signal.
    lost: FloatArray | None = None
    # Channels that were asked for as scores.
    scores: Mapping[str, FloatArray] = {}

    @property
    def first_time(self) -> float:
        return self.epoch_span[0] if self.epoch_span else 0

    def seconds_at(self, sample: int) -> float:
        """By the clock, which runs on through gaps."""
        return sample / self.rate + sum(gap for time, gap in self.gaps if round(time * self.rate) <= sample)


class Request(NamedTuple):
    """What to take of a recording."""

    sidecar: Path | None = None
    duration: float | None = None
    # Only the stretches annotated with this.
    condition: str | None = None
    events: Path | None = None
    choice: Choice = Choice()
    # The highest frequency that is wanted, which a channel's own rate must carry.
    top: float = 0
    stages: Sequence[Mark] = ()
    with_events: bool = False
    scores: Sequence[str] = ()


EVERYTHING = Request()


def read_recording(path: Path, request: Request = EVERYTHING) -> Signal:
    notes: list[str] = []
    with through_mne(notes):
        if path.suffix.lower() in (".edf", ".bdf"):
            signal = _from_edf(path, request)
        else:
            signal = from_mne(open_recording(path, notes), request)
    intracranial = signal.intracranial or path.name.partition(".")[0].endswith("_ieeg")
    return signal._replace(intracranial=intracranial, notes=notes + signal.notes)


def _events(request: Request) -> list[Mark]:
    return [*(read_events(request.events) if request.events else ()), *request.stages]


def _beside(signal: Signal, raw: Any, request: Request) -> Signal:
    """With what the channels that are not of the brain hold: triggers and scores."""
    codes = read_events(request.events, ["value"]) if request.events and request.with_events else []
    events = [
        *signal.events,
        *across_gaps(codes, list(signal.gaps)),
        *(triggers(raw) if request.with_events else ()),
    ]
    wanted = [name for name in raw.ch_names if name.lower() in map(str.lower, request.scores)]
    if set(wanted) & set(signal.channels):
        raise InputError(
            f"{listed(wanted)} is a score and one of the channels measured. Exclude it in 'channels'."
        )
    scores = {name: raw.copy().pick([name]).load_data(verbose="error").get_data()[0] for name in wanted}
    step = raw.info["sfreq"] / signal.rate
    places = (np.arange(signal.data.shape[1] if scores else 0) * step).astype(int)
    return signal._replace(events=events, scores={name: own[places] for name, own in scores.items()})


def _channels(raw: Any, request: Request, units: dict[str, str]) -> Channels:
    types = dict(zip(raw.ch_names, raw.get_channel_types(), strict=True))
    # Only these formats store types, and even they hold 'eeg' throughout if nobody set them.
    typed = isinstance(raw, mne.io.Raw | mne.io.RawArray) and bool(
        set(types.values()) - {"eeg", "stim", "misc"}
    )
    return choose_channels(types, raw.info["bads"], request.sidecar, request.choice, units, typed)


def from_mne(recording: Any, request: Request = EVERYTHING) -> Signal:
    """From a Raw, or from Epochs, whose trials are laid end to end."""
    if isinstance(recording, mne.BaseEpochs):
        if request.condition is not None:
            raise InputError("it holds epochs, which have no annotated stretches. Remove its 'annotation'.")
        # Reading drops rejected epochs from the object, so it is done on a copy.
        trials = (recording := recording.copy()).get_data(verbose="error")
        raw = mne.io.RawArray(np.hstack(list(trials)), recording.info.copy(), verbose="error")
        starts = np.arange(len(trials)) * trials.shape[2] / raw.info["sfreq"]
        marks = [Mark(start, start, "boundary") for start in starts.tolist()]
        onsets = starts - recording.times[0]
        events = [
            Mark(time, time, text)
            for name, code in recording.event_id.items()
            for time in onsets[recording.events[:, 2] == code].tolist()
            for text in (name, str(code))
        ]
        span = float(recording.times[0]), float(recording.times[-1])
        return _signal(raw, _channels(raw, request, {}), marks, request)._replace(
            trials=True, events=events, epoch_span=span
        )
    channels = _channels(recording, request, {})
    marks = marks_of(recording.annotations, recording.first_time) + _events(request)
    # These formats let channels differ in rate, and MNE then scrambles any part that it reads alone.
    if not recording.preload and channels.kept and type(recording).__name__ in ("RawEDF", "RawBDF", "RawGDF"):
        loaded = recording.copy().pick(list(channels.kept)).load_data(verbose="error")
        return _beside(_signal(loaded, channels, marks, request), recording, request)
    return _beside(_signal(recording, channels, marks, request), recording, request)


def _from_edf(path: Path, request: Request) -> Signal:
    header = edf.read_header(path)
    with edf.as_mne_needs(path, header) as tidy:
        # Latin-1 takes any byte, so an annotation's text can be decoded afterwards.
        whole = raw = mne.io.read_raw(tidy, encoding="latin-1", verbose="error")
        rates = dict(zip(raw.ch_names, header.rates, strict=True))
        units = dict(zip(raw.ch_names, header.units, strict=True))
        channels = _fast_enough(_channels(raw, request, units), rates, request.top)
        if channels.kept and len(set(header.rates)) > 1:
            # MNE brings every channel to the rate of the fastest, and does so rightly only for the whole file.
            mixed = len({rates[name] for name in channels.kept}) > 1
            options = {"include": list(channels.kept), "exclude_after_unique": True, "preload": mixed}
            raw = mne.io.read_raw(tidy, encoding="latin-1", verbose="error", **options)
        # Across gaps, annotations are timed by the clock, and MNE drops those past the joined signal.
        annotations = mne.read_annotations(tidy, encoding="latin-1") if header.gaps else raw.annotations
        marks = [mark._replace(text=decoded(mark.text)) for mark in marks_of(annotations)] + _events(request)
        signal = _signal(raw, channels, across_gaps(marks, header.gaps), request)
        signal = _beside(signal._replace(gaps=header.gaps), whole, request)
    for row, name in zip(signal.data, signal.channels, strict=True):
        row *= 1 if units[name] in KNOWN_TO_MNE else volts_in(units[name]) or 1
    if unstated := [name for name in signal.channels if not volts_in(units[name])]:
        note = (
            f"the file states no unit of voltage for {listed(unstated)}, so their values are taken as volts"
        )
        signal = signal._replace(in_volts=False, notes=[*signal.notes, note])
    return signal


def decoded(latin: str) -> str:
    """EDF+ prescribes UTF-8, and many recorders write Latin-1."""
    text = latin.encode("latin-1").decode("utf-8", "replace")
    return latin if "\ufffd" in text else text


def too_slow(rate: float, top: float) -> InputError:
    return InputError(
        f"it was sampled at {rate:g} Hz, too low a rate for a band up to {top:g} Hz. "
        f"Set the top of 'band' below {rate / 2:g}."
    )


def _fast_enough(channels: Channels, rates: dict[str, float], top: float) -> Channels:
    slow = [name for name in channels.kept if rates[name] < 2 * top]
    if slow and len(slow) >= len(channels.kept) / 2:
        raise too_slow(max(rates[name] for name in slow), top)
    return channels._replace(
        kept={name: kind for name, kind in channels.kept.items() if name not in slow},
        dropped=channels.dropped
        | {name: f"sampled at {rates[name]:g} Hz, too slowly for the band" for name in slow},
    )


def _signal(raw: Any, channels: Channels, marks: list[Mark], request: Request) -> Signal:
    if not channels.kept:
        reasons = listed(f"{name} ({why})" for name, why in channels.dropped.items())
        raise InputError(f"no channel is a usable brain channel: {reasons}. Name those to use in 'channels'.")
    rate, picks = raw.info["sfreq"], mne.pick_channels(raw.ch_names, list(channels.kept), ordered=True)
    length = int(
        raw.n_times if request.duration is None else min(raw.n_times, round(request.duration * rate))
    )
    require_within_limit(len(picks) * float(length), "the recording", "Set 'duration'.")
    if length < 2:
        raise InputError("it holds no stretch of signal. Check the file, and 'duration'.")
    data, unchanged = np.empty((len(picks), length), np.float32), np.zeros(length - 1, bool)
    for slab in slabs(length, max(1, len(picks) // 4)):
        start = max(slab.start - 1, 0)
        data[:, start : slab.stop] = raw.get_data(picks, start, slab.stop)
        unchanged[start : slab.stop - 1] = (np.diff(data[:, start : slab.stop]) == 0).all(axis=0)

    wanted, bad, cuts = masks(marks, rate, length, request.condition)
    still = stalled(unchanged, max(3, round(STALL_SECONDS * rate))) & ~bad
    usable = wanted & ~bad & ~still
    spans = [
        span
        for start, stop in spans_of(usable)
        for span in pairwise([start, *sorted(cut for cut in cuts if start < cut < stop), stop])
    ]
    if not spans:
        raise InputError(
            "the recording is constant, or marked bad, from start to end. List it under 'exclude'."
        )
    dead = _dead_channels(data, usable, channels.kept)
    alive = [at for at, name in enumerate(channels.kept) if name not in dead]
    if not alive:
        raise InputError(f"every brain channel is flat or {RAILED}. List the recording under 'exclude'.")
    for target, source in enumerate(alive):
        data[target] = data[source]
    kept, data = {name: kind for name, kind in channels.kept.items() if name not in dead}, data[: len(alive)]
    cut_off = {"beyond 'duration'": (raw.n_times - length) / rate} if length < raw.n_times else {}
    return Signal(
        data=data,
        rate=rate,
        channels=list(kept),
        types=list(kept.values()),
        spans=spans,
        intracranial=bool({"ecog", "seeg", "dbs"} & set(kept.values())),
        dropped_channels=channels.dropped | dead,
        excluded_seconds={
            "constant": (still & wanted).sum() / rate,
            "marked bad": (bad & wanted).sum() / rate,
        }
        | cut_off,
        breaks=len(cuts),
        annotations=[mark for mark in marks if mark.end > mark.onset],
        projectors=_project(data, raw.info, picks[alive]),
        unmatched=channels.unmatched,
        notes=[],
        events=marks,
        positions={
            one["ch_name"]: one["loc"][:3].tolist()
            for one in raw.info["chs"]
            if one["ch_name"] in kept and np.linalg.norm(one["loc"][:3]) > 0
        },
    )


def _dead_channels(data: FloatArray, usable: np.ndarray, types: dict[str, str]) -> dict[str, str]:
    ranges, dead = {}, {}
    for name, channel in zip(types, data, strict=True):
        values = channel[usable]
        if not np.isfinite(values).all():
            raise InputError(
                f"{name} has NaN or infinite values. Mark those stretches as bad, or exclude it in 'channels'."
            )
        low, high = values.min(), values.max()
        ranges[name] = high - low
        if np.count_nonzero((values == low) | (values == high)) > max(RAILED_SHARE * len(values), 2):
            dead[name] = RAILED
    # Compared within a type, since teslas are far smaller numbers than volts.
    usual = {
        kind: np.median([ranges[name] for name in types if types[name] == kind])
        for kind in set(types.values())
    }
    return dead | {name: "flat" for name in types if ranges[name] <= FLAT_SHARE * usual[types[name]]}


def _project(data: FloatArray, info: Any, picks: np.ndarray) -> int:
    """Apply in place the projectors that are stored but not yet applied, and count them."""
    names = {info["ch_names"][at] for at in picks}
    waiting = [one for one in info["projs"] if not one["active"] and names & set(one["data"]["col_names"])]
    if waiting:
        identity = mne.io.RawArray(np.eye(len(picks)), mne.pick_info(info, picks), verbose="error")
        projector = identity.apply_proj(verbose="error").get_data()
        for slab in slabs(data.shape[1], len(data)):
            data[:, slab] = projector @ data[:, slab]
    return len(waiting)
