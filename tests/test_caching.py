"""Each case is a real run, on a copy of one finished study and of the code that made it."""

import os
import re
import shutil
import subprocess
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from made_up import microvolts, write_cohort, write_edf, write_idx
from running import ROOT, Study, by_rule

pytestmark = pytest.mark.xdist_group("caching")
SUMMARIES = {"collect", "stats", "plots", "report"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    for part in ("src", "scripts", "workflow", "profiles", "envs"):
        shutil.copytree(ROOT / part, folder / "code" / part)
    shutil.copy(ROOT / "Snakefile", folder / "code")
    write_cohort(folder, 1)
    write_idx(folder / "images.gz", np.random.default_rng(0).integers(256, size=(80, 8, 8), dtype=np.uint8))
    study = Study(folder, folder / "code")
    study.config["estimators"] = ["mle", "tle"]
    study.config["datasets"] = {
        "pictures": {"kind": "images", "path": "images.gz"},
        "eeg": {"kind": "recordings", "path": "cohort.tsv"},
    }
    study.run()
    return study


@pytest.fixture
def study(finished, tmp_path):
    folder = shutil.copytree(finished.folder, tmp_path / "copy")
    study = Study(folder, folder / "code")
    study.config = deepcopy(finished.config)
    return study


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_second_run_a_comment_and_a_checkout_rerun_nothing(study):
    assert study.run() == set()
    edit(
        study.checkout / "src/dimflow/estimators/tle.py",
        "pool = np.mean",
        "# A remark.\n\npool = np.mean  # Another.",
    )
    edit(
        study.checkout / "src/dimflow/io/store.py",
        '"""Intermediate files',
        '"""Reworded.\n\nIntermediate files',
    )
    for path in [*study.checkout.rglob("*.*"), *study.folder.glob("*.*")]:
        os.utime(path)
    assert study.run() == set()
    assert "Nothing to be done" in study.output


def test_a_new_k_and_estimator_compute_only_their_cells(study):
    study.config |= {"k_values": [10, 15], "estimators": ["mle", "mom", "tle"]}
    assert study.run("--", "results/s/estimates/eeg/raw/mom/k15.tsv") == {"estimate/eeg/raw/mom/15"}
    cells = {
        f"estimate/{name}/raw/{cell}"
        for name in ("eeg", "pictures")
        for cell in ("mle/15", "tle/15", "mom/10")
    }
    assert study.run() == cells | {"estimate/pictures/raw/mom/15"} | SUMMARIES


def test_a_new_recording_is_preprocessed_and_searched_alone_unless_it_changes_the_plan(study):
    write_cohort(study.folder, 2)
    own = {
        f"{stage}/s1_{name}"
        for stage in ("preprocess/eeg", "timescale/eeg", "neighbors/eeg/raw")
        for name in ("low", "high")
    }
    assert study.estimate() == own | {
        "plan/eeg",
        "estimate/eeg/raw/mle/10",
        "estimate/eeg/raw/tle/10",
        "index/eeg/raw",
        "collect",
    }
    write_cohort(study.folder, 3, seconds=5)
    assert by_rule(study.estimate()) == {
        "preprocess": 2,
        "timescale": 2,
        "plan": 1,
        "neighbors": 6,
        "index": 1,
        "estimate": 2,
        "collect": 1,
    }
    assert "s2_high.edf leaves 1249" in study.output
    assert set(study.table().query("dataset == 'eeg'")["n"]) == {1249}


def test_a_changed_filter_leaves_images_alone(study):
    study.config["datasets"]["eeg"]["band"] = [2, 70]
    ran = study.estimate()
    assert by_rule(ran) == {
        "preprocess": 2,
        "timescale": 2,
        "plan": 1,
        "neighbors": 2,
        "index": 1,
        "estimate": 2,
        "collect": 1,
    }
    assert not [job for job in ran if "pictures" in job]


def test_an_edit_to_tle_reruns_only_tle(study):
    edit(study.checkout / "src/dimflow/estimators/tle.py", "pool = np.mean", "pool = np.median")
    assert study.estimate() == {"estimate/eeg/raw/tle/10", "estimate/pictures/raw/tle/10", "collect"}


def test_a_failed_job_leaves_no_statistics(study):
    before, recording = study.table(), study.folder / "s0_low.edf"
    whole = recording.read_bytes()
    recording.write_bytes(whole[:-5000])
    for _ in range(2):
        study.run(fails=True)
        assert study.output.count("datasets.eeg: s0_low.edf: the file is truncated") == 1
        assert not [
            path for name in ("stats/*", "figures/*", "*.tsv", "*.html") for path in study.results.glob(name)
        ]
    recording.write_bytes(whole)
    study.run()
    pd.testing.assert_frame_equal(study.table(), before)


def test_a_setting_changed_after_deleting_snakemakes_records_is_caught(study):
    shutil.rmtree(study.folder / ".snakemake")
    study.config["datasets"]["pictures"]["raw_size"] = "native"
    study.run(fails=True)
    assert "points/pictures/raw/all/record.json" in study.output
    study.run()
    assert set(study.table().query("dataset == 'pictures'")["ambient_dim"]) == {64}


def test_a_file_swapped_for_an_older_one_is_seen(study):
    write_idx(
        study.folder / "images.gz", np.random.default_rng(1).integers(256, size=(70, 8, 8), dtype=np.uint8)
    )
    os.utime(study.folder / "images.gz", (0, 0))
    study.estimate()
    assert set(study.table().query("dataset == 'pictures'")["n"]) == {70}


def test_swapped_recordings_of_one_size_and_time_are_seen(study):
    low, high = (study.folder / f"s0_{name}.edf" for name in ("low", "high"))
    for path in low, high:
        write_edf(path, microvolts(0, 30, dimension=3 if path == low else 6))
        os.utime(path, (0, 0))
    study.estimate()
    before = study.table().query("dataset == 'eeg'")["id"].to_numpy()
    spare = low.rename(study.folder / "spare")
    high.rename(low)
    spare.rename(high)
    study.estimate()
    np.testing.assert_array_equal(study.table().query("dataset == 'eeg'")["id"], before[[1, 0, 3, 2]])


def test_only_what_a_run_wrote_is_deleted(study):
    mine = [study.results / name for name in ("figures/mine.svg", "figures/pca.png", "stats/claims.tsv")]
    for path in mine:
        path.write_text("a day's work")
    del study.config["datasets"]["eeg"]
    study.run("--touch")
    assert (study.results / "report.html").exists()
    study.run()
    assert [path.read_text() for path in mine] == ["a day's work"] * 3
    assert not (study.results / "stats/wilcoxon.tsv").exists()


def test_a_single_cell_sees_that_its_matrix_became_a_time_series(study):
    np.save(study.folder / "m.npy", np.random.default_rng(0).random((300, 4)))
    for temporal, window in ("none", 0), ("auto", 5), ("none", 0):
        study.config["datasets"] = {"m": {"kind": "matrix", "path": "m.npy", "temporal": temporal}}
        study.run("--", "results/s/estimates/m/raw/mle/k10.tsv")
        assert study.table("estimates/m/raw/mle/k10")["theiler_window"][0] == window


def test_an_edit_to_a_message_or_to_the_device_reruns_nothing(study):
    package = study.checkout / "src/dimflow"
    edit(package / "core/errors.py", "Did you mean", "Perhaps")
    edit(package / "kernels/accelerator.py", "5e11", "6e11")
    edit(package / "kinds/recordings/signal.py", "it holds no stretch of signal.", 'it is empty."\n" Sorry.')
    edit(package / "kinds/recordings/signal.py", "Set 'duration'.", "Cut it.")
    edit(package / "io/job.py", "out of memory", "no memory")
    study.config["device"] = "cpu"
    assert study.run() == set()


def test_an_edit_that_only_a_relative_import_reaches_is_seen(study):
    estimators = study.checkout / "src/dimflow/estimators"
    (estimators / "pooling.py").write_text("from numpy import mean as pool\n")
    edit(estimators / "tle.py", "pool = np.mean", "from .pooling import pool")
    study.estimate()
    edit(estimators / "pooling.py", "mean", "median")
    assert by_rule(study.estimate()) == {"estimate": 2, "collect": 1}


def test_every_file_is_declared_and_a_deleted_array_is_seen(study):
    study.run("--summary")
    declared = {line.split("\t")[0] for line in study.output.splitlines()}
    written = {str(path.relative_to(study.folder)) for path in study.results.rglob("*") if path.is_file()}
    assert {path for path in written - declared if not path.endswith(".log")} == set()
    study.config["k_values"] = [10, 12]
    (study.results / "neighbors/eeg/raw/s0_low/distances.npy").unlink()
    assert "neighbors/eeg/raw/s0_low" in study.run("--", "results/s/estimates/eeg/raw/mle/k12.tsv")
    (study.results / "images/pictures/images.npy").unlink()
    assert "read_images/pictures" in study.estimate()


def test_every_printed_command_runs_when_pasted_and_a_read_deletes_nothing(study):
    before = study.table()
    study.run("--forceall", "--printshellcmds")
    commands = {
        re.search(r"scripts/(\w+)\.py", line)[1]: line
        for line in re.findall(r"Shell command: (.*\.py .*)", study.output)
    }
    assert len(commands) == 12

    def paste(script):
        environment = os.environ | {"PYTHONPATH": str(study.checkout / "src")}
        return subprocess.run(["bash", "-c", commands[script]], cwd=study.folder, env=environment).returncode

    assert [paste(script) for script in commands] == [0] * 12
    pd.testing.assert_frame_equal(study.table(), before)
    for path in study.results.rglob("distances.npy"):
        os.truncate(path, 10)
    files = set(study.results.rglob("*"))
    assert paste("estimate") == 1
    assert set(study.results.rglob("*")) == files
