"""Turn images into points through a model."""

from dimflow.devices import job_device, name_of
from dimflow.embed.batches import embed_images
from dimflow.embed.models import ImageModel
from dimflow.job import Job, log, run
from dimflow.preprocess.images import shrink_to_grey, stored_images


def main(job: Job) -> None:
    (folder, commit), (device, hardware) = job.model(), job_device()
    model = ImageModel(
        folder, job["image_size"], device, half=job["precision"] == "auto" and device.type == "cuda"
    )
    images = stored_images(job["images"])
    log.info("embedding %d images on %s", len(images), name_of(device))
    with job.gpu_alone(device.type), job.resumable(job["images"], commit, model.half) as shards:
        points = embed_images(
            model, shrink_to_grey(images, job["shrink_to"]) if job["shrink_to"] else images, shards
        )
        facts = {"commit": commit, "float16": model.half, "architecture": model.network.config.model_type}
        facts |= {"embedding": model.architecture.described, "device": name_of(model.device)}
        facts["checksums"] = job.model_checksums()
        job.finish_points(points, facts | hardware | {"row_facts_in": job["images"]})


run(main)
