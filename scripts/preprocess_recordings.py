"""Turn one recording into points."""

from pathlib import Path

from dimflow.job import Job, log, run
from dimflow.preprocess.recording_files import read_recording
from dimflow.preprocess.recordings import Protocol, to_points


def main(job: Job) -> None:
    sidecar = next((file for file in job.files if file.name.endswith("channels.tsv")), None)
    signal = read_recording(job.files[0], sidecar, job["duration"], job["annotation"] or None)
    points, facts = to_points(
        signal, Protocol(*(job[key] for key in Protocol._fields)), job["scores"] and Path(job["scores"])
    )
    if dropped := facts["dropped_channels"]:
        log.info("dropped %s", ", ".join(f"{name} ({reason})" for name, reason in dropped.items()))
    for reason, seconds in facts["excluded_seconds"].items():
        if seconds:
            log.info("left out %.3g s (%s)", seconds, reason)
    job.finish_points(points, facts | {"checksums": job.checksums()})


run(main)
