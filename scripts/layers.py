"""The dimension at each layer of a model."""

from pathlib import Path
from typing import Any

from dimflow.analyses.layers import layer_dimensions
from dimflow.analyses.run import as_records
from dimflow.embed.settings import Embedding
from dimflow.embed.stored import images_for, model_for
from dimflow.io.job import Job, checksums, run
from dimflow.kernels.accelerator import own_device
from dimflow.kernels.devices import job_device


def main(
    job: Job,
    images: Path,
    record: Path,
    model: Path | None,
    data: Path,
    cache: Path,
    device: str,
    output: Path,
    settings: Embedding,
) -> None:
    (pictures, facts), (folder, _, files) = (
        images_for(settings, images, record),
        model_for(settings, model, data),
    )
    options: dict[str, Any] = (settings.options or {}) | {
        "labels": facts["row_facts"].get("label"),
        "image_size": settings.image_size,
    }
    cache.mkdir(parents=True, exist_ok=True)
    with job_device(own_device(device)) as chosen:
        table = layer_dimensions(pictures, folder, device=chosen.type, scratch=cache, **options)
    account = {**table.attrs, "pooling": options.get("pooling", "flatten")}
    job.record(
        output,
        {
            "tables": as_records("layers", table, settings.labels or {}),
            "account": account,
            "checksums": checksums(files),
        },
    )


if __name__ == "__main__":
    run(main)
