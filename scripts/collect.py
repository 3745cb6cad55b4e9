"""Join every estimate into estimates.tsv, and write the provenance."""

import json
from pathlib import Path

from dimflow.collect.gather import gather
from dimflow.job import Job, run
from dimflow.study.jobs import Jobs


def main(job: Job) -> None:
    config = json.loads(job["config"])
    gather(Jobs(config, Path(__file__).parent), config, job["tables"])


run(main)
