"""Measure what a time series needs: its Theiler window and its least stride."""

from itertools import takewhile

from dimflow.job import Job, run
from dimflow.search import temporal
from dimflow.search.sample import varying_rows
from dimflow.store import load_points, read_record, times_of


def main(job: Job) -> None:
    record, points = read_record(job["points"]), load_points(job["points"])
    rows, times = varying_rows(points), times_of(record)
    window, stride = 0, job["stride"] or 1
    if "window_span" in record:
        # Windows of sound are already sparse in time, and only those that overlap are excluded.
        window = record["window_span"] - 1
    elif job["auto"]:
        window = temporal.theiler_window(points, times)
        stride = job["stride"] or temporal.least_stride(points, rows, times, window, job.threads)
    strides = [stride, *takewhile(lambda step: step <= len(points), temporal.strides())]
    job.finish(
        {
            "name": job["name"],
            "theiler_window": window,
            "least_stride": stride,
            "distinct_by_stride": {step: len(temporal.thin(rows, times, step)) for step in strides},
            **{key: record.get(key, []) for key in ("channels", "unusable_channels", "intracranial")},
        }
    )


run(main)
