"""Compare a dataset's representations with one another, and with those of other datasets."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from dimflow.analyses.pairing import comparisons
from dimflow.analyses.run import as_records
from dimflow.core.errors import InputError
from dimflow.io.job import Job, run
from dimflow.io.store import read_record
from dimflow.sampling.stored import sample_of_search


class Settings(NamedTuple):
    dataset: str
    # One for each index. The first `own` are the dataset's.
    names: list[str]
    own: int
    by: str | None = None
    labels: str | None = None
    k: int = 30


def main(job: Job, indices: list[Path], threads: int, output: Path, settings: Settings) -> None:
    searches = (read_record(index)["searches"][0] for index in indices)
    samples = {
        name: sample_of_search(search, threads, "cpu")
        for name, search in zip(settings.names, searches, strict=True)
    }
    table = pd.DataFrame(
        comparisons(samples, settings.own, settings.by, settings.labels, settings.k, threads)
    )
    if table.empty:
        raise InputError(
            "there is nothing to compare it with. Give it 'models', or set 'against' or 'labels'."
        )
    job.record(output, {"tables": as_records("compare", table, {"dataset": settings.dataset})})


if __name__ == "__main__":
    run(main)
