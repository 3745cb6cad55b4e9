"""A matrix, from its file to its points."""

from pathlib import Path

import numpy as np

from dimflow.core.arrays import FloatArray, require_within_limit
from dimflow.core.errors import InputError
from dimflow.core.points import Facts, Points, segments_of
from dimflow.io.matrices import read_matrix, with_covariates
from dimflow.io.tables.columns import Table
from dimflow.io.tables.read import Layout
from dimflow.kinds.delays import with_delays
from dimflow.kinds.matrix import Reading
from dimflow.kinds.rank import rank_of


def _joined(files: list[Path], tables: list[Table]) -> Table:
    first = tables[0]
    for file, table in zip(files, tables, strict=True):
        if table.features != first.features or table.row_facts.keys() != first.row_facts.keys():
            raise InputError(
                f"{file.name} has other columns than {files[0].name}. Name them in 'features', or narrow"
                " 'path'."
            )
    if len(tables) == 1:
        return first
    require_within_limit(sum(table.points.size for table in tables), "the shards together", "Use fewer.")
    facts = {name: [value for table in tables for value in table.row_facts[name]] for name in first.row_facts}
    notes = list(dict.fromkeys(note for table in tables for note in table.notes))
    lengths = first.lengths and [length for table in tables for length in table.lengths or ()]
    return Table(np.concatenate([table.points for table in tables]), first.features, facts, notes, lengths)


def read(files: list[Path], reading: Reading, threads: int | None = None) -> Points:
    layout, files = (
        Layout(reading.separator, reading.header, reading.decimal),
        files[: len(files) - bool(reading.covariates)],
    )
    options = (
        reading.samples_axis,
        reading.key,
        reading.labels,
        reading.features,
        layout,
        reading.pooling,
        reading.mask,
    )
    table = _joined(files, [read_matrix(file, *options) for file in files])
    facts: Facts = {
        "taken": "taking {} as samples: {} samples x {} features".format(
            reading.samples_axis, *table.points.shape
        ),
        "channels": table.features,
        "row_facts": table.row_facts,
        "rate": reading.rate,
        "notes": table.notes,
        "nuisances": rank_of(table.points),
    }
    if table.lengths:
        facts |= {"segments": segments_of(table.lengths), "trials": True}
    facts = with_covariates(facts, reading.covariates, table.lengths or [len(table.points)])
    return with_delays(Points(table.points, facts), reading.delay)


def images(files: list[Path], reading: Reading) -> tuple[FloatArray, Facts]:
    """The rows, for a model of your own."""
    points, facts, _ = read(files, reading)
    return points, {"row_facts": facts["row_facts"]}
