"""Search one item's neighbours, once for every estimator and k."""

from pathlib import Path

from dimflow.io.job import Job, run
from dimflow.io.searches import save_neighborhoods
from dimflow.io.settings import Searching
from dimflow.io.store import read_record
from dimflow.kernels.accelerator import own_device
from dimflow.sampling.screening import notes
from dimflow.sampling.stored import planned_sample, spans_left_out


def main(
    job: Job,
    points: Path,
    screened: Path | None,
    record: Path,
    timescale: Path | None,
    device: str,
    threads: int,
    output: Path,
    settings: Searching,
) -> None:
    facts, k = read_record(record), settings.k_max
    points = screened if screened and facts.get("bursts") else points
    sample = planned_sample(points, facts, timescale, settings, threads, own_device(device))
    near = sample.neighbors(k)
    save_neighborhoods(
        output.parent, near._replace(distances=near.distances[:, :k], indices=near.indices[:, :k]), threads
    )
    search = {
        "n": len(near.rows),
        "queries": len(near.queries),
        "duplicates": sample.duplicates,
        **notes.counts(sample),
    }
    search |= {"ambient_dim": near.points.shape[1]}
    job.record(
        output,
        {
            "search": search | {"points": str(points), "points_record": str(record)},
            "left_out": spans_left_out(sample),
            "named": [entry._asdict() for entry in notes.entries(sample, sample.left_out)],
            "account": {"screening": settings.screening},
            "notes": sample.notes,
        },
    )


if __name__ == "__main__":
    run(main)
