"""Pair the rows of stored representations by what they stand for."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from dimflow.analyses.compare import measures, with_labels
from dimflow.analyses.trials import by_trial
from dimflow.core.errors import InputError, listed, located
from dimflow.core.points import identities, row_facts_of
from dimflow.sampling.sample import Sample


def _by_identity(sample: Sample, by: str | None) -> pd.DataFrame:
    """One row for each stimulus. Trials, tokens and repeats of one stimulus are averaged."""
    sample.require_coordinates()
    names = identities(sample.facts, by, len(sample.points))
    if sample.order != "trials":
        return pd.DataFrame(sample.coordinates).groupby(names[sample.rows], sort=False).mean()
    points, names = by_trial(sample, names)
    return pd.DataFrame(points).groupby(names, sort=False).mean()


def comparisons(
    samples: dict[str, Sample], own: int, by: str | None, labels: str | None, k: int, threads: int
) -> Iterator[dict[str, Any]]:
    """Each of the first `own` representations with each later one, and with the labels."""
    tables = {}
    for name, sample in samples.items():
        with located(name):
            tables[name] = _by_identity(sample, by)
    for a, b in ((a, b) for a, b in combinations(samples, 2) if a in list(samples)[:own]):
        shared, sizes = tables[a].index.intersection(tables[b].index), (len(tables[a]), len(tables[b]))
        positions = [
            len(samples[one].points)
            for one in (a, b)
            if not by and "row" not in samples[one].facts.get("row_facts", {})
        ]
        beyond = positions and max(int(name) for one in (a, b) for name in tables[one].index) >= min(
            positions
        )
        if len(shared) <= k or beyond or len(set(positions)) > 1:
            examples = " and ".join(listed(tables[one].index, 3) for one in (a, b))
            raise InputError(
                f"the rows of {a} and {b} do not pair: they have {sizes[0]:,} and {sizes[1]:,} stimuli,"
                f" {len(shared):,} of them in common ({examples}), where k is {k}. Name a column that"
                " identifies them in 'by'."
            )
        found = measures(tables[a].loc[shared].to_numpy(), tables[b].loc[shared].to_numpy(), k, threads)
        yield {"a": a, "b": b, "n": len(shared), "unpaired": sum(sizes) - 2 * len(shared), **found}
    for name, sample in list(samples.items())[:own]:
        if column := labels or ("label" if "label" in row_facts_of(sample.facts) else None):
            classes = (
                pd.Series(sample.row_fact(column))
                .groupby(identities(sample.facts, by, len(sample.points)))
                .first()
            )
            found = with_labels(tables[name].to_numpy(), np.asarray(classes[tables[name].index]), k, threads)
            yield {"a": name, "b": column, "n": len(tables[name]), "unpaired": 0, **found}
