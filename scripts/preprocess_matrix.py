"""Check a matrix and store it as points."""

from dimflow.job import Job, log, run
from dimflow.preprocess.matrices import read_matrix


def main(job: Job) -> None:
    points = read_matrix(job.files[0], job["samples_axis"])
    log.info("taking %s as samples: %d samples x %d features", job["samples_axis"], *points.shape)
    job.finish_points(points, {"checksums": job.checksums()})


run(main)
