"""Search one item's neighbours, once for every estimator and k."""

from dataclasses import replace

from dimflow.job import Job, run
from dimflow.search.stored import sample_of_points
from dimflow.store import save_neighborhoods


def main(job: Job) -> None:
    distinct = sample_of_points(job.settings, job.threads)
    sample = distinct.thinned(job["stride"], job["length"])
    if job["n"] not in (None, len(sample.rows)):
        sample = replace(sample.drawn(job["n"], sample.random("samples")), queries=job["queries"])
    near = sample.neighbors(job["k_max"])
    save_neighborhoods(job.output.parent, near, job.threads)
    counts = {
        "n": len(near.rows),
        "queries": len(near.queries),
        "duplicates": len(near.points) - len(distinct.rows),
    }
    job.finish(counts | {"ambient_dim": near.points.shape[1]})


run(main)
