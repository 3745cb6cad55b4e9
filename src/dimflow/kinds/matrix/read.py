"""A matrix, from its file to its points."""

from pathlib import Path

from dimflow.core.points import Facts, Points
from dimflow.io.matrices import read_matrix, with_covariates
from dimflow.io.tables.read import Layout
from dimflow.kinds.delays import with_delays
from dimflow.kinds.matrix import Reading
from dimflow.kinds.rank import rank_of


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
        "nuisances": rank_of(table.points),
    }
    facts = with_covariates(facts, reading.covariates, [len(table.points)])
    return with_delays(Points(table.points, facts), reading.delay)
