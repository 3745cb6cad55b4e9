"""Resample, filter and z-score a recording, so that each time point is a sample. Nothing crosses a gap."""

from pathlib import Path
from typing import Any, NamedTuple

import mne
import numpy as np
from scipy.signal import welch

from dimflow.core.arrays import GAP, FloatArray, IntArray, clock, slabs
from dimflow.core.errors import InputError, listed
from dimflow.core.points import Facts, steps_of, times_of
from dimflow.core.spans import spans_of
from dimflow.kinds.rank import rank_of
from dimflow.kinds.recordings import Reading, nuisances, sensors
from dimflow.kinds.recordings.channels import plain_name
from dimflow.kinds.recordings.signal import RAILED, Signal, too_slow

REJECTION_SECONDS, SCORE_SECONDS = 1, 0.02
OCCIPITAL = {"o1", "oz", "o2"}


class Filtered(NamedTuple):
    # Samples x channels, not yet scaled.
    points: FloatArray
    segments: list[list[int]]
    # The position of each segment's first sample among those of the signal.
    starts: list[float]
    rejected: int
    occipital_alpha: float | None
    # Before 'rank' lowered it.
    recorded_rank: float | None = None

    def positions(self, signal: Signal, rate: float) -> FloatArray:
        """Of every row, among the samples of the signal."""
        return clock(times_of(self.segments), self.starts, rate / signal.rate)


def _long_enough(signal: Signal, protocol: Reading, rate: float) -> list[tuple[int, int]]:
    for band in filter(None, [protocol.band, protocol.narrow_band]):
        if band[1] > signal.rate / 2 or band[1] >= rate / 2:
            raise too_slow(min(rate, signal.rate), band[1])
    if protocol.notch and protocol.notch >= rate / 2 - 1:
        raise InputError(
            f"a notch at {protocol.notch:g} Hz is past half the rate of {rate:g} Hz. Remove 'notch'."
        )
    shortest = _shortest_seconds(protocol, rate)
    spans = [(start, stop) for start, stop in signal.spans if stop - start >= shortest * signal.rate]
    if not spans:
        longest = max(stop - start for start, stop in signal.spans) / signal.rate
        what, remedy = (
            ("epoch", "If the epochs are filtered already, set 'band' to null")
            if signal.trials
            else ("unbroken stretch", "Use a longer recording, or raise the bottom of 'band'")
        )
        raise InputError(
            f"its longest {what} is {longest:.3g} s, shorter than the filter's {shortest:.3g} s. {remedy}."
        )
    return spans


def filtered(signal: Signal, protocol: Reading) -> Filtered:
    """In its own units, with any nuisances evened out."""
    made, rate = _continuous(signal, protocol), protocol.resample or signal.rate
    if signal.lost is not None:
        nuisances.remove_along(made.points, signal.lost)
    if protocol.noise_floor:
        band = protocol.narrow_band or protocol.band

        def shaped(noise: FloatArray) -> FloatArray:
            return _band_pass(noise, rate, band) if band else noise

        nuisances.raise_floor(made.points, signal.types, protocol.noise_floor, shaped)
    if isinstance(protocol.rank, int):
        made = made._replace(recorded_rank=rank_of(made.points).get("rank"))
        nuisances.keep_strongest(made.points, protocol.rank)
    return made


def yielding(signal: Signal, protocol: Reading) -> Reading:
    """A file's epochs were cut from a signal whose drift had been removed, and are too short to remove it again."""
    rate, longest = protocol.resample or signal.rate, max(stop - start for start, stop in signal.spans)
    if (
        not (signal.trials and protocol.band_may_yield and protocol.band)
        or longest >= _shortest_seconds(protocol, rate) * signal.rate
    ):
        return protocol
    return protocol._replace(band=[None, protocol.band[1]] if 2 * protocol.band[1] < signal.rate else None)


