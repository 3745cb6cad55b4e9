"""Turn one recording into points."""

from pathlib import Path

from dimflow.job import Job, log, run
from dimflow.preprocess.recording_files import read_recording
from dimflow.preprocess.recordings import Protocol, left_out, to_points


def main(job: Job) -> None:
    sidecar = next((file for file in job.files if file.name.endswith("channels.tsv")), None)
    signal = read_recording(job.files[0], sidecar, job["duration"], job["annotation"] or None)
    points, facts = to_points(
        signal,
        Protocol(*(job[key] for key in Protocol._fields)),
        Path(job["scores"]) if job["scores"] else None,
    )
    for note in left_out(facts):
        log.info("%s", note)
    job.finish_points(points, facts | {"checksums": job.checksums()})


run(main)
