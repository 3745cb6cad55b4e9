"""Turn images into points through a model."""

import os
from pathlib import Path

import torch

from dimflow.devices import describe, torch_device
from dimflow.embed.batches import embed_images
from dimflow.embed.models import ImageModel
from dimflow.job import Job, data_folder, log, run
from dimflow.preprocess.images import shrink_to_grey
from dimflow.store import load_array, read_record


def main(job: Job) -> None:
    torch.set_num_threads(job.threads)
    receipt = read_record(job["receipt"]) if job["receipt"] else {}
    folder = data_folder() / receipt["folder"] if receipt else Path(job["source"])
    device = torch_device(os.environ["DIMFLOW_DEVICE"])
    model = ImageModel(
        folder, job["image_size"], device, half=job["precision"] == "auto" and device.type == "cuda"
    )
    images = load_array(job["images"], "images")
    if job["shrink_to"]:
        images = shrink_to_grey(images, job["shrink_to"])
    log.info("embedding %d images on %s", len(images), describe(device))
    facts = {"commit": receipt.get("commit"), "device": describe(device), "float16": model.half}
    facts["architecture"] = model.network.config.model_type
    job.finish_points(embed_images(model, images), facts)


run(main)
