"""Turn one item of any kind into points."""

from pathlib import Path

from dimflow.io.job import Job, checksums, files_given, run
from dimflow.io.settings import Preprocessing
from dimflow.io.store import save_array


def main(
    job: Job,
    files: list[Path],
    data: Path,
    points: Path,
    screened: Path,
    output: Path,
    settings: Preprocessing,
) -> None:
    (reader, reading), given = settings.reader(), files_given(files, data)
    found = reader.read(list(given.values()), reading, None)
    save_array(screened, found.screened)
    job.save_points(found, points, output, checksums=checksums(given))


if __name__ == "__main__":
    run(main)
