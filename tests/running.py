"""Run the real workflow in a folder, and see which jobs it ran."""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import yaml

from dimflow.core.fields import Section

ROOT = Path(__file__).parent.parent


class Study:
    def __init__(self, folder, checkout=ROOT):
        self.folder, self.checkout = folder, checkout
        self.config = {
            "study": "s",
            "estimators": ["mle"],
            "k_values": [10],
            "analyses": {"dimension": False, "intervals": False},
            "datasets": {},
        }
        self.results = folder / "results" / "s"
        self.environment = {}

    def command(self, *arguments):
        (self.folder / "study.yaml").write_text(yaml.safe_dump(self.config, sort_keys=False))
        workflow = [
            "--snakefile",
            self.checkout / "Snakefile",
            "--profile",
            self.checkout / "profiles" / "default",
        ]
        return [
            sys.executable,
            "-m",
            "snakemake",
            *workflow,
            "--configfile",
            "study.yaml",
            "--cores",
            "2",
            *arguments,
        ]

    def run(self, *arguments, fails=False, **options):
        """The jobs that ran, as 'rule/wildcard/...'; what was printed is in `self.output`."""
        before = self._logs()
        environment = os.environ | {"PYTHONPATH": str(self.checkout / "src"), "PYTHONDONTWRITEBYTECODE": ""}
        done = subprocess.run(
            self.command(*arguments),
            cwd=self.folder,
            env=environment | self.environment,
            text=True,
            capture_output=True,
            **options,
        )
        self.output = done.stdout + done.stderr
        assert bool(done.returncode) == fails, self.output[-5000:]
        return {job for job, time in self._logs().items() if before.get(job) != time}

    def estimate(self, *arguments, **options):
        """Stop at estimates.tsv, for tests that need no figures."""
        return self.run(*arguments, "--", "results/s/estimates.tsv", **options)

    def cells(self, *arguments, fails=False):
        """Each dataset's first cell, for those that get so far."""
        cell = f"raw/{self.config['estimators'][0]}/k{self.config['k_values'][0]}"
        names = list(self.config["datasets"])
        self.run(
            "--keep-going",
            *arguments,
            "--",
            *(f"results/s/estimates/{name}/{cell}.tsv" for name in names),
            fails=fails,
        )
        made = [name for name in names if (self.results / f"estimates/{name}/{cell}.tsv").exists()]
        return {name: self.table(f"estimates/{name}/{cell}") for name in made}

    def record(self, dataset, item="*"):
        return json.loads(next(self.results.glob(f"points/{dataset}/raw/{item}/record.json")).read_text())

    def table(self, name="estimates"):
        return pd.read_csv(self.results / f"{name}.tsv", sep="\t", dtype={"subject": str})

    def _logs(self):
        logs = self.results / "logs"
        return {str(log.relative_to(logs))[:-4]: log.stat().st_mtime_ns for log in logs.rglob("*.log")}


def by_rule(jobs):
    return dict(Counter(job.split("/")[0] for job in jobs))


def config_keys(parent=Section):
    """Those of every section that has been imported."""
    return {key for child in parent.__subclasses__() for key in (*child.model_fields, *config_keys(child))}
