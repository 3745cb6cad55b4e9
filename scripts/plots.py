"""Draw the study's figures, each as PNG and PDF with its table beside it."""

import json
from importlib import import_module

from dimflow.collect.results import Results
from dimflow.job import Job, run
from dimflow.plots.style import save


def main(job: Job) -> None:
    results, captions = Results(job["results"]), {}
    for name, (module, *arguments) in job["figures"]:
        drawing = import_module(f"dimflow.plots.{module}").draw(results, *arguments)
        save(drawing, job.output.parent, name)
        captions[name] = {
            "title": drawing.title,
            "caption": drawing.caption,
            "inches": drawing.figure.get_figwidth(),
            "findings": drawing.findings,
            "method": drawing.method,
        }
    job.output.write_text(json.dumps(captions, indent=1))


run(main)
