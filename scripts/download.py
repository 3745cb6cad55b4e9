"""Make sure that an item's published files are in the data folder."""

from dimflow.download.files import fetch
from dimflow.job import Job, data_folder, run


def main(job: Job) -> None:
    for file in job["remote"]:
        fetch(file["addresses"], file["checksum"], file["size"], data_folder() / file["path"])
    job.output.write_text("{}")


run(main)
