"""Read a population from arrays, MATLAB trials, a table of spike times, NWB or Suite2p."""

from pathlib import Path
from typing import Any

import numpy as np

from dimflow.core.errors import InputError, counted, located, refuse_options
from dimflow.core.points import Population
from dimflow.io import array_files
from dimflow.io.formats import SUITE2P
from dimflow.io.matrices import read_frame, read_matrix, require_table
from dimflow.io.tables.read import Layout
from dimflow.kinds.population import Reading
from dimflow.kinds.population.matlab_trials import read_trials
from dimflow.kinds.population.nwb import read_nwb
from dimflow.kinds.population.spike_tables import from_spikes, spike_columns

NEUROPIL = 0.7


def _layout(reading: Reading) -> Layout:
    return Layout(reading.separator, reading.header, reading.decimal)


def read_population(path: Path, reading: Reading) -> Population:
    with located(str(path)):
        population = _with_own_times(path, reading)
        if population is not None:
            refuse_options("data with its own times", rate=reading.rate, samples_axis=reading.samples_axis)
        else:
            population = _from_arrays(path, reading)
    if population is None:
        table = read_matrix(path, reading.samples_axis or "rows", reading.key, layout=_layout(reading))
        population = Population(
            [table.points], table.features, False, None, table.row_facts, notes=(*table.notes,)
        )
    with located(str(path)):
        if (length := reading.trial_length) is not None:
            if len(population.pieces) > 1 or population.trials or len(population.pieces[0]) % length:
                raise InputError(
                    f"it has trials already, or its rows are no multiple of {length}. Correct 'trial_length'."
                )
            [whole] = population.pieces
            population = population._replace(
                pieces=np.split(whole, len(whole) // length), trials=True, onsets=None
            )
        return population if population.rate else _rebinned(population, reading.rate, reading.bin)


def _with_own_times(path: Path, reading: Reading) -> Population | None:
    is_nwb = path.suffix.lower() == ".nwb"
    if not is_nwb:
        refuse_options("a file that is not NWB", trials=reading.trials)
    if is_nwb or path.suffix.lower() in array_files.READERS:
        refuse_options("a file that is no table", **_layout(reading)._asdict())
        return read_nwb(path, list(reading.key), reading.bin, reading.trials) if is_nwb else None
    require_table(path, _layout(reading))
    frame, notes = read_frame(
        path, () if path.suffix.lower() == ".parquet" else reading.key, _layout(reading)
    )
    if not (columns := spike_columns(frame)):
        return None
    population = from_spikes(frame, columns, reading.bin)
    return population._replace(notes=(*notes, *population.notes))


def _from_arrays(path: Path, reading: Reading) -> Population | None:
    """None for a plain matrix."""
    if path.name in SUITE2P:
        refuse_options("Suite2p's traces", key=reading.key, samples_axis=reading.samples_axis)
        return _suite2p(path)
    if path.suffix.lower() == ".mat" and (
        trials := read_trials(path, list(reading.key), reading.samples_axis)
    ):
        return trials
    if path.suffix.lower() not in array_files.READERS:
        return None
    arrays = array_files.read_arrays(path, list(reading.key))
    if {array.ndim for array in arrays.values()} != {3}:
        return None
    if reading.samples_axis == "columns":
        arrays = {name: array.transpose(0, 2, 1) for name, array in arrays.items()}
    if len({array.shape[:2] for array in arrays.values()}) > 1:
        raise InputError("the arrays differ in their trials or time bins. Correct 'key'.")
    units = [
        f"{name}:{at}" if len(arrays) > 1 else str(at)
        for name, array in arrays.items()
        for at in range(array.shape[2])
    ]
    return Population(list(np.concatenate(list(arrays.values()), axis=2)), units, trials=True)


def _rebinned(population: Population, rate: float | None, width: float | None) -> Population:
    """Sum neighbouring bins into wider ones. A last, partial one would read too low."""
    if width is None:
        return population._replace(rate=rate)
    if rate is None:
        raise InputError(
            "'bin' is set, but this is no table of spikes, with the columns unit and time. Name the columns so; or,"
            " to sum counts into wider bins, set their 'rate' too."
        )
    if (size := round(width * rate)) < 1 or abs(size - width * rate) > 1e-6:
        raise InputError(
            f"{width:g} s is no multiple of its own bins of {1 / rate:g} s. Correct 'bin' or 'rate'."
        )
    lengths = [len(piece) for piece in population.pieces]
    firsts = [
        start + np.arange(length // size) * size
        for start, length in zip(np.cumsum([0, *lengths]), lengths, strict=False)
    ]
    pieces = [
        piece[: len(piece) // size * size].reshape(-1, size, piece.shape[1]).sum(axis=1, dtype=np.float32)
        for piece in population.pieces
        if len(piece) >= size
    ]
    if not pieces:
        raise InputError(f"no trial lasts {width:g} s. Lower 'bin'.")
    rows, short = np.concatenate(firsts), len(lengths) - len(pieces)
    return population._replace(
        pieces=pieces,
        rate=1 / width,
        row_facts={name: [values[row] for row in rows] for name, values in population.row_facts.items()},
        notes=(*population.notes, *[f"left out {counted(short, 'trial')} shorter than a bin"] * bool(short)),
    )


def _suite2p(path: Path) -> Population:
    """The traces of cells; for F.npy, less their neuropil. ops.npy and stat.npy are pickles, and stay shut."""

    def beside(name: str) -> Any:
        file = path.with_name(name)
        return array_files.read_arrays(file, [])[file.stem] if file.is_file() else None

    traces, classed = beside(path.name), beside("iscell.npy")
    neuropil = beside(name) if (name := SUITE2P[path.name]) else None
    if (
        traces.ndim != 2
        or (neuropil is not None and neuropil.shape != traces.shape)
        or (classed is not None and len(classed) != len(traces))
    ):
        raise InputError(
            "it and the files beside it do not have matching shapes. Take them from one Suite2p plane."
        )
    is_cell = np.ones(len(traces), bool) if classed is None else classed.reshape(len(traces), -1)[:, 0] > 0
    corrected = (
        traces[is_cell] if neuropil is None else traces[is_cell] - np.float32(NEUROPIL) * neuropil[is_cell]
    )
    names = np.arange(len(traces)).astype(str)
    return Population(
        [corrected.T],
        names[is_cell].tolist(),
        False,
        dropped_units=dict.fromkeys(names[~is_cell].tolist(), "not a cell in iscell.npy"),
        notes=("it was read as Suite2p's, with a row for each cell",),
    )
