"""The workflow's steps from stored points to a sample."""

from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np

from dimflow.core.arrays import IntArray, rows_of_spans, spans_of_rows
from dimflow.core.points import Facts, identities
from dimflow.core.seeds import generator
from dimflow.io.searches import Search, load_neighborhoods, load_points
from dimflow.io.settings import Searching, Timing
from dimflow.io.store import read_record
from dimflow.sampling.cohort import Timescale
from dimflow.sampling.correction import corrected
from dimflow.sampling.sample import Sample, order_of
from dimflow.sampling.screening.strays import screened
from dimflow.sampling.temporal import strides


def spans_left_out(sample: Sample) -> dict[str, list[list[int]]]:
    return {reason: spans_of_rows(rows) for reason, rows in sample.left_out.items()}


def _left_out(record: str | Path) -> dict[str, IntArray]:
    return {reason: rows_of_spans(spans) for reason, spans in read_record(record)["left_out"].items()}


def timescale_of(points: Path, without_bursts: Path, facts: Facts, settings: Timing) -> Timescale:
    whole = sample = Sample.of(load_points(points, None), facts, settings.metric, True)
    stride = settings.stride or 1
    if settings.auto:
        if without_bursts != points:
            sample = Sample.of(load_points(without_bursts, None), facts, settings.metric, True)
        sample, stride = corrected(sample, settings.stride, settings.screen)
    steps = [stride, *takewhile(lambda step: step <= len(whole.points), strides())]
    return {
        "theiler_window": sample.window,
        "least_stride": stride,
        "distinct_by_stride": {str(step): len(whole.thinned(step).rows) for step in steps},
        "screened_by_stride": {str(step): len(sample.thinned(step).rows) for step in steps},
        "left_out": spans_left_out(sample),
        "channels": facts.get("channels", []),
        "unusable_channels": facts.get("unusable_channels", []),
        "unmatched": facts.get("unmatched", []),
        "intracranial": facts.get("intracranial", False),
        "anonymous_channels": facts.get("anonymous_channels", False),
        "trials": facts.get("trials", False),
    }


def planned_sample(
    points: Path, facts: Facts, timescale: Path | None, settings: Searching, threads: int, device: str
) -> Sample:
    """The rows that the plan keeps, searched. `timescale` lists the bursts, where those are left out."""
    engine = {"seed": tuple(settings.seed), "threads": threads, "device": device}
    sample = Sample.of(
        load_points(points, settings.columns), facts, settings.metric, settings.series, **engine
    )
    sample = (sample.without(**_left_out(timescale)) if timescale else sample).thinned(
        settings.stride, settings.length
    )
    sample = replace(sample, window=settings.theiler_window)
    if settings.drawn_as and settings.n and settings.n < len(sample.rows):
        names = identities(facts, settings.drawn_as[1], len(sample.points))
        ranks = np.unique(names, return_inverse=True)[1] if settings.drawn_as[1] else np.arange(len(names))
        order = (
            generator(settings.seed[0], settings.drawn_as[0])
            .permutation(ranks.max() + 1)
            .argsort()[ranks[sample.rows]]
        )
        sample = sample.with_rows(sample.rows[order.argsort(kind="stable")[: settings.n]])
    elif settings.n not in (None, len(sample.rows)):
        sample = sample.drawn(settings.n or 0, sample.random("samples"))
    sample = screened(replace(sample, queries=settings.queries), settings.k_max, settings.screening)
    return sample.with_search(settings.k_max)


def sample_of_search(search: Search, threads: int, device: str) -> Sample:
    """The very rows that a search used, with its neighbours and what is known about each row."""
    near, facts = load_neighborhoods(search, device), read_record(search["points_record"])
    if search["columns"] is not None:
        facts["channels"] = [facts["channels"][at] for at in search["columns"]]
    sample = Sample(
        near.points, near.rows, near.times, order_of(facts, search["series"]), near.window, search["queries"]
    )
    sample = replace(
        sample, precomputed=near.precomputed, seed=tuple(search["seed"]), threads=threads, device=device
    )
    return replace(
        sample, facts=facts, stride=search["stride"], searched=near, left_out=_left_out(search["record"])
    )
