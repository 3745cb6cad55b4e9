"""The command and the workflow, start-up included."""

import logging
import os
import runpy
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, redirect_stderr
from pathlib import Path

import inputs
import numpy as np
import yaml
from timing import ROOT, THREADS, Rows, seconds, timed

COMMAND = Path(sys.executable).with_name("dimflow")
DATA = inputs.PREPARED.parent.resolve()


def timed_study(folder: Path, config: dict, *arguments: str) -> float:
    config = config | {"study": "study", "data_dir": str(DATA)}
    (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    started = time.perf_counter()
    subprocess.run(
        [COMMAND, "run", "--cores", str(THREADS), *arguments], cwd=folder, check=True, capture_output=True
    )
    return time.perf_counter() - started


def _row(work: str, time: float, limit: float | None = None) -> dict[str, str]:
    return {
        "Work": work,
        "Time": seconds(time),
        "Target": f"{limit:g} s, {'met' if time <= limit else '**missed**'}" if limit else "",
    }


def _shipped(name: str) -> dict:
    return yaml.safe_load((ROOT / "config" / name).read_text())


def commands() -> Rows:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.savetxt(folder / "small.csv", inputs.noise(1000, 50), delimiter=",")
        np.save(folder / "eeg.npy", inputs.eeg())

        def command(*arguments: str) -> float:
            return timed(
                lambda: subprocess.run([COMMAND, *arguments], cwd=folder, check=True, capture_output=True)
            )[0]

        rows = [
            _row("`dimflow --help`", command("--help"), 0.3),
            _row("`dimflow estimate`, 1,000 x 50 CSV", command("estimate", "small.csv"), 2),
            _row("`dimflow estimate`, EEG 75,000 x 61", command("estimate", "eeg.npy")),
            _row("The demo", timed_study(folder, _shipped("config.yaml")), 300),
            _row("The demo again, with nothing to do", timed_study(folder, _shipped("config.yaml")), 4),
        ]
    for config, work, arguments, limit in (
        ("neural.yaml", "`config/neural.yaml`", [], 600),
        ("paper.yaml", "Planning `config/paper.yaml`", ["--dry-run"], 15),
    ):
        with tempfile.TemporaryDirectory() as name:
            rows.append(_row(work, timed_study(Path(name), _shipped(config), *arguments), limit))
    return rows


def _run_in_process(job: tuple[str, str, str]) -> None:
    script, settings, output = job
    Path(output).parent.mkdir(parents=True, exist_ok=True)
    sys.argv = [script, settings, output, os.devnull, "1"]
    with open(os.devnull, "w") as silence, redirect_stderr(silence):  # noqa: PTH123
        runpy.run_path(str(ROOT / "scripts" / f"{script}.py"))
    logging.getLogger("dimflow").handlers.clear()


def large_cohort() -> Rows:
    """To save time, its 4,600 small jobs share two processes, and Snakemake learns of them by --touch."""
    from dimflow.study.jobs import Jobs

    simulation = {
        "subjects": 180,
        "channels": 8,
        "seconds": 4,
        "dimensions": {f"task{number}": 5 for number in range(5)},
    }
    dataset = {
        "kind": "recordings",
        "source": "simulated_eeg",
        "simulation": simulation,
        "temporal": "both",
        "stride": 2,
    }
    config = {"study": "study", "datasets": {"eeg": dataset}, "analyses": {"intervals": False}}
    with tempfile.TemporaryDirectory() as name, chdir(name), ProcessPoolExecutor(THREADS) as pool:
        jobs = Jobs(config, ROOT / "scripts")
        every = [("simulate", {"dataset": "eeg", "item": item}) for item in jobs.views["eeg"].items] + list(
            jobs.stored_jobs()
        )
        for stage in "simulate", "preprocess", "timescale", "plan", "neighbors", "index", "estimate":
            tasks = [
                (*jobs.task(rule, **where)[:2], jobs.path(rule, **where))
                for rule, where in every
                if rule == stage
            ]
            list(pool.map(_run_in_process, tasks))
        timed_study(Path(name), config, "--touch", "--forceall", "--until", "estimate")
        return [
            _row("Collecting, statistics, figures and the report", timed_study(Path(name), config)),
            _row("The same again, with nothing to do", timed_study(Path(name), config), 10),
        ]
