"""Store an item's chosen stimuli: images, or for a folder their paths; texts; clips of sound; or rows."""

from pathlib import Path

from dimflow.io.job import Job, checksums, files_given, run
from dimflow.io.settings import Preprocessing
from dimflow.io.store import save_array
from dimflow.io.tables.write import write_table
from dimflow.kinds.stimuli import stored_form


def main(
    job: Job,
    files: list[Path],
    data: Path,
    images: Path,
    listing: Path,
    output: Path,
    settings: Preprocessing,
) -> None:
    (reader, reading), given = settings.reader(), files_given(files, data)
    chosen, facts = reader.images(list(given.values()), reading)
    array, entries = stored_form(chosen)
    facts = {"row_facts": {}, "row_names": []} | facts
    columns = facts["row_facts"] | {"name": facts["row_names"] or range(len(chosen))}
    save_array(images, array)
    write_table(
        listing,
        (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)),
        list(columns),
    )
    job.record(output, facts | entries | {"rows": len(chosen), "checksums": checksums(given)})


if __name__ == "__main__":
    run(main)
