"""Sensors of different types measure in different units, so each type is scaled, referenced and rejected alone."""

from collections.abc import Mapping

import numpy as np

from dimflow.core.arrays import FloatArray, IntArray, slabs
from dimflow.core.errors import InputError
from dimflow.io.formats import ELECTRODES

# The unit in which each type's amplitudes are given, and its size in volts, teslas or teslas a metre.
UNITS = dict.fromkeys(ELECTRODES, ("µV", 1e-6)) | {"mag": ("fT", 1e-15), "grad": ("fT/cm", 1e-13)}


def by_type(types: list[str]) -> dict[str, IntArray]:
    return {kind: np.flatnonzero(np.array(types) == kind) for kind in dict.fromkeys(types)}


def has_several_units(types: list[str]) -> bool:
    return len({"eeg" if kind in ELECTRODES else kind for kind in types}) > 1


def standardise(points: FloatArray, types: list[str], zscore: bool, kept: np.ndarray | None = None) -> None:
    """In place: z-score each channel, or else give each type's median channel an SD of 1 where the units differ.

    The means and SDs are those of the `kept` rows.
    """
    if not zscore and not has_several_units(types):
        return
    kept = np.ones(len(points), bool) if kept is None else kept
    parts = slabs(*points.shape)
    points -= sum(points[slab][kept[slab]].sum(axis=0, dtype=np.float64) for slab in parts) / kept.sum()
    squares = sum(np.square(points[slab][kept[slab]], dtype=np.float64).sum(axis=0) for slab in parts)
    spreads = np.sqrt(np.asarray(squares) / kept.sum())
    for members in [] if zscore else by_type(types).values():
        spreads[members] = np.median(spreads[members])
    if not spreads.all():
        raise InputError(
            "a channel is flat after preprocessing. Check 'reference', and the stored projectors."
        )
    points /= spreads


def subtract_average(piece: FloatArray, types: list[str]) -> None:
    """In place, for channels x samples."""
    for kind, members in by_type(types).items():
        if len(members) < 2:
            raise InputError(
                f"its one {kind} channel is its own average. Remove 'reference', or that channel."
            )
        piece[members] -= piece[members].mean(axis=0)


def limits_of(reject: float | Mapping[str, float] | None, types: list[str]) -> dict[str, float]:
    """The limit of each type that has one. A single number is for electrodes."""
    if reject is None:
        return {}
    given = reject if isinstance(reject, Mapping) else dict.fromkeys(ELECTRODES, reject)
    if not (limits := {kind: given[kind] for kind in dict.fromkeys(types) if kind in given}):
        raise InputError(
            f"'reject' has no limit for its {', '.join(dict.fromkeys(types))} channels. A single number is in µV;"
            " for MEG, give one for each type, such as {mag: 4000, grad: 4000} in fT and fT/cm."
        )
    return limits


def below_limits(piece: FloatArray, size: int, types: list[str], limits: dict[str, float]) -> np.ndarray:
    """For each sample: whether, in its run of `size`, every channel stays under its limit from peak to peak."""
    if not limits:
        return np.ones(piece.shape[1], bool)
    most = np.array([limits[kind] * UNITS[kind][1] if kind in limits else np.inf for kind in types])
    starts = np.arange(0, piece.shape[1], size)
    ranges = np.maximum.reduceat(piece, starts, axis=1) - np.minimum.reduceat(piece, starts, axis=1)
    return np.repeat((ranges <= most[:, None]).all(axis=0), size)[: piece.shape[1]]


def described(limits: Mapping[str, float]) -> str:
    return ", ".join(f"{limit:g} {UNITS[kind][0]} ({kind})" for kind, limit in limits.items())
