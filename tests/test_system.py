"""A fresh installation, and a real SLURM cluster."""

import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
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
    assert "was granted GPU" in (study.results / "logs/embed/digits/clip.log").read_text()
    jobs = call(*cluster, "scontrol", "show", "job", "--oneliner").splitlines()
    assert len(jobs) < 10
    assert ["Partition=gpu" in job for job in jobs if "gres:gpu" in job or "gres/gpu" in job] == [True]

    tables = {name: study.table(name) for name in ("estimates", "stats/wilcoxon", "stats/compression")}
    shutil.rmtree(study.results)
    study.run()
    for name, table in tables.items():
        pd.testing.assert_frame_equal(table, study.table(name))
