"""The words for each figure. A function here has the name of the module in dimflow.plots that draws it."""

from dimflow.report.sections import controls, geometry, overview, populations, theory
from dimflow.report.sections.section import Section
from dimflow.stats.results import Results


def sections_of(results: Results) -> dict[str, Section]:
    writers = vars(overview) | vars(controls) | vars(geometry) | vars(populations) | vars(theory)
    return {
        name: writers[module](results, *arguments)
        for name, (module, *arguments) in results.provenance["figures"].items()
    }
