"""An estimate for each sample, and for each trial or text."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from dimflow.analyses.measure import cells, measure
from dimflow.analyses.shown import Figured
from dimflow.core.errors import InputError
from dimflow.core.points import row_facts_of
from dimflow.estimators.catalog import ESTIMATORS
from dimflow.estimators.run import local_dimensions
from dimflow.inputs import Sampling, as_sample
from dimflow.io.searches import LABELS
from dimflow.sampling.sample import Sample
from dimflow.search.distinct import first_occurrences

MOST_ROWS = 2_000_000


def _described(sample: Sample, rows: np.ndarray) -> pd.DataFrame:
    """Each row's place in its file, its name and its labels. A label gives way to a column that dimflow writes."""
    facts = {name: np.asarray(values, object)[rows] for name, values in row_facts_of(sample.facts).items()}
    names = {"name": np.array(sample.facts["row_names"])[rows]} if sample.facts.get("row_names") else {}
    taken = {"id", "note", "n", "k", "dataset", "representation", *LABELS, *names}
    return pd.DataFrame(
        {"row": rows} | names | {f"own_{key}" if key in taken else key: own for key, own in facts.items()}
    )


def local_table(
    X: Any, estimator: str = "mle", k: int = 20, *, trials: bool = False, **sampling: Unpack[Sampling]
) -> pd.DataFrame:
    """The estimate at each row of X, with its name and labels. Where there is none, `note` says why."""
    sample, [(name, _)] = as_sample(X, trials, k, **sampling), cells(estimator, k)
    if len(sample.points) > MOST_ROWS:
        raise InputError(
            f"a table of {len(sample.points):,} rows is over the limit of {MOST_ROWS:,}. Use local_estimates."
        )
    near, values = sample.neighbors(k), np.full(len(sample.points), np.nan)
    values[near.queries] = local_dimensions(ESTIMATORS[name].module, near, [k], sample.threads)[0]
    notes = np.where(np.isnan(values), "not among the samples or queries", "").astype(object)
    if not sample.precomputed:
        firsts = first_occurrences(sample.points)
        values, notes = (
            np.where(np.isnan(values), values[firsts], values),
            np.where(np.isnan(values), notes[firsts], notes),
        )
    notes[np.isinf(values)] = "its neighbours are equidistant"
    for reason, rows in sample.left_out.items():
        notes[rows] = reason.replace("_", " ")
    table = _described(sample, np.arange(len(values))).assign(
        id=np.where(notes == "", values, np.nan), note=notes
    )
    return Figured.of(table, "local")


def trial_dimensions(
    X: Any, estimator: str = "mle", k: int = 20, **sampling: Unpack[Sampling]
) -> pd.DataFrame:
    """One estimate within each text's tokens or trial's samples, which rises with its `n`. X is a list of matrices."""
    options: Any = {"temporal": "none", "screen": False} | sampling
    sample, wanted = as_sample(X, True, **options), cells(estimator, k)
    if sample.order != "trials":
        raise InputError("it needs the tokens of each text. Set the model's 'pooling' to tokens.")
    found, starts = [], sample.starts
    for rows in np.split(np.arange(len(sample.points)), starts[1:]):
        own = replace(sample, rows=rows, window=0, queries=None, searched=None)
        try:
            found.append(
                {"n": len(rows), "id": measure(own.with_points(sample.points), wanted)[0], "note": ""}
            )
        except InputError as error:
            found.append({"n": len(rows), "id": np.nan, "note": str(error).partition(". ")[0]})
    described = _described(sample, starts)
    return Figured.of(
        pd.concat(
            [
                described
                if "row" in row_facts_of(sample.facts)
                else described.assign(row=range(len(starts))),
                pd.DataFrame(found),
            ],
            axis=1,
        ),
        "per_text",
    )
