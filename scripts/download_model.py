"""Make sure that a model is in the data folder."""

from pathlib import Path
from typing import NamedTuple

from dimflow.download.weights import fetch_model
from dimflow.io.job import Job, run


class Settings(NamedTuple):
    source: str
    revision: str | None


def main(job: Job, data: Path, output: Path, settings: Settings) -> None:
    job.record(output, {"commit": fetch_model(*settings, data / "models")[1]})


if __name__ == "__main__":
    run(main)
