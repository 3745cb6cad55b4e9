"""Assemble report.html. It loads nothing from elsewhere and runs no script."""

import json
from base64 import b64encode

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from dimflow.collect.results import Results
from dimflow.report.findings import cautions, findings
from dimflow.report.methods import methods
from dimflow.report.tables import provenance_tables, result_tables, section_table

CSS_PIXELS_PER_INCH = 115


def render(results: Results) -> str:
    folder = results.folder / "figures"
    figures = [
        about
        | {"name": name, "png": b64encode((folder / f"{name}.png").read_bytes()).decode()}
        | {"width": round(about["inches"] * CSS_PIXELS_PER_INCH)}
        for name, about in json.loads((folder / "captions.json").read_bytes()).items()
    ]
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
            figure | {"table": section_table(results, figure["name"])}
            for figure in figures
            if figure["findings"]
        ],
        tables=list(result_tables(results)),
        methods=methods(results, [figure["method"] for figure in figures]),
        provenance=list(provenance_tables(results)),
        config=yaml.safe_dump(results.config, allow_unicode=True, sort_keys=False, default_flow_style=None),
    )
