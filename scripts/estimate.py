"""One estimator at one k, for every item of a dataset."""

from contextlib import nullcontext

from dimflow.errors import located
from dimflow.estimators.run import dimensions
from dimflow.job import Job, run
from dimflow.store import ESTIMATE_COLUMNS, load_neighborhoods
from dimflow.tables import write_table


def main(job: Job) -> None:
    cell, rows = job["cell"], []
    for item, subject, session, condition in job["items"]:
        near, record = load_neighborhoods(job["neighbors"].format(item=item))
        with nullcontext() if item == "all" else located(item):
            [value] = dimensions(cell["estimator"], near, [cell["k"]], job.threads)
        rows.append(
            record
            | cell
            | {"item": item, "subject": subject, "session": session, "condition": condition, "id": value}
        )
    made = {"seconds": job.seconds, "settings_hash": job.settings_hash}
    write_table(job.output, (row | made for row in rows), [*ESTIMATE_COLUMNS, *made])


run(main)
