"""Step 3: settle on one dimension and its range. docs/estimators.md states the rules."""

from typing import NamedTuple

import numpy as np

from dimflow.analyses.dimension.loops import is_loop
from dimflow.analyses.dimension.noise import Signal
from dimflow.analyses.dimension.scales import CENTRES, Step, growth_dimension, in_coordinates, local_gaps
from dimflow.core.arrays import FloatArray
from dimflow.core.errors import counted
from dimflow.sampling.sample import Sample

FEW_POINTS, WHITE_QUERIES = 100, 500
# Whitened points fill their span if they read this share of it. A cube reads about 0.9.
FILLS = 0.83
# The relative variance of squared lengths, times the dimension, is 2 for a Gaussian and 0.8 for a cube.
SHELL = 0.3
# A component is resolved if it has so many times the floor's variance, and a scale if it has this times the noise's.
RESOLVED, CLEARS = 4, 6
# A gap counts if it is this large, and so many times those beside it. From the last it is taken at once.
LEAST_GAP, PROMINENT, STRONG_GAP = 0.55, 1.9, 1.2
HUGE_GAP = 2.5


class Answer(NamedTuple):
    id: float
    low: float
    high: float
    notes: list[str]


class Gap(NamedTuple):
    size: int
    k: int
    strength: float


def answer(sample: Sample, signal: Signal, coarse: Sample, steps: list[Step], noise: float) -> Answer:
    kept, raw, clear = len(signal.variances), _mean(steps[:3]), _first_clear(steps, noise)
    white = _whitened(sample, signal) if len(signal.scores) > 3 * kept else raw
    curved = (
        _mean(steps[3:5] or steps[-1:]) > (1.03 + 1.2 / np.sqrt(len(signal.scores))) * raw
        and raw < 0.92 * kept
    )
    fills, resolved = white >= FILLS * kept and not curved, signal.variances[-1] > RESOLVED * signal.floor
    # Any n points span n - 1 components.
    fills = fills and kept < len(signal.scores) - 1
    most = max(raw, min(white, 1.4 * raw))
    # At small scales the noise fills every component, whatever the signal does.
    if clear > 2 and resolved and not (fills := fills and _fills_at(sample, signal, steps[clear].k)):
        most = min(most, 1.1 * max(step.id for step in steps[clear:]))
    gap = _tangent(coarse, -np.diff(np.log(signal.variances)), steps, most, fills and resolved)
    if gap and gap.size == kept - 1 > 7 and raw < 0.92 * gap.size:
        # That gap is only the radius of a shell.
        gap = None
    # Evenly spaced points read too high at their very first neighbours.
    finer = steps[max(clear, min(2, len(steps) - 1))]
    if gap and noise and steps[clear].k < gap.k / 4 and min(steps[clear].id, finer.id) > 2 * gap.size + 0.5:
        # Smaller neighbourhoods that clear the noise show more.
        gap = None
    hidden = steps[-3].scale ** 2 < CLEARS * noise**2 and len(signal.scores) >= FEW_POINTS
    if hidden and kept > 1 and (gap is None or gap.strength < STRONG_GAP) and is_loop(coarse):
        note = (
            "The noise hides every neighbourhood, and may hide thin dimensions, but the points form a ring."
        )
        return Answer(1, 1, max(1.5, 1.1 * steps[-1].id), [note])
    if gap:
        return _from_gap(gap, steps, noise)
    if not fills:
        found = from_growth(steps, white, noise)
        # Skewed or heavy-tailed points can fill their span and still read this low.
        return (
            found._replace(high=max(found.high, kept))
            if white > 0.68 * kept and not curved and not clear
            else found
        )
    if resolved and kept > 3 and raw > 0.7 * kept and _on_a_shell(signal):
        value = min(max(_mean(steps[:5]), white), kept - 1)
        note = "The points lie near a sphere, and their dimension was read from how distances grow."
        return Answer(value, value / 1.22, kept, [note])
    return _from_span(signal, steps, white)


def _mean(steps: list[Step]) -> float:
    return float(np.mean([step.id for step in steps]))


def _first_clear(steps: list[Step], noise: float) -> int:
    return next(
        (at for at, step in enumerate(steps[:-2]) if step.scale**2 > CLEARS * noise**2), len(steps) - 3
    )


def _whitened(sample: Sample, signal: Signal) -> float:
    near = in_coordinates(sample, signal.scores / np.sqrt(signal.variances), WHITE_QUERIES).neighbors(16)
    return float(
        np.mean([growth_dimension(near, k) for k in (1, 2, 4, 8) if 2 * k <= near.distances.shape[1]])
    )


def _fills_at(sample: Sample, signal: Signal, k: int) -> bool:
    """Whether whitened points read as high at k as they do with each component shuffled."""
    white = signal.scores / np.sqrt(signal.variances)
    both = white, sample.random("fills").permuted(white, axis=0)
    own, null = (
        growth_dimension(in_coordinates(sample, one, 4 * CENTRES).neighbors(2 * k), k) for one in both
    )
    return own > 0.88 * null


def _on_a_shell(signal: Signal) -> bool:
    """Whether the whitened points are all of much the same length, which those that fill a region are not."""
    squares = signal.scores**2 @ (1 / signal.variances)
    return bool(len(signal.variances) * squares.var() < SHELL * squares.mean() ** 2)