def _continuous(signal: Signal, protocol: Reading) -> Filtered:
    rate, limits = protocol.resample or signal.rate, sensors.limits_of(protocol.reject, signal.types)
    pieces, segments, starts, rejected, alpha, time = [], [], [], 0, [], 0
    for start, stop in _long_enough(signal, protocol, rate):
        piece = _broadband(signal, slice(start, stop), rate, protocol)
        # Artefacts are judged on the whole band, so that every narrow band keeps the same samples.
        keep = sensors.below_limits(piece, round(REJECTION_SECONDS * rate), signal.types, limits)
        alpha += [(power, len(keep)) for power in _occipital_alpha(piece, signal.channels, rate)]
        if protocol.narrow_band:
            for channels in slabs(*piece.shape):
                piece[channels] = _band_pass(piece[channels], rate, protocol.narrow_band)
        rejected += int((~keep).sum())
        for first, last in spans_of(keep):
            pieces.append(piece[:, first:last])
            segments.append([time + first, last - first])
            starts.append(start + first * signal.rate / rate)
        time += (len(keep) // GAP + 2) * GAP
    if not pieces:
        remedy = "Raise 'reject'" if signal.in_volts else "The file states no unit, so remove 'reject'"
        raise InputError(f"every second exceeds {sensors.described(limits)} peak to peak. {remedy}.")
    points = np.empty((sum(length for _, length in segments), len(signal.channels)), np.float32)
    np.concatenate([piece.T for piece in pieces], out=points)
    mean_alpha = float(np.average([a for a, _ in alpha], weights=[n for _, n in alpha])) if alpha else None
    return Filtered(points, segments, starts, rejected, mean_alpha)


def to_points(signal: Signal, protocol: Reading, scores: Path | None = None) -> tuple[FloatArray, Facts]:
    rate, made = protocol.resample or signal.rate, filtered(signal, protocol)
    measured = nuisances.measured(made.points, made.segments, signal.types, rate)
    measured |= {"recorded_rank": made.recorded_rank} if made.recorded_rank else {}
    unusable = [
        plain_name(name)
        for name, why in signal.dropped_channels.items()
        if why in ("flat", "marked bad", RAILED)
    ]
    sensors.standardise(made.points, signal.types, protocol.zscore)
    limits, times = sensors.limits_of(protocol.reject, signal.types), times_of(made.segments)
    short = set(signal.spans) - set(_long_enough(signal, protocol, rate))
    onsets = [signal.seconds_at(round(start)) + (start - round(start)) / signal.rate for start in made.starts]
    unlimited = [kind for kind in dict.fromkeys(signal.types) if limits and kind not in limits]
    excluded = signal.excluded_seconds | {
        "too short to filter": sum(stop - start for start, stop in short) / signal.rate
    }
    band = f" and {protocol.band[0] or 0:g}-{protocol.band[1]:g} Hz" if protocol.band else ""
    return made.points, {
        "first_time": signal.first_time,
        "nuisances": measured | {"channels_lost": len(unusable)},
        "positions": {plain_name(name): place for name, place in signal.positions.items()},
        "rate": rate,
        "taken": (
            f"taking time points as samples: {len(times)} x {len(signal.channels)} channels, at {rate:g}"
            f" Hz{band}"
        ),
        "segments": made.segments,
        "onsets": onsets,
        "trials": signal.trials,
        "channels": [plain_name(name) for name in signal.channels],
        "account": {
            "types": list(dict.fromkeys(signal.types)),
            "cut_out": [why for why, seconds in excluded.items() if seconds],
            "band": protocol.band,
            "annotated": bool(protocol.annotation),
            "projected": bool(signal.projectors),
            "resampled": rate != signal.rate,
            "limits": sensors.described(limits),
            "scaled_by_type": not protocol.zscore and sensors.has_several_units(signal.types),
        },
        "intracranial": signal.intracranial,
        "dropped_channels": signal.dropped_channels,
        "unusable_channels": unusable,
        "unmatched": (
            signal.unmatched
            + [
                f"'{kind}' in 'reject'"
                for kind in (protocol.reject if isinstance(protocol.reject, dict) else ())
                if kind not in limits
            ]
        ),
        "excluded_seconds": excluded,
        "breaks": signal.breaks,
        "steps": _steps(
            made.positions(signal, rate) / signal.rate, clock(times, onsets, rate), times, signal, scores
        ),
        "rejected_share": made.rejected / (made.rejected + len(made.points)),
        "rejected_seconds": made.rejected / rate,
        "occipital_alpha": made.occipital_alpha,
        "notes": signal.notes
        + [f"'reject' sets no limit for the {listed(unlimited)} channels"] * bool(unlimited),
    }


def _steps(
    seconds: FloatArray, by_clock: FloatArray, times: IntArray, signal: Signal, scores: Path | None
) -> dict[str, Any]:
    """The annotation and each score at every sample, kept only where they change. A score holds from its onset on."""
    values = {"annotation": np.full(len(seconds), "", object)}
    for onset, end, text in signal.annotations:
        values["annotation"][slice(*np.searchsorted(seconds, [onset - 1e-9, end - 1e-9]))] = text
    for name, own in signal.scores.items():
        # A score changes slowly, so it is held for a moment at a time.
        values[name] = own[
            np.minimum(seconds // SCORE_SECONDS * SCORE_SECONDS * signal.rate, len(own) - 1).astype(int)
        ]
    if scores is not None:
        from dimflow.io.matrices import read_scores

        values |= read_scores(scores, by_clock)
    return steps_of(values, times)


def _shortest_seconds(protocol: Reading, rate: float) -> float:
    """The longest band-pass filter's length: a shorter stretch would be all edge."""
    bands = filter(None, [protocol.band, protocol.narrow_band])
    taps = [len(mne.filter.create_filter(None, rate, *band, verbose="error")) for band in bands]
    return max(taps, default=2) / rate


def _band_pass(data: FloatArray, rate: float, band: list[Any]) -> FloatArray:
    return mne.filter.filter_data(data.astype(np.float64), rate, *band, verbose="error")


def _broadband(signal: Signal, span: slice, rate: float, protocol: Reading) -> FloatArray:
    stretch = signal.data[:, span]
    pieces = []
    for channels in slabs(*stretch.shape):
        data = stretch[channels].astype(np.float64)
        if rate != signal.rate:
            data = mne.filter.resample(data, up=rate, down=signal.rate, npad="auto", verbose="error")
        if protocol.notch:
            harmonics = np.arange(protocol.notch, rate / 2 - 1, protocol.notch)
            data = mne.filter.notch_filter(data, rate, harmonics, verbose="error")
        pieces.append((_band_pass(data, rate, protocol.band) if protocol.band else data).astype(np.float32))
    piece = np.concatenate(pieces)
    if protocol.reference == "average":
        sensors.subtract_average(piece, signal.types)
    return piece


def _occipital_alpha(piece: FloatArray, channels: list[str], rate: float) -> list[float]:
    """The share of occipital power at 8-13 Hz. It rises when the eyes close, which checks the labels."""
    picks = [at for at, name in enumerate(channels) if plain_name(name) in OCCIPITAL]
    if not picks or piece.shape[1] < 2 * rate:
        return []
    frequencies, power = welch(piece[picks].astype(np.float64), rate, nperseg=round(2 * rate))
    return [float(power[:, (frequencies >= 8) & (frequencies <= 13)].sum() / power.sum())]
