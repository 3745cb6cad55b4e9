"""Units and calcium traces from an NWB file, over the times at which they were observed."""

import warnings
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dimflow.core.errors import InputError, counted, listed, refuse_options
from dimflow.core.points import Population
from dimflow.io.array_files import readable
from dimflow.io.tables.columns import as_facts
from dimflow.kinds.population.binning import bin_counts, count_spikes, require_bin, whole_span

Spans = list[tuple[float, float]]
ALWAYS = [(-np.inf, np.inf)]
# A unit observed for less than this share of the usual unit's time is dropped, rather than the rest cut to it.
LEAST_OBSERVED = 0.8


def read_nwb(path: Path, key: list[str], width: float | None, trials: str | None) -> Population:
    try:
        import pynwb
    except ImportError:
        raise InputError("reading NWB takes the package pynwb. Run: pip install pynwb") from None
    # pynwb warns of parts of the file that are not read here.
    with warnings.catch_warnings(action="ignore"), readable("NWB"), pynwb.NWBHDF5IO(str(path), "r") as io:
        file = io.read()
        series = _by_name(
            [one for one in file.objects.values() if isinstance(one, pynwb.ophys.RoiResponseSeries)]
        )
        choices = ["units"] * (file.units is not None) + sorted(series)
        if len(chosen := key or choices) != 1 or chosen[0] not in choices:
            raise InputError(
                f"it holds {', '.join(choices)}. Choose one with 'key'."
                if choices
                else "it holds no units or calcium traces, which are what is read of NWB."
            )
        table, notes = _trials(file, trials)
        invalid = [] if file.invalid_times is None else _spans(file.invalid_times.to_dataframe(index=True))
        if chosen == ["units"]:
            return _units(file.units, require_bin(width), table, invalid, notes)
        refuse_options("calcium traces", bin=width)
        return _traces(series[chosen[0]], table, invalid, notes)


def _by_name(series: list[Any]) -> dict[str, Any]:
    """With the processing module's name too, where two planes would otherwise share one."""
    short = [f"{one.parent.name}/{one.name}" for one in series]
    return {
        name if short.count(name) == 1 else f"{one.parent.parent.name}/{name}": one
        for name, one in zip(short, series, strict=True)
    }


def _spans(table: pd.DataFrame) -> Spans:
    return list(zip(table["start_time"], table["stop_time"], strict=True))


def _trials(file: Any, name: str | None) -> tuple[pd.DataFrame, list[str]]:
    tables = {own: table for own, table in file.intervals.items() if own != "invalid_times"}
    if name is not None and name not in tables:
        raise InputError(
            f"it has no table of intervals '{name}', but {listed(tables) or 'none'}. Correct 'trials'."
        )
    if (name or "trials") in tables:
        return tables[name or "trials"].to_dataframe(index=True), []
    note = f"it was read whole, and not cut by its tables {listed(tables)}. To cut it, name one in 'trials'"
    return pd.DataFrame(), [note] * bool(tables)


def _merged(spans: Any) -> Spans:
    joined: Spans = []
    for start, stop in sorted(map(tuple, spans)):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(stop, joined[-1][1])
        else:
            joined.append((start, stop))
    return joined


def _common(some: Spans, others: Spans) -> Spans:
    starts, stops = np.reshape(others, (-1, 2)).T
    return [
        (max(start, starts[at]), min(stop, stops[at]))
        for start, stop in some
        for at in np.flatnonzero((starts < stop) & (stops > start))
    ]


def _length(spans: Spans) -> float:
    return sum(stop - start for start, stop in spans)


