"""`dimension`: the three steps in turn, and what the amount of data does to the range."""

from dataclasses import dataclass, field, replace
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np

from dimflow.analyses.dimension import MOST_IF_WIDE, MOST_POINTS, WIDE
from dimflow.analyses.dimension.answer import FEW_POINTS, answer, from_growth
from dimflow.analyses.dimension.noise import FEWEST_NOISY, Signal, signal_of
from dimflow.analyses.dimension.scales import (
    FEWEST_NEIGHBORS,
    NEAR,
    Step,
    both_scales,
    growth_dimension,
    local_extent,
    steps_of,
)
from dimflow.core.errors import InputError, counted
from dimflow.inputs import Sampling, as_sample
from dimflow.sampling.sample import Sample

if TYPE_CHECKING:
    import pandas as pd

# Local estimates that spread this widely are not of one dimension.
MIXED = 4


@dataclass(frozen=True)
class Dimension:
    id: float
    low: float
    high: float
    notes: list[str]
    n: int
    # The components above the noise, and the noise's length along those, as a share of the data's own radius.
    components: int
    noise: float
    steps: list[Step] = field(repr=False)

    def __str__(self) -> str:
        return "\n".join([f"Dimension {self.id:.3g} (range {self.low:.3g} to {self.high:.3g})", *self.notes])

    def _repr_html_(self) -> str:
        first, *notes = map(escape, str(self).splitlines())
        return f"<p><b>{first}</b></p><p>{' '.join(notes)}</p>"

    def tables(self) -> "Tables":
        import pandas as pd

        row = vars(self) | {"notes": " ".join(self.notes)}
        return Tables(pd.DataFrame([row]).drop(columns="steps"), pd.DataFrame(self.steps))

    def plot(self) -> Any:
        """The readings against scale, with the noise floor."""
        from dimflow.analyses.shown import figure_of

        return figure_of("dimension", dict(zip(["dimension", "dimension_curve"], self.tables(), strict=True)))


def dimension(X: Any, *, trials: bool = False, **sampling: Unpack[Sampling]) -> Dimension:
    """The dimension of the signal in the rows of X: `id`, a range from `low` to `high`, and `notes` on what limits it.

    It finds the noise in the spectrum and leaves that out, corrects for the number of points, and takes the smallest
    scale that the noise allows. `steps` holds the reading at each scale.
    """
    sample = as_sample(X, trials, **sampling)
    if sample.most_neighbors < FEWEST_NEIGHBORS:
        raise InputError(f"{len(sample.rows)} distinct points are too few for any dimension. Use more data.")
    wide = sample.points.shape[1] > WIDE and not sample.precomputed
    if (n := min(len(sample.rows), MOST_IF_WIDE if wide else MOST_POINTS)) < len(sample.rows):
        sample = replace(sample.drawn(n, sample.random("dimension")), queries=sample.queries)
    if sample.precomputed:
        steps = steps_of(sample, sample, 1)
        found = from_growth(steps, steps[0].id, 0)
        notes = [
            "With only distances, no noise could be looked for, and any would raise the estimate.",
            *found.notes,
        ]
        return Dimension(
            found.id, max(found.low / 1.3, min(1, found.id)), found.high * 1.1, notes, n, 0, 0, steps
        )

    signal = signal_of(sample)
    kept, radius = len(signal.variances), np.sqrt(signal.variances.sum())
    fine, coarse = both_scales(sample, signal.scores)
    steps, noise = steps_of(fine, coarse, radius), float(np.sqrt(2 * kept * signal.floor) / radius)
    found = answer(sample, signal, coarse, steps, noise)
    least, most = local_extent(fine)
    mixed = n >= 10 * NEAR and most > MIXED * least and not signal.floor
    if mixed and found.id < least / 1.5:
        # Noise would raise every part alike. This is one strong direction, such as the brightness of pictures.
        found = from_growth(steps, steps[0].id, noise)
    low, high, notes = found.low, found.high, [_noise_note(signal), *found.notes]
    dropped = signal.span - kept
    if signal.noise == "correlated" and (dropped < FEWEST_NOISY or signal.floor * dropped > 0.01 * radius**2):
        high = max(high, 1.15 * growth_dimension(sample.neighbors(4), 2))
        notes[0] += " The range allows for its being signal."
    if mixed:
        low, high = min(low, least), max(high, most)
        notes.append(f"Its parts read from {least:.1f} to {most:.1f}, so it may mix dimensions; see Hidalgo.")
    slack = min(60 / n, 0.4) if n < 1000 and (n < FEW_POINTS or found.id > np.log10(n)) else 0
    if slack or n <= signal.span:
        low, high = low / (1 + slack), high * (1 + slack + (n <= signal.span and not signal.floor) / 2)
        notes.append(f"{n} points are few for this data, which widens the range.")
    value, high = (min(one, signal.span) if n > signal.span else one for one in (found.id, high))
    if value >= signal.span > 1 and sample.order != "independent":
        notes.append("No more can show in so few channels, and their sources may have more.")
    if signal.span == 1:
        high = np.inf
        notes.append("A single channel cannot show more than one dimension, whatever produced it.")
    return Dimension(
        float(value), float(min(max(low, 1), value)), float(max(high, value)), notes, n, kept, noise, steps
    )


def _noise_note(signal: Signal) -> str:
    kept, how = len(signal.variances), "The square roots of the counts were taken. " * signal.counts
    if not signal.floor:
        return f"{how}No floor of noise was found, so all {counted(kept, 'principal component')} were kept."
    size = np.sqrt(signal.floor * signal.span / (signal.variances - signal.floor).sum())
    share = f"{size:.0%}" if size >= 0.01 else "under 1%"
    kind = {"equal": "equal in all directions", "unequal": "unequal between columns"}.get(signal.noise)
    if kind is None:
        return (
            f"{how}The spectrum drops steeply after {kept} of {signal.span} components, and the rest was taken"
            " for noise."
        )
    return (
        f"{how}Noise of {share} of the signal's length, {kind}, leaves {kept} of {signal.span} components"
        " above it."
    )


class Tables(NamedTuple):
    summary: "pd.DataFrame"
    curve: "pd.DataFrame"


def dimension_tables(sample: Sample) -> Tables:
    summary, curve = dimension(sample).tables()
    # JSON has no infinity.
    return Tables(summary.astype({"high": object}).replace({"high": {np.inf: "inf"}}), curve)
