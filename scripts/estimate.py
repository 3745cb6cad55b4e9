"""One estimator at one k, for every item of a dataset."""

from dimflow.errors import located
from dimflow.estimators.run import dimensions
from dimflow.job import Job, run
from dimflow.store import ESTIMATE_COLUMNS, load_neighborhoods, read_record
from dimflow.tables.write import write_table


def main(job: Job) -> None:
    cell, rows = job["cell"], []
    for search in read_record(job["index"])["searches"]:
        with located("" if search["item"] == "all" else search["item"]):
            near = load_neighborhoods(search, job["with_points"])
            [value] = dimensions(job["module"], cell["estimator"], near, [cell["k"]], job.threads)
        rows.append(search | cell | {"id": value, "queries": search["queries" if job["queried"] else "n"]})
    made = {"seconds": job.seconds, "settings_hash": job.settings_hash}
    write_table(job.output, (row | made for row in rows), [*ESTIMATE_COLUMNS, *made])


run(main)
