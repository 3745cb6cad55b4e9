"""Search one item's neighbours, once for every estimator and k."""

from dataclasses import replace

from dimflow.arrays import spans_of_rows
from dimflow.job import Job, run
from dimflow.screening import notes
from dimflow.screening.strays import screened
from dimflow.search.stored import left_out_of, sample_of_points
from dimflow.store import read_record, save_neighborhoods


def main(job: Job) -> None:
    distinct = sample_of_points(job.settings, job.threads, bool(job["timescale"]))
    sample = distinct.without(**left_out_of(read_record(job["timescale"]))) if job["timescale"] else distinct
    sample = replace(
        sample.thinned(job["stride"], job["length"]), facts=sample.facts | {"stride": job["stride"]}
    )
    if job["n"] not in (None, len(sample.rows)):
        sample = replace(sample.drawn(job["n"], sample.random("samples")), queries=job["queries"])
    sample = screened(sample, job["k_max"], job["screening"])
    near = sample.neighbors(job["k_max"])
    near = near._replace(distances=near.distances[:, : job["k_max"]], indices=near.indices[:, : job["k_max"]])
    save_neighborhoods(job.output.parent, near, job.threads)
    job.finish(
        {
            "n": len(near.rows),
            "queries": len(near.queries),
            "duplicates": len(near.points) - len(distinct.rows),
            **notes.counts(sample),
            "ambient_dim": near.points.shape[1],
            "array": sample.facts["array"],
            "left_out": {reason: spans_of_rows(rows) for reason, rows in sample.left_out.items()},
            "named": notes.entries(sample, sample.left_out),
            "notes": list(sample.notes),
        }
    )


run(main)
