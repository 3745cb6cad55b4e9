"""Make sure that an item's published files are in the data folder."""

from pathlib import Path
from typing import NamedTuple

from dimflow.download.catalog import RemoteFile, addresses
from dimflow.download.files import fetch
from dimflow.io.job import Job, run
from dimflow.io.store import read_record


class Settings(NamedTuple):
    source: str
    mirrors: list[str] | None


def main(job: Job, files: Path, data: Path, output: Path, settings: Settings) -> None:
    for file in map(RemoteFile._make, read_record(files)["downloaded"]):
        target = data / settings.source / file.path
        fetch(addresses(settings.source, file, settings.mirrors), file.checksum, file.size, target)
    job.record(output, {})


if __name__ == "__main__":
    run(main)
