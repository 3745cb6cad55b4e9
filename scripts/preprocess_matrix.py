"""Check a matrix and store it as points."""

from pathlib import Path

from dimflow.job import Job, log, run
from dimflow.preprocess.matrices import read_covariates, read_matrix


def main(job: Job) -> None:
    table = read_matrix(
        job.files[0], *(job[key] for key in ("samples_axis", "key", "labels", "features", "decimal"))
    )
    notes = [table.set_aside] if table.set_aside else []
    log.info("%s", "; ".join([table.orientation(job["samples_axis"]), *notes]))
    covariates = read_covariates(Path(job["covariates"]), [len(table.points)]) if job["covariates"] else {}
    facts = {
        "channels": table.features,
        "row_facts": table.row_facts | covariates,
        "rate": job["rate"],
        "notes": notes,
    }
    job.finish_points(table.points, facts | {"checksums": job.checksums()})


run(main)
