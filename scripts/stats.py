"""Write the study's statistical tables."""

from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from dimflow.io.job import Job, run
from dimflow.stats.results import Results, save_table


class Settings(NamedTuple):
    # The name of each, and the module that computes it.
    tables: list[tuple[str, str]]


def main(
    job: Job, provenance: Path, estimates: Path, tables: list[Path], output: Path, settings: Settings
) -> None:
    results = Results(provenance, estimates, tables)
    for name, module in settings.tables:
        results.files[name] = output / f"{name}.tsv"
        save_table(import_module(f"dimflow.{module}").table(results), results.files[name])


if __name__ == "__main__":
    run(main)
