"""Store an item's chosen images: their pixels, or for a folder their paths."""

from pathlib import Path

from dimflow.io.job import Job, checksums, files_given, run
from dimflow.io.settings import Preprocessing
from dimflow.io.store import save_array
from dimflow.kinds.images.files import ImageFiles


def main(
    job: Job, files: list[Path], data: Path, images: Path, output: Path, settings: Preprocessing
) -> None:
    (reader, reading), given = settings.reader(), files_given(files, data)
    chosen, facts = reader.images(list(given.values()), reading)
    save_array(images, None if isinstance(chosen, ImageFiles) else chosen)
    in_files = {key: getattr(chosen, key, None) for key in ("paths", "pages", "span")}
    job.record(
        output,
        {"row_facts": {}, "row_names": []}
        | facts
        | in_files
        | {"rows": len(chosen), "checksums": checksums(given)},
    )


if __name__ == "__main__":
    run(main)
