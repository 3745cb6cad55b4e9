"""Search one item's neighbours, once for every estimator and k."""

from dimflow.job import Job, run
from dimflow.search.sample import choose_rows, search_rows, varying_rows
from dimflow.seeds import generator
from dimflow.store import load_points, read_record, save_neighborhoods, times_of


def main(job: Job) -> None:
    points, times = load_points(job["points"], job["columns"]), times_of(read_record(job["points"]))
    distinct = varying_rows(points)
    rows = choose_rows(
        distinct, times, job["stride"], job["length"], job["n"], generator(*job["seed"], "samples")
    )
    near = search_rows(
        points,
        rows,
        job["k_max"],
        times=times,
        window=job["theiler_window"],
        queries=job["queries"],
        random=generator(*job["seed"], "queries"),
        threads=job.threads,
    )
    save_neighborhoods(job.output.parent, near)
    facts = {"n": len(rows), "ambient_dim": points.shape[1], "duplicates": len(points) - len(distinct)}
    job.finish(
        facts
        | {"queries": len(near.queries)}
        | {key: job[key] for key in ("points", "columns", "stride", "theiler_window")}
    )


run(main)
