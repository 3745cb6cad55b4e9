"""Turn one class of sound into points."""

from dimflow.job import Job, run
from dimflow.preprocess.audio import to_points
from dimflow.seeds import generator


def main(job: Job) -> None:
    points, facts = to_points(
        job.files, job["rate"], job["window"], job["step"], job["samples"], generator(*job["seed"])
    )
    job.finish_points(points, facts | {"checksums": job.checksums()})


run(main)
