"""Make sure that a model is in the data folder."""

from dimflow.download.weights import fetch_model
from dimflow.job import Job, data_folder, run


def main(job: Job) -> None:
    folder, commit = fetch_model(job["source"], job["revision"], data_folder() / "models")
    job.finish({"folder": str(folder.relative_to(data_folder())), "commit": commit})


run(main)
