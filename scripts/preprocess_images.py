"""Turn images into points by their pixels."""

from dimflow.job import Job, run
from dimflow.preprocess.images import pixels, stored_images


def main(job: Job) -> None:
    job.finish_points(pixels(stored_images(job["images"]), job["raw_size"]), {"row_facts_in": job["images"]})


run(main)
