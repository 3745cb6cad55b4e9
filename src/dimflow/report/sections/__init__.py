"""The words for each figure. A function here has the name of the module in dimflow.plots that draws it."""

from dimflow.report.sections import controls, events, geometry, models, overview, populations, theory
from dimflow.report.sections.section import Section
from dimflow.stats.results import MOST_DRAWN, Results

# The table behind each figure that does not share its name.
TABLES = {"id_vs_k": "conditions", "embedding": "compression"}


def sections_of(results: Results) -> dict[str, Section]:
    writers = (
        vars(overview)
        | vars(controls)
        | vars(events)
        | vars(geometry)
        | vars(models)
        | vars(populations)
        | vars(theory)
    )
    sections = {}
    for name, (module, *arguments) in results.provenance["figures"].items():
        section, table = writers[module](results, *arguments), TABLES.get(name, name)
        if (
            not arguments
            and results.has(table)
            and results.table(table).nunique().get("dataset", 0) > MOST_DRAWN
        ):
            section = section._replace(
                caption=f"{section.caption} Only the first {MOST_DRAWN} datasets are drawn."
            )
        sections[name] = section
    return sections
