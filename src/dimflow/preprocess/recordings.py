"""Resample, filter and z-score a recording, so that each time point is a sample. Nothing crosses a gap."""

from pathlib import Path
from typing import Any, NamedTuple

import mne
import numpy as np
from scipy.signal import welch

from dimflow.arrays import GAP, FloatArray, IntArray, slabs
from dimflow.errors import InputError
from dimflow.preprocess.channels import plain_name
from dimflow.preprocess.recording_files import Signal
from dimflow.preprocess.spans import spans_of
from dimflow.store import times_of

REJECTION_SECONDS = 1
OCCIPITAL = {"o1", "oz", "o2"}


class Protocol(NamedTuple):
    resample: float | None
    band: list[float] | None
    notch: float | None
    reference: str | None
    reject: float | None
    narrow_band: list[float] | None
    zscore: bool


def to_points(
    signal: Signal, protocol: Protocol, scores: Path | None = None
) -> tuple[FloatArray, dict[str, Any]]:
    rate = protocol.resample or signal.rate
    for band in filter(None, [protocol.band, protocol.narrow_band]):
        if band[1] > signal.rate / 2 or band[1] >= rate / 2:
            raise InputError(
                f"it was sampled at {signal.rate:g} Hz, too low a rate for a band up to {band[1]:g} Hz. "
                f"Set the top of 'band' below {min(rate, signal.rate) / 2:g}."
            )
    if protocol.notch and protocol.notch >= rate / 2 - 1:
        raise InputError(
            f"a notch at {protocol.notch:g} Hz is past half the rate of {rate:g} Hz. Remove 'notch'."
        )
    shortest = _shortest_seconds(protocol, rate)
    spans = [(start, stop) for start, stop in signal.spans if stop - start >= shortest * signal.rate]
    if not spans:
        longest = max(stop - start for start, stop in signal.spans) / signal.rate
        raise InputError(
            f"its longest unbroken stretch is {longest:.3g} s, shorter than the filter's {shortest:.3g} s. "
            "Use a longer recording, or raise the bottom of 'band'."
        )

    pieces, segments, seconds, rejected, alpha, clock = [], [], [], 0, [], 0
    for start, stop in spans:
        piece = _broadband(signal, slice(start, stop), rate, protocol)
        # Artefacts are judged on the whole band, so that every narrow band keeps the same samples.
        keep = _below_amplitude(piece, rate, protocol.reject)
        alpha += [(power, len(keep)) for power in _occipital_alpha(piece, signal.channels, rate)]
        if protocol.narrow_band:
            for channels in slabs(*piece.shape):
                piece[channels] = _band_pass(piece[channels], rate, protocol.narrow_band)
        rejected += int((~keep).sum())
        pieces += [piece[:, first:last] for first, last in spans_of(keep)]
        segments += [[clock + first, last - first] for first, last in spans_of(keep)]
        seconds.append(start / signal.rate + np.flatnonzero(keep) / rate)
        clock += (len(keep) // GAP + 2) * GAP
    if not pieces:
        raise InputError(f"every second exceeds {protocol.reject:g} uV peak to peak. Raise 'reject'.")

    points = np.empty((sum(length for _, length in segments), len(signal.channels)), np.float32)
    np.concatenate([piece.T for piece in pieces], out=points)
    if protocol.zscore:
        points -= points.mean(axis=0, dtype=np.float64)
        points /= np.sqrt(np.einsum("ij,ij->j", points, points, dtype=np.float64) / len(points))
    too_short = sum(stop - start for start, stop in set(signal.spans) - set(spans)) / signal.rate
    return points, {
        "rate": rate,
        "recorded_rate": signal.rate,
        "segments": segments,
        "channels": [plain_name(name) for name in signal.channels],
        "intracranial": signal.intracranial,
        "dropped_channels": signal.dropped_channels,
        "unusable_channels": [
            plain_name(name) for name, why in signal.dropped_channels.items() if why in ("flat", "marked bad")
        ],
        "excluded_seconds": signal.excluded_seconds | {"too short to filter": too_short},
        "breaks": signal.breaks,
        "steps": _steps(np.concatenate(seconds), times_of({"segments": segments}), signal, scores),
        "rejected_share": rejected / (rejected + len(points)),
        "occipital_alpha": float(np.average([a for a, _ in alpha], weights=[n for _, n in alpha]))
        if alpha
        else None,
    }


def _steps(seconds: FloatArray, times: IntArray, signal: Signal, scores: Path | None) -> dict[str, Any]:
    """The annotation and each score at every sample, kept only where they change. A score holds from its onset on."""
    values = {"annotation": np.full(len(seconds), "", object)}
    for onset, end, text in signal.annotations:
        values["annotation"][slice(*np.searchsorted(seconds, [onset, end]))] = text
    if scores is not None:
        from dimflow.preprocess.matrices import read_scores

        values |= read_scores(scores, seconds)
    changes = {name: np.flatnonzero(np.append(True, own[1:] != own[:-1])) for name, own in values.items()}
    return {name: [times[at].tolist(), values[name][at].tolist()] for name, at in changes.items()}


def _shortest_seconds(protocol: Protocol, rate: float) -> float:
    """The longest band-pass filter's length: a shorter stretch would be all edge."""
    bands = filter(None, [protocol.band, protocol.narrow_band])
    taps = [len(mne.filter.create_filter(None, rate, *band, verbose="error")) for band in bands]
    return max(taps, default=2) / rate


def _band_pass(data: FloatArray, rate: float, band: list[float]) -> FloatArray:
    return mne.filter.filter_data(data.astype(np.float64), rate, *band, verbose="error")


def _broadband(signal: Signal, span: slice, rate: float, protocol: Protocol) -> FloatArray:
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
        piece -= piece.mean(axis=0)
    return piece


def _below_amplitude(piece: FloatArray, rate: float, microvolts: float | None) -> np.ndarray:
    if microvolts is None:
        return np.ones(piece.shape[1], bool)
    size = round(REJECTION_SECONDS * rate)
    starts = np.arange(0, piece.shape[1], size)
    ranges = np.maximum.reduceat(piece, starts, axis=1) - np.minimum.reduceat(piece, starts, axis=1)
    return np.repeat(ranges.max(axis=0) <= microvolts * 1e-6, size)[: piece.shape[1]]


def _occipital_alpha(piece: FloatArray, channels: list[str], rate: float) -> list[float]:
    """The share of occipital power at 8-13 Hz. It rises when the eyes close, which checks the labels."""
    picks = [at for at, name in enumerate(channels) if plain_name(name) in OCCIPITAL]
    if not picks or piece.shape[1] < 2 * rate:
        return []
    frequencies, power = welch(piece[picks].astype(np.float64), rate, nperseg=round(2 * rate))
    return [float(power[:, (frequencies >= 8) & (frequencies <= 13)].sum() / power.sum())]


def left_out(facts: dict[str, Any]) -> list[str]:
    dropped = ", ".join(f"{name} ({reason})" for name, reason in facts["dropped_channels"].items())
    spans = [
        f"left out {seconds:.3g} s ({reason})"
        for reason, seconds in facts["excluded_seconds"].items()
        if seconds
    ]
    return [f"dropped {dropped}", *spans] if dropped else spans
