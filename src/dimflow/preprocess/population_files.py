"""Read a population from arrays, a table of spike times, NWB or Suite2p."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dimflow.errors import InputError, located
from dimflow.preprocess import array_files
from dimflow.preprocess.columns import as_facts
from dimflow.preprocess.matrices import TABLES, read_frame, read_matrix
from dimflow.preprocess.populations import Population, count_spikes, whole_span

NEUROPIL = 0.7
SPIKE_COLUMNS = {
    "unit": ("unit", "unit_id", "cluster", "cluster_id", "neuron"),
    "time": ("time", "spike_time", "spike_times"),
}


def read_population(
    path: Path, key: list[str], width: float | None, rate: float | None, trial_length: int | None
) -> Population:
    """`width` bins spike times; `rate` and `trial_length` describe data that is already binned."""
    population = _read(path, key, width)
    if trial_length is not None:
        if population.trials or len(population.pieces[0]) % trial_length:
            raise InputError(
                f"{path} has trials already, or its rows are no multiple of {trial_length}. Correct"
                " 'trial_length'."
            )
        [whole] = population.pieces
        population = population._replace(pieces=np.split(whole, len(whole) // trial_length), trials=True)
    return population._replace(rate=population.rate or rate)


def _read(path: Path, key: list[str], width: float | None) -> Population:
    with located(str(path)):
        if path.suffix.lower() == ".nwb":
            return _nwb(path, key[0] if key else None, width)
        if path.name == "F.npy":
            return _suite2p(path)
        if path.suffix.lower() in TABLES:
            frame = read_frame(path, key[0] if key else None).rename(columns=str.lower)
            if columns := _spike_columns(frame):
                return _spike_table(frame.rename(columns=columns), width)
        elif path.suffix.lower() in array_files.READERS:
            arrays = array_files.read_arrays(path, key)
            if {array.ndim for array in arrays.values()} == {3}:
                units = [
                    f"{name}:{at}" if len(arrays) > 1 else str(at)
                    for name, array in arrays.items()
                    for at in range(array.shape[2])
                ]
                if len({array.shape[:2] for array in arrays.values()}) > 1:
                    raise InputError("the arrays differ in their trials or time bins. Correct 'key'.")
                return Population(list(np.concatenate(list(arrays.values()), axis=2)), units, trials=True)
    table = read_matrix(path, key=key)
    return Population([table.points], table.features, False, row_facts=table.row_facts)


def _spike_columns(frame: pd.DataFrame) -> dict[str, str]:
    found = {name: role for role, names in SPIKE_COLUMNS.items() for name in names if name in frame}
    return found if sorted(found.values()) == sorted(SPIKE_COLUMNS) else {}


def _require_bin(width: float | None) -> float:
    if width is None:
        raise InputError("spike times must be counted in bins. Set 'bin', in seconds, such as 0.05.")
    return width


def _spike_table(frame: pd.DataFrame, width: float | None) -> Population:
    """With a trial column, times count from each trial's own zero."""
    width = _require_bin(width)
    if not pd.api.types.is_numeric_dtype(frame["time"]) or frame.filter(["unit", "time", "trial"]).isna().any(
        axis=None
    ):
        raise InputError("every spike needs a unit, and a time in seconds. Correct the empty or text cells.")
    [(start, stop)] = whole_span([frame["time"]])
    trial = pd.factorize(frame["trial"], sort=True)[0] if "trial" in frame else np.zeros(len(frame), int)
    period = 2 * (stop - start) + width
    trains = (frame["time"] + trial * period).groupby(frame["unit"])
    spans = [(start + number * period, stop + number * period) for number in range(trial.max() + 1)]
    return Population(
        count_spikes([times for _, times in trains], width, spans),
        list(map(str, trains.groups)),
        "trial" in frame,
        1 / width,
    )


def _suite2p(path: Path) -> Population:
    """The traces of cells, less their neuropil. ops.npy and stat.npy are pickles, and stay shut."""

    def beside(name: str) -> Any:
        file = path.with_name(f"{name}.npy")
        return array_files.read_arrays(file, [])[name] if file.is_file() else None

    traces, neuropil, classed = beside("F"), beside("Fneu"), beside("iscell")
    if (
        traces.ndim != 2
        or (neuropil is not None and neuropil.shape != traces.shape)
        or (classed is not None and len(classed) != len(traces))
    ):
        raise InputError(
            "F.npy, Fneu.npy and iscell.npy do not have matching shapes. Take them from one Suite2p plane."
        )
    cells = np.arange(len(traces)) if classed is None else np.flatnonzero(classed[:, 0])
    corrected = traces[cells] if neuropil is None else traces[cells] - np.float32(NEUROPIL) * neuropil[cells]
    return Population([corrected.T], list(map(str, cells)), False)


def _nwb(path: Path, key: str | None, width: float | None) -> Population:
    try:
        import pynwb
    except ImportError:
        raise InputError("reading NWB takes pynwb. Run: pip install pynwb") from None
    with array_files.readable("NWB"), pynwb.NWBHDF5IO(str(path), "r") as io:
        file = io.read()
        series = {
            f"{found.parent.name}/{found.name}": found
            for found in file.objects.values()
            if isinstance(found, pynwb.ophys.RoiResponseSeries)
        }
        choices = ["units"] * (file.units is not None) + sorted(series)
        if key not in choices and (key or len(choices) != 1):
            raise InputError(
                f"it holds {', '.join(choices) or 'no units or calcium traces'}. Choose one with 'key'."
            )
        trials = pd.DataFrame() if file.trials is None else file.trials.to_dataframe(index=True)
        spans = list(zip(trials["start_time"], trials["stop_time"], strict=True)) if len(trials) else None
        if (key or choices[0]) == "units":
            trains, rate = list(file.units["spike_times"][:]), 1 / _require_bin(width)
            spans = spans or whole_span(trains)
            lengths = [int((stop - start) * rate + 1e-9) for start, stop in spans]
            pieces = count_spikes(trains, 1 / rate, spans)
            places = file.units["location"][:] if "location" in file.units.colnames else [""] * len(trains)
            units = [
                f"{place}:{number}".lstrip(":")
                for place, number in zip(places, file.units.id[:], strict=True)
            ]
        else:
            traces = series[key or choices[0]]
            data, times = traces.data[:], np.asarray(traces.get_timestamps())
            pieces = [data[(times >= start) & (times < stop)] for start, stop in spans or [(-np.inf, np.inf)]]
            lengths, pieces = list(map(len, pieces)), [piece for piece in pieces if len(piece)]
            units, rate = list(map(str, range(data.shape[1]))), 1 / float(np.median(np.diff(times)))
    simple = [name for name, column in trials.items() if np.isscalar(column.iloc[0])]
    facts = {str(name): as_facts(trials[name].repeat(lengths)) for name in simple}
    return Population(pieces, units, len(trials) > 0, rate, facts)
