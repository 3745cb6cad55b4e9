"""Measure what an item needs: its bursts left out, its Theiler window and its least stride."""

from pathlib import Path

from dimflow.io.job import Job, run
from dimflow.io.settings import Timing
from dimflow.io.store import read_record
from dimflow.sampling.stored import timescale_of


def main(job: Job, points: Path, screened: Path | None, record: Path, output: Path, settings: Timing) -> None:
    facts = read_record(record)
    job.record(
        output,
        timescale_of(points, screened if screened and facts.get("bursts") else points, facts, settings),
    )


if __name__ == "__main__":
    run(main)
