"""Turn images into points by their pixels."""

from dimflow.job import Job, run
from dimflow.preprocess.images import pixels
from dimflow.store import load_array


def main(job: Job) -> None:
    job.finish_points(pixels(load_array(job["images"], "images"), job["raw_size"]), {})


run(main)
