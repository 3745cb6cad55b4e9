"""Check a matrix and store it as points."""

from dimflow.job import Job, run
from dimflow.preprocess.table_items import prepare_matrix


def main(job: Job) -> None:
    points, facts = prepare_matrix(job.files[0], job.settings)
    job.finish_points(points, facts | {"checksums": job.checksums()})


run(main)
