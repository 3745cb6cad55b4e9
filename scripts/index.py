"""List a dataset's finished searches in one file, with each item's labels."""

from pathlib import Path

from dimflow.core.errors import SpoiltError, listed
from dimflow.io.job import Job, run
from dimflow.io.store import read_record


def main(job: Job, items: Path, searches: Path, plan: Path | None, output: Path) -> None:
    entries, planned = [], plan and read_record(plan)
    for labels in read_record(items)["items"]:
        record = read_record(path := searches / labels["item"] / "record.json")
        entries.append(record["settings"] | record.get("search", {}) | labels | {"record": str(path)})
    stale = [
        entry["record"]
        for entry in entries
        if "points_record" not in entry
        or (planned and entry["series"] and any(entry[key] != planned[key] for key in ("stride", "length")))
    ]
    if stale:
        raise SpoiltError(
            f"{listed(stale, 3)} followed another plan. Run the whole study again to rebuild them.", stale
        )
    job.record(output, {"searches": entries})


if __name__ == "__main__":
    run(main)
