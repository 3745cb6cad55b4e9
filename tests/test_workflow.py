import json

import numpy as np
import pandas as pd
import pytest
import yaml
from running import ROOT

import dimflow


def test_matrices_equal_the_python_interface(study, rng):
    points = rng.normal(size=(400, 6)).cumsum(axis=1)
    np.save(study.folder / "it's a {matrix} $(x).npy", np.vstack([points, points[:3]]).T)
    matrix = {"kind": "matrix", "path": "it's a {matrix} $(x).npy", "samples_axis": "columns"}
    study.config |= {
        "estimators": ["mle", "tle"],
        "datasets": {"m": matrix, "timed": matrix | {"temporal": "auto"}},
    }
    study.estimate()
    assert "taking columns as samples: 403 samples x 6 features" in study.output
    for name, temporal in ("m", "none"), ("timed", "auto"):
        expected = dimflow.estimate(np.vstack([points, points[:3]]), ["mle", "tle"], 10, temporal=temporal)
        found = study.table().query("dataset == @name")[expected.columns].reset_index(drop=True)
        pd.testing.assert_frame_equal(found, expected, check_dtype=False)
    assert np.load(study.results / "neighbors/m/raw/all/distances.npy").shape == (100, 400)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (np.full((30, 2), np.nan), "datasets.m: m.npy: there are NaN or infinite values"),
        (np.ones((30, 2)), "datasets.m: the matrix is constant"),
        (
            np.tile(np.arange(8.0), (2, 9)).T,
            "datasets.m: 8 distinct points give each at most 7 usable neighbours",
        ),
        (np.array([{"a": 1}]), "not a .npy file of numbers"),
    ],
)
def test_bad_matrices_get_one_message(study, matrix, message):
    np.save(study.folder / "m.npy", matrix)
    study.config["datasets"] = {"m": {"kind": "matrix", "path": "m.npy"}}
    study.run(fails=True)
    assert study.output.count(message) == 1
    assert "Traceback" not in study.output
    assert not list(study.results.rglob("*.tsv"))


def test_a_bad_config_stops_before_any_job_and_the_demo_does_not_leak_in(study):
    study.config["datasets"] = {"d": {"kind": "images", "source": "sklearn_digits", "models": ["encoder"]}}
    study.run(fails=True)
    assert "dimflow: datasets.d: unknown model 'encoder'" in study.output
    assert "Traceback" not in study.output
    assert not study.results.exists()


def test_the_demo_in_small(study, tiny_clip):
    study.config = yaml.safe_load((ROOT / "config" / "config.yaml").read_text()) | {
        "study": "s",
        "k_values": [20],
        "estimators": ["mle"],
    }
    study.config["models"]["encoder"] = {"source": str(tiny_clip)}
    study.config["datasets"]["eeg"]["simulation"]["subjects"] = 2
    study.config["datasets"]["digits"]["analyses"] = ["layers", "classes", "hull"]
    study.run()
    summary = study.table("stats/conditions").query("dataset == 'eeg'")
    np.testing.assert_allclose(summary["mean"], summary["true_dimension"], rtol=0.15)
    assert set(study.table().query("representation == 'encoder'")["ambient_dim"]) == {24}
    page = (study.results / "report.html").read_text()
    assert "eeg (simulated)" in page
    assert "Too few subjects for any p to pass" in page
    assert " nan" not in page.lower().split('<h2 id="figures"')[0]
    assert json.loads((study.results / "provenance.json").read_text())["embeddings"][0]["source"] == str(
        tiny_clip
    )
    for finding in (
        "95% CI",
        "<td>gaussian</td>",
        "phase-randomised",
        "Ranked at a common n of 1,000",
        "untrained",
    ):
        assert finding in page
    study.run("--report", "snakemake.html")
    assert "conditions_eeg.png" in (study.folder / "snakemake.html").read_text()


def test_the_neural_config(study):
    study.config = yaml.safe_load((ROOT / "config" / "neural.yaml").read_text())
    study.config |= {"study": "s", "estimators": ["twonn"], "analyses": {"intervals": False}}
    for name in "swiss_roll", "context_network", "mixed_selectivity":
        del study.config["datasets"][name]
    study.config["datasets"]["perceptual_network"]["rank"] = 1
    study.config["datasets"]["noisy_plane"]["analyses"].append("twonn")
    study.config["experiments"] = {"accuracy": {"estimators": ["mle", "lpca"], "n": 200, "draws": 1}}
    ran = study.run()
    assert [job for job in ran if job.startswith("estimate/noisy_plane")] == [
        "estimate/noisy_plane/raw/twonn/none"
    ]
    assert study.table()["k"].isna().all()
    page = (study.results / "report.html").read_text()
    for finding in (
        "5 components",
        "mixed dimensions are flagged",
        "; noise-dominated",
        "task minus rest is +",
        "linear rank 2, equal to",
        "readout dimension 6",
    ):
        assert finding in page


def test_data_too_small_for_an_interval_still_gets_its_report(study):
    study.config |= {
        "analyses": [],
        "datasets": {"few": {"kind": "synthetic", "source": "cube", "dimension": 2, "samples": 15}},
    }
    study.run()
    assert "no intervals: " in (study.results / "report.html").read_text()
