"""The command and the workflow, start-up included."""

import re
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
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


def _row(work: str, time: float) -> dict[str, str]:
    return {"Work": work, "Time": seconds(time)}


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
            _row("`dimflow --help`", command("--help")),
            _row("`dimflow estimate`, 1,000 x 50 CSV", command("estimate", "small.csv")),
            _row("`dimflow estimate`, EEG 75,000 x 61", command("estimate", "eeg.npy")),
            _row("The demo", timed_study(folder, _shipped("config.yaml"))),
            _row("The demo again, with nothing to do", timed_study(folder, _shipped("config.yaml"))),
        ]
    for config, work, arguments in (
        ("config.yaml", "The demo without the warm start", ["--config", "warm_start=false"]),
        ("neural.yaml", "`config/neural.yaml`", []),
        ("paper.yaml", "Planning `config/paper.yaml`", ["--dry-run"]),
    ):
        with tempfile.TemporaryDirectory() as name:
            rows.append(_row(work, timed_study(Path(name), _shipped(config), *arguments)))
    return rows


def _cohort(subjects: int) -> dict[str, float]:
    simulation = {
        "subjects": subjects,
        "channels": 8,
        "seconds": 4,
        "dimensions": {f"task{at}": 5 for at in range(5)},
    }
    dataset = {
        "kind": "recordings",
        "source": "simulated_eeg",
        "simulation": simulation,
        "temporal": "both",
        "stride": 2,
    }
    config = {"study": "study", "datasets": {"eeg": dataset}, "analyses": {"intervals": False}}
    with tempfile.TemporaryDirectory() as name, chdir(name):
        times = {"The whole study": timed_study(Path(name), config)}
        times["The same again, with nothing to do"] = timed_study(Path(name), config)
        for work, rule in (
            ("Its statistics alone", "stats"),
            ("Its figures alone", "plots"),
            ("Its report alone", "report"),
        ):
            plan = subprocess.run([COMMAND, "run", "-np", "--forcerun", rule], capture_output=True, text=True)
            [command] = re.findall(rf"Shell command: (.*/{rule}\.py .*)", plan.stdout + plan.stderr)
            times[work] = timed(lambda command=command: subprocess.run(command, shell=True, check=True))[0]
    return times


def large_cohort() -> Rows:
    usual, large = _cohort(18), _cohort(180)
    rows = []
    for work, taken in large.items():
        row = _row(work, taken)
        times = {"90 recordings": seconds(usual[work]), "900 recordings": row.pop("Time")}
        rows.append({"Work": work} | times | {"Growth": f"{taken / usual[work]:.1f}x"} | row)
    return rows
