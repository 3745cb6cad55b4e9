"""One analysis, for every item of a dataset."""

from dimflow.analyses.cohort import analyze_items
from dimflow.job import Job, run


def main(job: Job) -> None:
    tables, notes = analyze_items(
        job.settings, job.settings_hash, job.output.with_suffix(".items"), job.threads
    )
    job.finish({"tables": tables, "notes": notes})


run(main)
