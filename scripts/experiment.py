"""One simulation that needs no dataset."""

from pathlib import Path

from dimflow.analyses.run import tables_of
from dimflow.io.job import Job, run
from dimflow.io.settings import Analyzing


def main(job: Job, output: Path, settings: Analyzing) -> None:
    job.record(output, {"tables": tables_of(settings)})


if __name__ == "__main__":
    run(main)
