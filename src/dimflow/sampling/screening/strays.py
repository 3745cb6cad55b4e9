"""Take isolated points and near-duplicates out of a sample."""

from dataclasses import replace

import numpy as np

from dimflow.core.arrays import IntArray
from dimflow.sampling.sample import Sample
from dimflow.sampling.screening.bursts import without_bursts
from dimflow.sampling.screening.far import far_by_distance, far_rows
from dimflow.sampling.screening.isolated import isolated_rows
from dimflow.sampling.screening.notes import kept_note, left_out_note
from dimflow.sampling.screening.spacing import FEWEST_NEIGHBORS, NEIGHBORS, Spacing
from dimflow.sampling.screening.twins import near_duplicates
from dimflow.search.precomputed import squared_note

# One stray can hide another.
MOST_ROUNDS = 5
# With `queries`, a finding among them has every row examined, unless that search is larger than this.
MOST_WORK = 1e13


def screened(sample: Sample, k: int, screening: str) -> Sample:
    """With a note that names its strays, which 'drop' leaves out and 'warn' keeps. 'none' does not look."""
    if sample.precomputed:
        sample = replace(sample, notes=(*sample.notes, *squared_note(sample.points, sample.rows)))
    if screening == "none":
        return sample
    if screening == "drop":
        sample = without_strays(sample, k)
        return replace(sample, notes=(*sample.notes, *left_out_note(sample)))
    sample = sample.with_search(max(k, NEIGHBORS))
    bursts = without_bursts(replace(sample, searched=None)).left_out
    found = {reason: np.setdiff1d(rows, bursts["bursts"]) for reason, rows in _suspects(sample).items()}
    return replace(sample, notes=(*sample.notes, *kept_note(sample, found | bursts)))


def without_strays(sample: Sample, k: int = NEIGHBORS) -> Sample:
    """The result keeps its search of at least k neighbours, so that clean data is searched only once."""
    for _ in range(MOST_ROUNDS):
        far = (far_by_distance if sample.precomputed else far_rows)(sample.points, sample.rows)
        if not len(far):
            break
        sample = sample.without(isolated=far)
    sample = sample.with_search(max(k, NEIGHBORS))
    if not (found := _suspects(sample)):
        return sample
    n, queries = len(sample.rows), sample.queries
    whole = (queries or n) < n and n * n * sample.points.shape[1] <= MOST_WORK
    if whole:
        sample = replace(sample, queries=None, searched=None).with_search(NEIGHBORS)
        found = _suspects(sample)
    for _ in range(MOST_ROUNDS):
        if not found:
            break
        sample = sample.without(**found)
        found = _suspects(sample)
    return replace(sample, queries=queries, searched=None) if whole else sample


def _suspects(sample: Sample) -> dict[str, IntArray]:
    if (near := sample.neighbors(NEIGHBORS)).distances.shape[1] < FEWEST_NEIGHBORS:
        return {}
    isolated = isolated_rows(spacing := Spacing(near))
    found = {"isolated": isolated, "near_duplicates": np.setdiff1d(near_duplicates(spacing), isolated)}
    return {reason: rows for reason, rows in found.items() if len(rows)}
