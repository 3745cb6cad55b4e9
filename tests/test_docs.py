import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from running import ROOT, config_keys

import dimflow
from dimflow.analyses import catalog as analyses
from dimflow.download.catalog import SOURCES
from dimflow.estimators.catalog import ESTIMATORS
from dimflow.io.searches import ESTIMATE_COLUMNS
from dimflow.kinds.catalog import KINDS
from dimflow.study import config

PAGES = [
    ROOT / "README.md",
    ROOT / "config/README.md",
    ROOT / "results/README.md",
    *sorted(ROOT.glob("docs/*.md")),
]
BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def quoted(page):
    return set(re.findall(r"`([\w.]+)`", (ROOT / page).read_text()))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples_run_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = {}
    for language, file, code in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(code, names)
        elif language == "sh":
            subprocess.run(["bash", "-ec", code], check=True)
        elif language == "yaml":
            config.parse_config(yaml.safe_load(code))
            if file:
                Path(file).write_text(code)
    assert any(tmp_path.glob("results/*/report.html")) == page.name.startswith("tutorial")
    for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / link).exists(), link


def test_every_key_name_and_column_is_documented():
    keys = config_keys()
    built_in = {name for kind in KINDS.values() for name in kind.built_in}
    assert {*keys, *SOURCES, *built_in, *analyses.ANALYSES, *analyses.EXPERIMENTS} <= quoted(
        "config/README.md"
    )
    assert set(ESTIMATORS) <= quoted("docs/estimators.md")
    assert set(ESTIMATE_COLUMNS) <= quoted("results/README.md")
    assert all(
        callable(getattr(dimflow, name)) and name in quoted("docs/python.md") for name in dimflow.__all__
    )


def test_the_conda_environment_holds_every_dependency():
    def names(requirements):
        return {re.match(r"[\w-]+", requirement)[0] for requirement in requirements}

    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert names(needed) <= names(
        yaml.safe_load((ROOT / "envs/environment.yaml").read_text())["dependencies"][-1]["pip"]
    )
