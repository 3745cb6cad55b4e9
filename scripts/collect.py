"""Join every estimate into estimates.tsv, and write the provenance."""

from pathlib import Path

from dimflow.collect.gather import gather
from dimflow.job import Job, run
from dimflow.study.jobs import Jobs


def main(job: Job) -> None:
    gather(Jobs(job["config"], Path(__file__).parent), job["config"])
    job.output.touch()


run(main)
