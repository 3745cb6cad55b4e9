"""One analysis, for every item of a dataset."""

from pathlib import Path

from dimflow.analyses.run import analyze_items
from dimflow.io.job import Job, run
from dimflow.io.settings import Analyzing
from dimflow.io.store import read_record
from dimflow.kernels.accelerator import own_device


def main(
    job: Job, index: Path, cache: Path, device: str, threads: int, output: Path, settings: Analyzing
) -> None:
    searches = read_record(index)["searches"]
    tables, notes = analyze_items(searches, settings, job.fingerprint, cache, threads, own_device(device))
    job.record(output, {"tables": tables, "notes": notes})


if __name__ == "__main__":
    run(main)
