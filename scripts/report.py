"""Write report.html, its findings in brief, and the text of each figure."""

import json
from pathlib import Path

from dimflow.io.job import Job, run
from dimflow.report.findings import in_brief
from dimflow.report.page import render
from dimflow.report.sections import sections_of
from dimflow.stats.results import Results


def main(
    job: Job,
    provenance: Path,
    estimates: Path,
    tables: list[Path],
    figures: Path,
    captions: Path,
    findings: Path,
    output: Path,
) -> None:
    sections = sections_of(results := Results(provenance, estimates, tables))
    captions.write_text(json.dumps({name: section._asdict() for name, section in sections.items()}, indent=1))
    findings.write_text(in_brief(results), encoding="utf-8")
    output.write_text(render(results, sections, figures), encoding="utf-8")


if __name__ == "__main__":
    run(main)
