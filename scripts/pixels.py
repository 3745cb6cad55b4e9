"""Turn stored images into points by their pixels."""

from pathlib import Path
from typing import NamedTuple

from dimflow.io.job import Job, run
from dimflow.kinds.images.read import raw_points
from dimflow.kinds.stimuli import stored_stimuli


class Settings(NamedTuple):
    raw_size: list[int] | str


def main(job: Job, images: Path, record: Path, points: Path, output: Path, settings: Settings) -> None:
    job.save_points(raw_points(*stored_stimuli(images, record), settings.raw_size), points, output)


if __name__ == "__main__":
    run(main)
