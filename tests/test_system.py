"""A fresh installation, a real SLURM cluster, large studies, and a study of the first release."""

import json
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import soundfile
from made_up import write_cohort, write_idx, write_manifest
from running import ROOT

pytestmark = pytest.mark.system
SLURM = ["--profile", ROOT / "profiles" / "slurm"]


def call(*command, **options):
    done = subprocess.run(command, text=True, capture_output=True, **options)
    assert done.returncode == 0, (done.stdout + done.stderr)[-5000:]
    return done.stdout + done.stderr


def test_a_wheel_in_a_new_environment_then_a_reinstall_from_git(tmp_path):
    call(sys.executable, "-m", "venv", tmp_path / "env")
    pip, dimflow = (tmp_path / "env" / "bin" / name for name in ("pip", "dimflow"))
    call(pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    call(pip, "install", "--constraint", ROOT / "envs" / "constraints.txt", *tmp_path.glob("*.whl"))
    (folder := tmp_path / "my study").mkdir()
    call(dimflow, "init", cwd=folder)
    call(dimflow, "run", cwd=folder)
    assert "true dimension 5" in (folder / "results/my-study/report.html").read_text()
    assert "mle\t10\t" in call(
        dimflow, "estimate", "results/my-study/points/example/raw/draw1/points.npy", cwd=folder
    )

    # A repository of the working tree as it is, since the checkout's own history may lag behind it.
    ignored = shutil.ignore_patterns(".*", "data", "results", "__pycache__")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=ignored)
    for arguments in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "test"],
    ):
        call("git", *arguments, cwd=source)
    call(pip, "install", "--no-deps", "--force-reinstall", f"git+file://{source}")
    assert "Nothing to be done" in call(dimflow, "run", cwd=folder)


@pytest.fixture
def cluster(tmp_path):
    """The prefix that runs a command on the login node. Every node is cut off from the network."""
    if os.geteuid() != 0 or not shutil.which("slurmctld"):
        pytest.skip("starting SLURM takes root, and the packages that .ci/run installs")
    script = [
        "env",
        f"SLURM_TEST_DIR=/tmp/dimflow-slurm-{os.getpid()}",
        ROOT / ".ci" / "slurm-test-cluster.sh",
    ]
    try:
        call(*script, "up")
        yield [*script, "run"]
    finally:
        call(*script, "down")


def test_a_study_on_slurm_equals_a_local_run(study, cluster, tiny_clip, rng):
    mirror = study.folder / "mirror"
    write_idx(mirror / "t10k-images-idx3-ubyte.gz", rng.integers(256, size=(80, 8, 8), dtype="uint8"))
    study.config |= {
        "estimators": ["mle", "tle"],
        "cluster": {"account": "lab", "partition": "cpu", "gpu_partition": "gpu"},
        "sources": {"mnist": {"mirrors": str(mirror), "manifest": write_manifest(mirror)}},
        "models": {"clip": {"source": str(tiny_clip)}},
        "datasets": {
            "eeg": {"kind": "recordings", "path": write_cohort(study.folder, 1)},
            "digits": {"kind": "images", "source": "mnist", "models": "clip"},
        },
    }
    output = call(*cluster, *study.command(*SLURM, "--retries", "0"), cwd=study.folder, timeout=900)
    assert "localrule download:" in output
    provenance = json.loads((study.results / "provenance.json").read_text())
    assert provenance["embeddings"][0]["granted_gpus"] in ("0", "1")
    # The cluster's GPUs are not real.
    assert "was granted GPU" in provenance["notes"][0]
    assert "was granted GPU" in (study.results / "logs/embed/digits/clip/all.log").read_text()
    jobs = call(*cluster, "scontrol", "show", "job", "--oneliner").splitlines()
    assert len(jobs) < 10
    assert ["Partition=gpu" in job for job in jobs if "gres:gpu" in job or "gres/gpu" in job] == [True]

    tables = {name: study.table(name) for name in ("estimates", "stats/wilcoxon", "stats/compression")}
    shutil.rmtree(study.results)
    study.run()
    for name, table in tables.items():
        pd.testing.assert_frame_equal(table, study.table(name))


