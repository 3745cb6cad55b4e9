"""A matrix or a population, from its file and settings to its points: for the workflow and the command alike."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dimflow.arrays import FloatArray
from dimflow.preprocess.matrices import read_covariates, read_matrix
from dimflow.tables.read import Layout

Prepared = tuple[FloatArray, dict[str, Any]]


def with_covariates(facts: dict[str, Any], path: str | None, lengths: list[int]) -> dict[str, Any]:
    if path is None:
        return facts
    covariates, notes = read_covariates(Path(path), lengths)
    notes += [
        f"its column '{name}' replaces the data's own" for name in covariates if name in facts["row_facts"]
    ]
    return facts | {
        "row_facts": facts["row_facts"] | covariates,
        "notes": facts["notes"] + [f"{path}: {note}" for note in notes],
    }


def prepare_matrix(path: Path, settings: Mapping[str, Any]) -> Prepared:
    layout = Layout(*(settings[key] for key in Layout._fields))
    table = read_matrix(
        path, *(settings[key] for key in ("samples_axis", "key", "labels", "features")), layout
    )  # type: ignore[call-arg]
    facts = {
        "taken": table.orientation(settings["samples_axis"]),
        "channels": table.features,
        "row_facts": table.row_facts,
        "rate": settings["rate"],
        "notes": table.notes,
    }
    return table.points, with_covariates(facts, settings["covariates"], [len(table.points)])


def prepare_population(population: Any, settings: Mapping[str, Any]) -> Prepared:
    """From a Population, or else the path of one."""
    # A matrix need not wait for these to load.
    from dimflow.preprocess.population_files import Reading, read_population
    from dimflow.preprocess.populations import to_points

    if isinstance(population, Path):
        population = read_population(population, Reading(*(settings[key] for key in Reading._fields)))
    points, facts = to_points(population, settings["smooth"], settings["zscore"])
    trials = f" in {len(population.pieces)} trials" if population.trials else ""
    facts["taken"] = f"taking time bins as samples: {len(points)}{trials} x {points.shape[1]} units"
    return points, with_covariates(facts, settings["covariates"], list(map(len, population.pieces)))
