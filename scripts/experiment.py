"""One simulation that needs no dataset."""

from dimflow.analyses.cohort import as_records, find_function
from dimflow.job import Job, run


def main(job: Job) -> None:
    job.finish({"tables": as_records(job["name"], find_function(job["function"])(**job["options"]), {})})


run(main)
