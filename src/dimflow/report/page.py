"""Assemble report.html. It loads nothing from elsewhere and runs no script."""

from base64 import b64encode
from pathlib import Path

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from dimflow.report.findings import cautions, findings
from dimflow.report.methods import methods
from dimflow.report.sections.section import Section
from dimflow.report.tables import provenance_tables, result_tables, section_table, summary_table
from dimflow.stats.results import Results

CSS_PIXELS_PER_INCH = 115


def render(results: Results, sections: dict[str, Section], folder: Path) -> str:
    figures = []
    for name, section in sections.items():
        with Image.open(path := folder / f"{name}.png") as image:
            width = round(image.width / image.info["dpi"][0] * CSS_PIXELS_PER_INCH)
        figures.append(
            section._asdict() | {"name": name, "png": b64encode(path.read_bytes()).decode(), "width": width}
        )
    templates = Environment(
        loader=PackageLoader("dimflow.report", "."), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template("page.html").render(
        results=results,
        findings=findings(results),
        cautions=list(cautions(results)),
        claims=(
            results.table("claims").fillna("").groupby(["section", "claim"], sort=False)
            if results.has("claims")
            else None
        ),
        figures=[figure for figure in figures if not figure["findings"]],
        sections=[
            figure
            | {
                "table": section_table(results, figure["name"]),
                "brief": summary_table(results, figure["name"], figure["findings"]),
            }
            for figure in figures
            if figure["findings"]
        ],
        tables=list(result_tables(results)),
        methods=methods(results, [figure["method"] for figure in figures]),
        provenance=list(provenance_tables(results)),
        config=yaml.safe_dump(results.config, allow_unicode=True, sort_keys=False, default_flow_style=None),
    )
