"""The dimension at each layer of a model."""

from dimflow.analyses.cohort import as_records
from dimflow.analyses.layers import layer_dimensions
from dimflow.devices import job_device
from dimflow.job import Job, run
from dimflow.preprocess.images import shrink_to_grey, stored_images
from dimflow.store import read_record


def main(job: Job) -> None:
    (device, hardware), images = job_device(), stored_images(job["images"])
    with job.gpu_alone(device.type):
        table = layer_dimensions(
            shrink_to_grey(images, job["shrink_to"]) if job["shrink_to"] else images,
            job.model()[0],
            labels=read_record(job["images"])["row_facts"].get("label"),
            image_size=job["image_size"],
            device=device.type,
            scratch=job.output.parent,
            **job["options"],
        )
    tables = as_records("layers", table, job["labels"] | {"item": "all", "condition": ""})
    job.finish(hardware | table.attrs | {"tables": tables, "checksums": job.model_checksums()})


run(main)
