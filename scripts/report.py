"""Write report.html."""

from dimflow.collect.results import Results
from dimflow.job import Job, run
from dimflow.report.page import render


def main(job: Job) -> None:
    job.output.write_text(render(Results(job["results"])), encoding="utf-8")


run(main)
