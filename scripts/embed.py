"""Turn stimuli into points through a model."""

import shutil
from hashlib import sha256
from pathlib import Path

from dimflow.core.errors import counted
from dimflow.core.points import Points
from dimflow.embed.batches import by_token, embed_all, sizes_of
from dimflow.embed.load import load_model
from dimflow.embed.settings import Embedding
from dimflow.embed.stored import model_for, stimuli_for
from dimflow.io.job import Job, checksums, log, run
from dimflow.kernels.accelerator import granted_gpus, own_device
from dimflow.kernels.devices import job_device, name_of


def main(
    job: Job,
    images: Path,
    record: Path,
    model: Path | None,
    data: Path,
    cache: Path,
    device: str,
    points: Path,
    output: Path,
    settings: Embedding,
) -> None:
    (stimuli, facts), (folder, commit, files) = (
        stimuli_for(settings, images, record),
        model_for(settings, model, data),
    )
    with job_device(own_device(device)) as chosen:
        network = load_model(folder, settings, chosen)
        log.info("embedding %s on %s", counted(len(stimuli), network.unit), name_of(chosen))
        # Finished shards outlast a failure, but no change in what they were made from.
        made_from = job.fingerprint, settings, folder, images, record.stat().st_mtime_ns, network.half
        (shards := cache / sha256(repr(made_from).encode()).hexdigest()[:16]).mkdir(
            parents=True, exist_ok=True
        )
        values = embed_all(network, stimuli, shards)
    about = {"source": settings.source, "image_size": settings.image_size, "commit": commit}
    about |= {
        "architecture": network.model_type,
        "device": name_of(network.device),
        "granted_gpus": granted_gpus(),
    }
    about |= {"float16": network.half, "embedding": network.described, "stimuli": settings.stimuli}
    facts = by_token(facts, sizes_of(network, stimuli, network.pooling)) | {"notes": network.notes}
    job.save_points(Points(values, facts), points, output, model=about, checksums=checksums(files))
    shutil.rmtree(cache)


if __name__ == "__main__":
    run(main)
