"""After any accident, the next runs give the tables of a clean one."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from made_up import write_cohort, write_idx, write_manifest
from running import ROOT, Study

pytestmark = pytest.mark.xdist_group("faults")
# In the order that they run.
STAGES = [
    "download",
    "read_images",
    "preprocess",
    "timescale",
    "plan",
    "embed",
    "neighbors",
    "index",
    "estimate",
    "analyze",
    "collect",
    "stats",
    "plots",
    "report",
]


def cohort_study(folder):
    study = Study(folder)
    study.config["datasets"] = {"eeg": {"kind": "recordings", "path": write_cohort(folder, 1)}}
    return study


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    study = cohort_study(tmp_path_factory.mktemp("clean"))
    study.estimate()
    return study


def publish_digits(study, server, rng):
    write_idx(server.folder / "t10k-images-idx3-ubyte.gz", rng.integers(256, size=(60, 8, 8), dtype=np.uint8))
    study.config["sources"] = {"mnist": {"mirrors": server.url, "manifest": write_manifest(server.folder)}}
    study.config["datasets"]["digits"] = {"kind": "images", "source": "mnist"}


def _changed(log):
    """Snakemake removes a log before it runs its job again."""
    try:
        return log.stat().st_mtime
    except FileNotFoundError:
        return 0


@pytest.mark.system
def test_sigkill_in_each_stage(tmp_path, server, rng, tiny_clip):
    study = cohort_study(tmp_path)
    publish_digits(study, server, rng)
    study.config |= {"models": {"clip": {"source": str(tiny_clip)}}, "analyses": ["intervals"]}
    study.config["datasets"]["digits"]["models"] = ["clip"]
    for stage in STAGES:
        # Holding the other stages back makes sure that this one has work left to interrupt.
        target = ["--until", stage] if stage not in ("download", "report") else []
        started, logs = time.time(), study.results / "logs"
        run = subprocess.Popen(
            study.command("--nolock", *target),
            cwd=tmp_path,
            start_new_session=True,
            stderr=subprocess.DEVNULL,
        )
        while run.poll() is None and not [
            log
            for log in [*logs.glob(f"{stage}/**/*.log"), *logs.glob(f"{stage}.log")]
            if _changed(log) >= started
        ]:
            time.sleep(0.002)
        assert run.poll() is None, f"{stage} never started"
        os.killpg(run.pid, signal.SIGKILL)
        run.wait()
    study.run()
    survived = {name: study.table(name) for name in ("estimates", "stats/wilcoxon", "stats/intervals")}
    shutil.rmtree(study.results)
    study.run("--until", "stats")
    for name, table in survived.items():
        pd.testing.assert_frame_equal(table, study.table(name))


def test_a_full_disk(tmp_path, clean):
    study = cohort_study(tmp_path)
    study.estimate(
        fails=True, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))
    )
    assert "free disk space" in study.output
    study.estimate()
    pd.testing.assert_frame_equal(study.table(), clean.table())


@pytest.mark.parametrize(
    "victim",
    [
        "neighbors/eeg/raw/s0_low/distances.npy",
        "points/eeg/raw/s0_high/points.npy",
        "estimates/eeg/raw/mle/k10.tsv",
    ],
)
def test_a_truncated_intermediate_is_named_and_rebuilt(tmp_path, clean, victim):
    study = Study(shutil.copytree(clean.folder, tmp_path / "copy"))
    study.config = clean.config | {"k_values": [10, 20]}
    os.truncate(study.results / victim, (study.results / victim).stat().st_size - 10)
    study.estimate(fails=True)
    assert victim in study.output
    study.run()
    pd.testing.assert_frame_equal(study.table().query("k == 10"), clean.table())


def test_a_corrupt_recording_is_named_the_others_finish_and_one_line_excludes_it(tmp_path, clean):
    study = cohort_study(tmp_path)
    (tmp_path / "bad.edf").write_bytes(b"not a recording")
    with (tmp_path / "cohort.tsv").open("a") as table:
        table.write("bad.edf\t001\tlow\n")
    study.estimate("--keep-going", fails=True)
    assert "datasets.eeg: bad.edf: its header is not that of an EDF" in study.output
    study.config["datasets"]["eeg"]["exclude"] = "bad.edf"
    assert not [job for job in study.estimate() if job.startswith(("preprocess", "timescale"))]
    pd.testing.assert_frame_equal(study.table(), clean.table())
    assert json.loads((study.results / "provenance.json").read_text())["format"] == 1


def test_two_studies_share_one_data_folder_at_once(tmp_path, server, rng):
    first, second = (Study(tmp_path / name) for name in "ab")
    publish_digits(first, server, rng)
    second.config = first.config = first.config | {"data_dir": str(tmp_path / "data")}
    for study in first, second:
        study.folder.mkdir()
    with ThreadPoolExecutor() as pool:
        list(pool.map(Study.estimate, [first, second]))
    pd.testing.assert_frame_equal(first.table(), second.table())
    assert len(server.requests) == 1


def test_kernels_compile_once_under_parallel_jobs_and_a_read_only_install(tmp_path):
    package = shutil.copytree(
        ROOT / "src" / "dimflow", tmp_path / "dimflow", ignore=shutil.ignore_patterns("__pycache__")
    )
    # A file in the cache folder's place blocks even root.
    (package / "search" / "__pycache__").touch()
    code = (
        "import numpy; from dimflow.search import distinct as d; d.signatures(numpy.eye(3), numpy.arange(3));"
        " print(len(d._project.stats.cache_misses))"
    )

    def compilations(jobs, **variables):
        environment = (
            os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "HOME": str(tmp_path)} | variables
        )
        started = [
            subprocess.Popen(
                [sys.executable, "-c", code], cwd=tmp_path, env=environment, stdout=subprocess.PIPE
            )
            for _ in range(jobs)
        ]
        return sum(int(job.communicate()[0]) for job in started)

    assert compilations(4) == 1
    assert compilations(2, NUMBA_CPU_NAME="generic") == 1
    assert compilations(1) == 0
    assert compilations(1, XDG_CACHE_HOME="/dev/null/none", HOME="/dev/null/none") == 1


def test_a_processor_without_wide_registers_gives_the_same_results(tmp_path):
    code = (
        "import dimflow, numpy; random = numpy.random.default_rng(0);"
        "X = random.normal(size=(2500, 37)) * 0.8 ** numpy.arange(37);"
        "print(dimflow.estimate(X, k=[7, 33], device='cpu')['id'].tolist())"
    )
    here, plain = (
        json.loads(subprocess.check_output([sys.executable, "-c", code], env=os.environ | variables))
        for variables in ({}, {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)})
    )
    np.testing.assert_allclose(plain, here, rtol=1e-6)
