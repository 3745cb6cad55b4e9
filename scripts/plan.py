"""Settle one stride, one n and the channels for all time series of a dataset."""

from dimflow.job import Job, log, run
from dimflow.search.cohort import plan_cohort
from dimflow.store import read_record


def main(job: Job) -> None:
    series = {item: read_record(job["timescale"].format(item=item)) for item in job["subjects"]}
    plan = plan_cohort(series, job["subjects"], job["auto"], job["stride"], job["samples"])
    log.info("stride %d, n = %d", plan["stride"], plan["n"])
    job.finish(plan)


run(main)
