"""Turn one recording into points."""

from dimflow.job import Job, run
from dimflow.preprocess.recording_items import prepare_recording
from dimflow.store import save_arrays


def main(job: Job) -> None:
    points, screened, facts = prepare_recording(job.files, job.settings, job.threads)
    job.output.with_name("screened.npy").unlink(missing_ok=True)
    if screened is not None:
        save_arrays(job.output.parent, screened=screened)
    job.finish_points(points, facts | {"checksums": job.checksums()})


run(main)
