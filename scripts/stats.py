"""Write the study's statistical tables."""

from importlib import import_module

from dimflow.collect.results import Results, analysis_tables, save_table
from dimflow.job import Job, run


def main(job: Job) -> None:
    results = Results(job["results"])
    for name, table in analysis_tables(job["records"], job["joined"]).items():
        save_table(table, results.folder / "stats" / f"{name}.tsv")
    for name in job["tables"]:
        save_table(
            import_module(f"dimflow.stats.{name}").table(results), results.folder / "stats" / f"{name}.tsv"
        )


run(main)
