"""List a dataset's finished searches in one file, with each item's labels."""

from dimflow.job import Job, run
from dimflow.store import LEFT_OUT, read_record


def main(job: Job) -> None:
    searches = []
    for labels in job["items"]:
        path = job["neighbors"].format(item=labels["item"])
        record = read_record(path)
        counts = {
            key: record[key]
            for key in (
                "n",
                "queries",
                "duplicates",
                *LEFT_OUT,
                "array",
                "ambient_dim",
                "seconds",
                "settings_hash",
            )
        }
        searches.append(record["settings"] | counts | labels | {"record": path})
    job.finish({"searches": searches})


run(main)