def longest_command(study):
    return max(map(len, re.findall(r"Shell command: (.*)", study.output)))


@pytest.mark.parametrize("many", ["recordings", "clips", "matrices"])
def test_a_large_study_finishes_and_its_commands_stay_short(study, rng, many):
    study.config["k_max"] = 10
    if many == "recordings":
        simulation = {"subjects": 1000, "channels": 4, "seconds": 4, "dimensions": {"a": 2, "b": 3}}
        study.config["datasets"]["eeg"] = {
            "kind": "recordings",
            "source": "simulated_eeg",
            "simulation": simulation,
            "stride": 2,
        }
    elif many == "clips":
        (study.folder / "sounds/rain").mkdir(parents=True)
        for at in range(5000):
            soundfile.write(study.folder / f"sounds/rain/{at}.wav", rng.normal(size=500) / 9, 44100)
        study.config["datasets"]["sounds"] = {"kind": "audio", "path": "sounds", "samples": 1000}
    else:
        for at in range(500):
            np.save(study.folder / f"{at}.npy", rng.normal(size=(100, 3)))
            study.config["datasets"][f"m{at}"] = {"kind": "matrix", "path": f"{at}.npy"}
    study.run("--printshellcmds")
    assert len(study.table()) == {"recordings": 2000, "clips": 1, "matrices": 500}[many]
    assert longest_command(study) < 1500


def test_a_study_of_the_first_release_carries_on(study, server, rng):
    archive = subprocess.run(["git", "archive", "3f1fe90"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("this checkout has no history")
    (old := study.folder / "old").mkdir()
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=old, check=True)
    write_idx(server.folder / "t10k-images-idx3-ubyte.gz", rng.integers(256, size=(80, 8, 8), dtype="uint8"))
    study.config["sources"] = {"mnist": {"mirrors": server.url, "manifest": write_manifest(server.folder)}}
    study.config["analyses"] = ["intervals"]
    study.config["datasets"] = {
        "eeg": {"kind": "recordings", "path": write_cohort(study.folder, 2), "temporal": "both"},
        "digits": {"kind": "images", "source": "mnist"},
    }
    # That release fetched through pooch.
    shutil.copytree(server.folder, study.folder / "data/mnist")
    (old / "scripts/download.py").write_text("import sys; open(sys.argv[2], 'w').write('{}')")
    study.checkout = old
    study.run()
    (study.results / "figures/mine.svg").write_text("mine")
    before, files = (
        study.table(),
        {path for path in study.results.rglob("*") if ".settings" not in path.parts},
    )
    study.checkout = ROOT
    study.run()
    pd.testing.assert_frame_equal(study.table()[before.columns], before)
    assert files <= set(study.results.rglob("*"))
    assert server.requests == []


def test_one_bad_file_does_not_discard_its_batch(study, cluster):
    study.config["cluster"] = {"account": "lab", "partition": "cpu"}
    study.config["datasets"] = {"eeg": {"kind": "recordings", "path": write_cohort(study.folder, 3)}}
    (study.folder / "s2_high.edf").write_bytes(b"not a recording")
    command = [*cluster, *study.command(*SLURM, "--retries", "0")]
    assert subprocess.run(command, cwd=study.folder, capture_output=True, timeout=900).returncode == 1
    logs = {log.stem: log.read_text() for log in (study.results / "logs/preprocess/eeg").iterdir()}
    assert "its header is not that of an EDF" in logs.pop("s2_high")
    study.config["datasets"]["eeg"]["exclude"] = "s2_high.edf"
    assert not {f"preprocess/eeg/{name}" for name in logs} & study.run()
    assert len(study.table()) == 5
