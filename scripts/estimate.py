"""One estimator at one k, for every item of a dataset."""

from pathlib import Path

from dimflow.core.errors import located
from dimflow.estimators.run import dimensions
from dimflow.io.job import Job, run
from dimflow.io.searches import ESTIMATE_COLUMNS, load_neighborhoods
from dimflow.io.settings import Estimating
from dimflow.io.store import read_record
from dimflow.io.tables.write import write_table
from dimflow.kernels.accelerator import own_device


def main(job: Job, index: Path, device: str, threads: int, output: Path, settings: Estimating) -> None:
    rows = []
    for search in read_record(index)["searches"]:
        with located("" if search["item"] == "all" else search["item"]):
            near = load_neighborhoods(search, own_device(device), settings.with_points)
            [value] = dimensions(settings.module, settings.estimator, near, [settings.k], threads)
        rows.append(
            search
            | settings._asdict()
            | {"id": value, "queries": search["queries" if settings.queried else "n"]}
        )
    made = job.made
    write_table(output, (row | made for row in rows), [*ESTIMATE_COLUMNS, *made])


if __name__ == "__main__":
    run(main)
