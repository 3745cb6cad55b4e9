import io
import os
import pty
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from made_up import microvolts, write_edf

import dimflow

COMMAND = Path(sys.executable).with_name("dimflow")


def run(folder, *arguments, **options):
    return subprocess.run([COMMAND, *arguments], cwd=folder, text=True, **options or {"capture_output": True})


def test_tsv_in_a_pipe_and_a_table_in_a_terminal(tmp_path, rng):
    points = rng.normal(size=(35, 4))
    pd.DataFrame(points).to_csv(tmp_path / "my data.csv")
    done = run(tmp_path, "estimate", "my data.csv", "--estimator", "mle", "TwoNN")
    expected = dimflow.estimate(points, ["mle", "twonn"], [10, 20, 30])
    pd.testing.assert_frame_equal(
        pd.read_csv(io.StringIO(done.stdout), sep="\t", dtype={"k": "Int64"}), expected
    )
    assert "taking rows as samples: 35 samples x 4 features" in done.stderr
    assert "Not taken as features" in done.stderr
    screen, terminal = pty.openpty()
    run(tmp_path, "estimate", "my data.csv", "-k", "10", stdout=terminal)
    assert f"      mle  10  {expected['id'][0]:.2f}  35" in os.read(screen, 9999).decode()


def test_a_recording_and_a_sound(tmp_path, rng):
    write_edf(tmp_path / "a.edf", microvolts(0))
    soundfile.write(tmp_path / "a.wav", np.sin(np.arange(44100) * 0.1234567), 44100, "FLOAT")
    for name, dimension in ("a.edf", 5), ("a.wav", 1):
        table = pd.read_csv(
            io.StringIO(run(tmp_path, "estimate", name, "-k", "30", "--estimator", "mle").stdout), sep="\t"
        )
        assert table["id"][0] == pytest.approx(dimension, rel=0.15)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["no.npy"], "no.npy is missing"),
        (["a.npy", "-k", "50"], "too few for k = 50"),
        (["a.pkl"], "pickles never are"),
        (["a.npy", "--band", "1", "40"], "--band does not apply to matrix"),
        (["a.npy", "--decimal", ","], "'decimal' does not apply to a file of arrays"),
    ],
)
def test_one_plain_message(tmp_path, rng, arguments, message):
    np.save(tmp_path / "a.npy", rng.normal(size=(30, 3)))
    (tmp_path / "a.pkl").touch()
    done = run(tmp_path, "estimate", *arguments)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


def test_an_array_of_images_and_a_home_that_cannot_be_written(tmp_path, rng):
    np.savez(tmp_path / "a.npz", images=rng.integers(256, size=(40, 28, 28), dtype=np.uint8), y=np.arange(40))
    assert "taking 40 images" in run(tmp_path, "estimate", "a.npz").stderr
    run(tmp_path, "init")
    environment = {key: value for key, value in os.environ.items() if key != "XDG_CACHE_HOME"}
    homeless = environment | {"HOME": str(tmp_path / "a.npz")}
    assert run(tmp_path, "run", "--dry-run", capture_output=True, env=homeless).returncode == 0


def test_init_never_overwrites_and_help_imports_nothing_heavy(tmp_path):
    (tmp_path / "config.yaml").write_text("mine")
    assert run(tmp_path, "init").returncode == 1
    assert (tmp_path / "config.yaml").read_text() == "mine"
    imported = run(
        tmp_path, "--help", capture_output=True, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    ).stderr
    assert "argparse" in imported
    assert "numpy" not in imported


def test_a_run_is_brief_and_a_failure_is_one_sentence(tmp_path, rng):
    write_edf(tmp_path / "a.edf", microvolts(0))
    (tmp_path / "config.yaml").write_text(
        "{study: s, k_values: [10], datasets: {d: {kind: recordings, path: a.edf}}}"
    )
    assert "rule preprocess:" in (planned := run(tmp_path, "run", "--dry-run")).stdout + planned.stderr
    lines = run(tmp_path, "run").stderr.splitlines()
    assert "Reading ..." in lines[:2]
    assert "  The signal's dimension is 5 (range" in "\n".join(lines)
    assert (lines[-1], len(lines) < 20) == ("The report is at results/s/report.html", True)
    (tmp_path / "a.edf").write_text("no recording")
    failed = run(tmp_path, "run")
    assert (failed.returncode, len(failed.stderr.splitlines())) == (1, 3)
    assert failed.stderr.splitlines()[-1].startswith(
        "dimflow: datasets.d: a.edf: its header is not that of an EDF"
    )
    assert "Error in rule preprocess" in run(tmp_path, "run", "--verbose").stderr
