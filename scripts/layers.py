"""The dimension at each layer of a model."""

from pathlib import Path

import numpy as np
import pandas as pd

from dimflow.analyses.layers import Profiling, profile
from dimflow.analyses.run import as_records
from dimflow.embed.load import load_model
from dimflow.embed.settings import Embedding
from dimflow.embed.stored import model_for, stimuli_for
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
    activations: Path,
    output: Path,
    settings: Embedding,
) -> None:
    (stimuli, facts), (folder, _, files) = (
        stimuli_for(settings, images, record),
        model_for(settings, model, data),
    )
    given, labels = dict(settings.options or {}), settings.labels or {}
    save, options = given.pop("save", False), Profiling(**given)
    cache.mkdir(parents=True, exist_ok=True)
    activations.unlink(missing_ok=True)
    with job_device(own_device(device)) as chosen:
        logits = options.logits or "logits" in (options.layers or ())
        network = load_model(folder, settings._replace(precision="float32"), chosen, logits)
        classes = facts["row_facts"].get("label")
        table = profile(network, stimuli, classes, options, chosen.type, cache, activations if save else None)
    if not save:
        np.savez(activations)
    tables = as_records("layers", table, labels) | as_records(
        "axis", pd.DataFrame(table.attrs.pop("axis", [])), labels
    )
    job.record(output, {"tables": tables, "account": table.attrs, "checksums": checksums(files)})


if __name__ == "__main__":
    run(main)
