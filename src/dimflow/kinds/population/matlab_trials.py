"""Trials in a MATLAB struct array or cell array, as DataHigh, GPFA and FieldTrip keep them."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dimflow.core.errors import InputError, listed
from dimflow.core.points import Population
from dimflow.io.array_files import readable
from dimflow.io.tables.columns import as_facts


def _is_trials(value: Any) -> bool:
    return (
        isinstance(value, list)
        and len(value) > 1
        and all(
            isinstance(trial, np.ndarray) and trial.ndim == 2 and trial.dtype.kind in "biuf"
            for trial in value
        )
    )


def _containers(path: Path) -> dict[str, Any]:
    """Its structs, each as a mapping from field to a list with one value an element; and its cell arrays."""
    import h5py
    from pymatreader import read_mat
    from scipy.io import whosmat

    with readable("MATLAB"):
        if h5py.is_hdf5(path):
            with h5py.File(path) as file:
                names = [
                    name for name in file if file[name].attrs.get("MATLAB_class") in (b"struct", b"cell")
                ]
        else:
            names = [name for name, _, kind in whosmat(path) if kind in ("struct", "cell")]
        return (
            {name: value for name, value in read_mat(path, names).items() if name in names} if names else {}
        )


def read_trials(path: Path, key: list[str], samples_axis: str | None) -> Population | None:
    """None if the file has no such trials, or `key` names something else."""
    variables = _containers(path)
    found = {name: value for name, value in variables.items() if _is_trials(value)}
    for name, fields in variables.items():
        if isinstance(fields, dict):
            found |= {f"{name}.{field}": value for field, value in fields.items() if _is_trials(value)}
    chosen = [name for name in found if not key or {name, *name.split(".")} & set(key)]
    if not chosen:
        return None
    if len(chosen) > 1 and not key:
        # Beside the data, a struct may hold small matrices such as colours.
        sizes = {name: sum(trial.size for trial in found[name]) for name in chosen}
        chosen = [name for name in chosen if 20 * sizes[name] > max(sizes.values())]
    if len(chosen) > 1 or len(key) > 1:
        raise InputError(f"it holds trials in {listed(found)}. Choose one with 'key'.")
    trials = found[name := chosen[0]]
    steady = [len({trial.shape[axis] for trial in trials}) == 1 for axis in (0, 1)]
    axis = samples_axis or ("columns" if steady[0] else "rows")
    if not steady[axis == "rows"]:
        raise InputError(
            f"with {axis} as time, the trials of {name} differ in their units. Check 'samples_axis'."
        )
    pieces = [trial.T if axis == "columns" else trial for trial in trials]
    fields = variables[name.partition(".")[0]] if "." in name else {}
    facts = {
        field: as_facts(pd.Series(values).repeat(list(map(len, pieces))))
        for field, values in fields.items()
        if isinstance(values, list) and len(values) == len(trials) and all(map(np.isscalar, values))
    }
    note = f"{name} holds {len(trials)} trials, whose {axis} were taken as time. If that is wrong, set 'samples_axis'"
    return Population(pieces, list(map(str, range(pieces[0].shape[1]))), True, row_facts=facts, notes=(note,))
