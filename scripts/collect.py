"""Join every estimate and analysis into tables, and write the provenance."""

from pathlib import Path

from dimflow.io.job import Job, run
from dimflow.io.searches import ESTIMATE_COLUMNS
from dimflow.io.store import read_record, write_record
from dimflow.io.tables.write import write_table
from dimflow.study import collect


def main(
    job: Job,
    study: Path,
    estimates: Path,
    items: Path,
    inputs: Path,
    left_out: Path,
    joined: list[Path],
    output: Path,
) -> None:
    described = read_record(study)
    made = collect.verified(described["jobs"])
    write_table(
        estimates,
        (row for one in made if one.stage == "estimate" for row in one.record["rows"]),
        ESTIMATE_COLUMNS,
    )
    write_table(items, collect.item_rows(made), collect.ITEM_COLUMNS)
    write_table(inputs, collect.input_rows(described["inputs"], made), collect.INPUT_COLUMNS)
    write_table(
        left_out,
        (one.wildcards | entry for one in made for entry in one.record.get("named", ())),
        collect.LEFT_OUT_COLUMNS,
    )
    for path in joined:
        write_table(path, *collect.joined_rows(path.stem, made))
    write_record(output, collect.provenance(described, made))


if __name__ == "__main__":
    run(main)