def _stretches(
    trials: pd.DataFrame, whole: Spans, observed: Spans, invalid: Spans, notes: list[str]
) -> tuple[Spans, list[int]]:
    """The parts of each trial, or of the whole, that were observed and valid; and the trial of each."""
    edges = [-np.inf, *np.ravel(_merged(invalid)), np.inf]
    usable = _common(observed, list(zip(edges[::2], edges[1::2], strict=True)))
    wanted = _spans(trials) if len(trials) else whole
    parts = [(part, trial) for trial, span in enumerate(wanted) for part in _common([span], usable)]
    if not parts:
        raise InputError(
            "no time is both valid and observed in every unit. Check obs_intervals and invalid_times."
        )
    spans, owners = [part for part, _ in parts], [trial for _, trial in parts]
    if (lost := _length(wanted) - _length(spans)) > 1e-6:
        gone = f", with {counted(len(wanted) - len(set(owners)), 'whole trial')}" * (
            len(set(owners)) < len(wanted)
        )
        notes.append(f"left out {lost:.4g} s that the file marks as unobserved or invalid{gone}")
    return spans, owners


def _population(
    pieces: list[Any],
    sizes: list[int],
    units: list[str],
    rate: float,
    spans: Spans,
    trials: pd.DataFrame,
    owners: list[int],
) -> Population:
    simple = [name for name, column in trials.items() if np.isscalar(column.iloc[0])] if len(trials) else []
    facts = {str(name): as_facts(trials[name].iloc[np.repeat(owners, sizes)]) for name in simple}
    onsets = [float(start) for (start, _), size in zip(spans, sizes, strict=True) if size]
    return Population(pieces, units, len(trials) > 0, rate, facts, onsets)


def _units(table: Any, width: float, trials: pd.DataFrame, invalid: Spans, notes: list[str]) -> Population:
    if "spike_times" not in table.colnames:
        raise InputError("its units have no spike times. Check the file.")
    trains = list(table["spike_times"][:])
    places = table["location"][:] if "location" in table.colnames else [""] * len(trains)
    names = [f"{place}:{number}".lstrip(":") for place, number in zip(places, table.id[:], strict=True)]
    whole = whole_span(trains)
    # A unit that states no intervals was observed throughout.
    stated = table["obs_intervals"][:] if "obs_intervals" in table.colnames else [[]] * len(trains)
    watched = [_merged(own) or ALWAYS for own in stated]
    lengths = np.array([_length(_common(own, whole)) for own in watched])
    kept = np.flatnonzero(lengths >= LEAST_OBSERVED * np.median(lengths))
    observed = reduce(_common, [list(own) for own in {tuple(watched[at]) for at in kept}])
    spans, owners = _stretches(trials, whole, sorted(observed), invalid, notes)
    pieces = count_spikes([trains[at] for at in kept], width, spans)
    dropped = {
        names[at]: "observed for only part of the time" for at in np.delete(np.arange(len(names)), kept)
    }
    return _population(
        pieces, bin_counts(spans, width), [names[at] for at in kept], 1 / width, spans, trials, owners
    )._replace(dropped_units=dropped, notes=tuple(notes))


def _traces(series: Any, trials: pd.DataFrame, invalid: Spans, notes: list[str]) -> Population:
    data, cells = np.reshape(series.data[:], (len(series.data), -1)), len(series.rois)
    if data.shape[1] != cells == data.shape[0]:
        data = data.T
        notes.append(f"the traces are stored as cells x time, and were read so: {cells} cells")
    stamped = series.timestamps is not None
    times = (
        np.asarray(series.timestamps[:])
        if stamped
        else series.starting_time + np.arange(len(data)) / series.rate
    )
    if len(times) != len(data):
        raise InputError(f"its traces have {len(data)} frames for {len(times)} timestamps. Check the file.")
    step = float(np.median(np.diff(times)))
    # Frames are missing wherever the next comes late.
    runs = np.split(times, np.flatnonzero(np.diff(times) > 3 * step) + 1)
    observed = [(run[0], run[-1] + step) for run in runs]
    spans, owners = _stretches(trials, [(times[0], times[-1] + step)], observed, invalid, notes)
    pieces = [data[slice(*np.searchsorted(times, span))] for span in spans]
    filled, units = [piece for piece in pieces if len(piece)], list(map(str, range(data.shape[1])))
    return _population(filled, list(map(len, pieces)), units, 1 / step, spans, trials, owners)._replace(
        notes=tuple(notes)
    )
