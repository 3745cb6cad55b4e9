"""Measure what a time series needs: its bursts left out, its Theiler window and its least stride."""

from itertools import takewhile

from dimflow.arrays import spans_of_rows
from dimflow.job import Job, run
from dimflow.screening.bursts import without_bursts
from dimflow.search import temporal
from dimflow.search.stored import sample_of_points
from dimflow.store import read_record


def main(job: Job) -> None:
    record = read_record(job["points"])
    whole = sample = sample_of_points(job.settings, job.threads, False)
    window, stride = 0, job["stride"] or 1
    if "window_span" in record:
        # Windows of sound are already sparse in time, and only those that overlap are excluded.
        window = record["window_span"] - 1
    elif job["auto"]:
        if job["screen"]:
            sample = without_bursts(
                sample_of_points(job.settings, job.threads, True) if record.get("bursts") else whole
            )
        window, stride = sample.timescale(job["stride"])
    strides = [stride, *takewhile(lambda step: step <= len(whole.points), temporal.strides())]
    job.finish(
        {
            "name": job["name"],
            "theiler_window": window,
            "least_stride": stride,
            "distinct_by_stride": {step: len(whole.thinned(step).rows) for step in strides},
            "screened_by_stride": {step: len(sample.thinned(step).rows) for step in strides},
            "left_out": {reason: spans_of_rows(rows) for reason, rows in sample.left_out.items()},
            **{
                key: record.get(key, [])
                for key in ("channels", "unusable_channels", "intracranial", "unmatched")
            },
        }
    )


run(main)