def _tangent(coarse: Sample, whole: FloatArray, steps: list[Step], most: float, linear: bool) -> Gap | None:
    """A gap in the local spectra that the distances allow. The smallest scale with a strong one wins.

    `whole` are the gaps of the whole spectrum. In `linear` data those are only unequal variances, and do not count.
    """
    near, found = coarse.neighbors(1), list[Gap]()
    for k in (2 * step.k for step in steps if step.k >= 8):
        gaps, least = local_gaps(near, k), min(step.id for step in steps if step.k < k)
        excess = gaps - whole[: len(gaps)]
        for own in [excess] if linear else [excess, gaps]:
            beside = np.maximum(np.append(0, own[:-1]), np.append(own[1:], 0))
            prominent = ((own > PROMINENT * beside) | (own > HUGE_GAP)) & (
                own > (STRONG_GAP if linear else LEAST_GAP)
            )
            for at in np.flatnonzero(prominent).tolist():
                size, strength = at + 1, float(own[at])
                # Any ball is thin along its radius, so the last gap means little, and one that is cut off nothing.
                if size == len(gaps) and (
                    size + 1 < near.points.shape[1] or excess[at] < STRONG_GAP or k < 4 * size
                ):
                    continue
                # Unequal variances lower what distances read, and only a very large gap overrules them.
                if least <= 1.35 * size + 1 and size <= (1.1 if strength < HUGE_GAP else 1.25) * most + 0.4:
                    found.append(Gap(size, k, strength))
        if any(gap.strength > STRONG_GAP for gap in found):
            break
    return max(found, key=lambda gap: gap.strength, default=None)


def _from_gap(gap: Gap, steps: list[Step], noise: float) -> Answer:
    notes = [
        f"Neighbourhoods of {gap.k:,} points are flat, with a gap after {counted(gap.size, 'direction')}."
    ]
    reach = 1.12 if gap.strength > STRONG_GAP else 1.25
    high, finer = gap.size * reach + (gap.strength < STRONG_GAP) * 0.5, min(step.id for step in steps[:3])
    if steps[0].scale ** 2 > CLEARS * noise**2 and finer > 1.5 * gap.size:
        high = 1.1 * finer
        notes.append(
            f"Smaller ones read {finer:.1f}, which is taken for noise, though the spectrum shows none."
        )
    if _first_clear(steps, noise) > 2:
        high = max(high, next((step.id for step in steps if step.scale > 1.5 * noise), 0))
    return Answer(gap.size, gap.size / reach, high, notes)


def _from_span(signal: Signal, steps: list[Step], white: float) -> Answer:
    variances, kept, raw = signal.variances, len(signal.variances), _mean(steps[:3])
    notes = [
        f"Whitened, the points fill all {kept} of those components."
        if kept > 1
        else "They lie along one line."
    ]
    if variances[-1] <= RESOLVED * signal.floor:
        notes.append(
            "The weakest barely clear the noise, so some may be curvature, and more may lie beneath it."
        )
        high = 1.6 * kept if variances[kept // 2] > RESOLVED * signal.floor else signal.span
        return Answer(
            kept if kept < 6 else min(white, kept), 0.8 * min(step.id for step in steps), high, notes
        )
    if raw >= 0.55 * kept:
        last = [
            size for size in range(max(1, kept // 2), kept) if variances[size - 1] > 2.5 * variances[size]
        ]
        notes += [f"Those after the first {size} are weak, and may be noise." for size in last[:1]]
        return Answer(kept, min([0.86 * min(white, kept), *last]), 1.05 * kept, notes)
    for size in (np.flatnonzero(variances[:-1] > 2 * variances[1:]) + 1).tolist():
        if 0.8 * raw < size < min(2 * raw, kept / 2):
            notes.append(f"The spectrum drops after {size}. The rest was taken for noise, but may be signal.")
            return Answer(size, 0.8 * min(raw, size), kept, notes)
    notes.append(
        f"The spectrum decays without a gap. If its weak end is noise, the dimension is nearer {raw:.0f}."
    )
    return Answer(kept, 0.86 * raw, 1.05 * kept, notes)


def from_growth(steps: list[Step], white: float, noise: float) -> Answer:
    first = _first_clear(steps, noise)
    readings = [step.id for step in steps[first : first + 5]]
    start, end = float(np.average(readings[:3], weights=[1, 1.5, 1])), float(np.mean(readings[-2:]))
    notes = [f"It was read from how distances grow about neighbour {steps[first + 1].k}, against a sphere's."]
    if steps[first].scale ** 2 <= CLEARS * noise**2:
        notes.append("The noise is as large as the largest neighbourhoods, and raises every reading.")
        return Answer(readings[-1], readings[-1] / 3, 1.3 * start, notes)
    if end > start:
        # Curvature raises the readings with the scale, and the higher the dimension, the less small that can be.
        value = start * (start / end) ** min(start / 14, 1.2)
        notes += ["Curvature raises the readings with the scale."] * (end > 1.1 * start)
        return Answer(value, value / 1.22 * (start / end if start > 9 else 1), start * 1.12, notes)
    # Unequal variances lower them, which whitening undoes unless it magnifies something else.
    value = max(start, white) if white < 1.25 * start and not first else start
    if end > 0.8 * start and steps[-1].id > 0.67 * start:
        return Answer(value, value / 1.22, value * 1.15, notes)
    notes.append(
        f"Larger scales read {steps[-1].id:.1f}, against {start:.1f} there, so there may be no one dimension."
    )
    return Answer(value, end / 1.3, value * 1.5, notes)
