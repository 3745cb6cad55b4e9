"""Measure what a time series needs: its Theiler window and its least stride."""

from itertools import takewhile

from dimflow.job import Job, run
from dimflow.search import temporal
from dimflow.search.stored import sample_of_points
from dimflow.store import read_record


def main(job: Job) -> None:
    record, sample = read_record(job["points"]), sample_of_points(job.settings, job.threads)
    points, rows, times = sample.points, sample.rows, sample.times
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
