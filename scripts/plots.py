"""Draw the study's figures, each as PNG and PDF with its table beside it."""

from importlib import import_module
from pathlib import Path

from dimflow.io.job import Job, run
from dimflow.plots.shown import as_shown
from dimflow.plots.style import save, use_theme
from dimflow.stats.results import Results


def main(job: Job, provenance: Path, estimates: Path, tables: list[Path], output: Path) -> None:
    results = Results(provenance, estimates, tables)
    whole, cut = as_shown(results, True), as_shown(results, False)
    use_theme()
    output.mkdir(exist_ok=True)
    for name, (module, *arguments) in results.provenance["figures"].items():
        shown = whole if arguments else cut
        save(import_module(f"dimflow.plots.{module}").draw(shown, *arguments), output, name)


if __name__ == "__main__":
    run(main)
