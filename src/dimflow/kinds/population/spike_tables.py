"""A table with a row for each spike."""

import re

import numpy as np
import pandas as pd

from dimflow.core.errors import InputError, listed
from dimflow.core.points import Population
from dimflow.io.tables.columns import as_facts
from dimflow.io.tables.header import words_of
from dimflow.kinds.population.binning import bin_counts, count_spikes, require_bin

NUMBERED = r"s?( ?(id|ids|idx|index|no|nr|num|number))?"
ROLES = {
    "unit": re.compile(rf"(spike )?(unit|cluster|neuron|cell){NUMBERED}"),
    "time": re.compile(r"((spike ?)?(time ?stamp|time)s?|t|ts)( (?P<unit>s|sec|secs|seconds|ms|msec))?"),
    "trial": re.compile(rf"(trial|sweep){NUMBERED}"),
}
# A trial ends at its last spike if so many more were expected in the silence after it.
UNLIKELY_SILENCE = 12


def spike_columns(frame: pd.DataFrame) -> dict[str, str]:
    """The column of each role, if this is a table of spikes."""
    found = {
        role: [name for name in frame if pattern.fullmatch(words_of(name))] for role, pattern in ROLES.items()
    }
    # Traces headed 'cell', 'cell.1' and so on have no one column of units.
    if not (found["unit"] and found["time"]):
        return {}
    for role, names in found.items():
        if len(names) > 1:
            raise InputError(
                f"the columns {listed(names)} could each be the spikes' {role}. Rename all but one."
            )
    return {role: names[0] for role, names in found.items() if names}


def from_spikes(frame: pd.DataFrame, columns: dict[str, str], width: float | None) -> Population:
    width, spikes = require_bin(width), frame[list(columns.values())].set_axis(list(columns), axis=1)
    if not pd.api.types.is_numeric_dtype(spikes["time"]) or (spikes.isna() | spikes.eq("")).any(axis=None):
        raise InputError("every spike needs a unit, and a time in seconds. Correct the empty or text cells.")
    times = spikes["time"].astype(float) / (1000 if re.search(r" ms(ec)?$", words_of(columns["time"])) else 1)
    trial = pd.factorize(spikes["trial"], sort=True)[0] if "trial" in spikes else np.zeros(len(spikes), int)
    spans, on_one_clock = _trial_spans(times, trial)
    # Trials that each start from zero are laid end to end.
    period = 0 if on_one_clock else 2 * (times.max() - times.min()) + width
    trains = (times + trial * period).groupby(spikes["unit"])
    laid = [(start + at * period, stop + at * period) for at, (start, stop) in enumerate(spans)]
    sizes, others = bin_counts(laid, width), frame.drop(columns=list(columns.values()))
    # A column that holds one value in each trial describes it.
    by_trial = [
        name for name in others if "trial" in spikes and (others[name].groupby(trial).nunique() <= 1).all()
    ]
    unused = [name for name in others if name not in by_trial]
    notes = [f"passed over the columns {listed(unused)}"] * bool(unused)
    if "trial" in spikes and on_one_clock:
        notes.append("the times are on one clock, so each trial runs from its first spike to its last")
    elif len(set(sizes)) > 1:
        notes.append(
            f"the trials differ in length ({min(sizes)} to {max(sizes)} bins), judged by their spikes"
        )
    if 0 in sizes:
        notes.append(f"{sizes.count(0)} trials are shorter than a bin, and were left out")
    return Population(
        count_spikes([own for _, own in trains], width, laid),
        list(map(str, trains.groups)),
        "trial" in spikes,
        1 / width,
        {str(name): as_facts(others[name].groupby(trial).first().repeat(sizes)) for name in by_trial},
        [start for (start, _), size in zip(spans, sizes, strict=True) if size] if on_one_clock else None,
        notes=tuple(notes),
    )


def _trial_spans(times: pd.Series, trial: np.ndarray) -> tuple[list[tuple[float, float]], bool]:
    """Each trial's start and stop, and whether they follow one another on the session's clock."""
    firsts, lasts, counts = (times.groupby(trial).agg(how).to_numpy() for how in ("min", "max", "size"))
    order = np.argsort(firsts)
    if len(order) == 1 or np.mean(firsts[order][1:] >= lasts[order][:-1]) > 0.9:
        return list(zip(firsts, lasts, strict=True)), True
    rates = (counts - 1) / np.maximum(lasts - firsts, 1e-9)
    starts = np.where((firsts - firsts.min()) * rates > UNLIKELY_SILENCE, firsts, firsts.min())
    stops = np.where((lasts.max() - lasts) * rates > UNLIKELY_SILENCE, lasts, lasts.max())
    return list(zip(starts, stops, strict=True)), False
