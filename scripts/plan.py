"""Settle one stride, one n and the channels for all items of a dataset."""

from pathlib import Path

from dimflow.io.job import Job, log, run
from dimflow.io.settings import Planning
from dimflow.io.store import read_record
from dimflow.sampling.cohort import Member, plan_cohort


def main(job: Job, items: Path, timescales: Path, output: Path, settings: Planning) -> None:
    members = {
        one["item"]: Member(one["name"], one["subject"], read_record(timescales / f"{one['item']}.json"))
        for one in read_record(items)["items"]
    }
    plan = plan_cohort(members, settings)
    log.info("stride %d, n = %d", plan["stride"], plan["n"])
    job.record(output, plan)


if __name__ == "__main__":
    run(main)
