"""A matrix, from its file to its points."""

from pathlib import Path

from dimflow.core.points import Facts, Points
from dimflow.io.matrices import read_matrix, with_covariates
from dimflow.io.tables.read import Layout
from dimflow.kinds.matrix import Reading


def read(files: list[Path], reading: Reading, threads: int | None = None) -> Points:
    layout = Layout(reading.separator, reading.header, reading.decimal)
    table = read_matrix(files[0], reading.samples_axis, reading.key, reading.labels, reading.features, layout)
    facts: Facts = {
        "taken": "taking {} as samples: {} samples x {} features".format(
            reading.samples_axis, *table.points.shape
        ),
        "channels": table.features,
        "row_facts": table.row_facts,
        "rate": reading.rate,
        "notes": table.notes,
    }
    return Points(table.points, with_covariates(facts, reading.covariates, [len(table.points)]))
