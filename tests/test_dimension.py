"""The signal's dimension and its range, and the published methods that stand beside it."""

import html
import os
import pty
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter
from scipy.spatial.distance import cdist
from sklearn.decomposition import FactorAnalysis

import dimflow
from dimflow.simulate.manifolds import generate

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def noisy(points, rng, spread=0):
    noise = rng.normal(size=points.shape) * rng.lognormal(0, spread, points.shape[1])
    return points + 0.2 * noise * np.linalg.norm(points - points.mean(axis=0)) / np.linalg.norm(noise)


def counts(rng, d, units=40):
    return rng.poisson(
        4 * np.exp(0.6 * rng.normal(size=(2000, d)) @ rng.normal(size=(d, units)) / np.sqrt(d))
    )


@pytest.mark.parametrize("spread", [None, 0, 0.5])
@pytest.mark.parametrize(
    ("shape", "d"), [("sphere", 1), ("swiss_roll", 2), ("torus", 3), ("cube", 17), ("gaussian", 60)]
)
def test_the_truth_with_and_without_noise(shape, d, spread, rng):
    points = generate(shape, 2500, d, 100, 0, rng)
    found = dimflow.dimension(points if spread is None else noisy(points, rng, spread))
    assert found.id == pytest.approx(d, rel=0.06)
    assert found.low <= d <= found.high < 1.7 * found.low
    assert ("No floor of noise" in found.notes[0]) == (spread is None)


@pytest.mark.parametrize("d", [3, 5])
def test_poisson_counts_read_their_latents_and_shuffled_units_do_not(d, rng):
    spikes = counts(rng, d)
    assert dimflow.dimension(spikes).id == pytest.approx(d, abs=0.6)
    assert dimflow.dimension(rng.permuted(spikes, axis=0)).low > 25


def test_real_head_direction_cells_and_cyclooctane(shared):
    cells = scipy.io.loadmat(shared / "data/head_direction/dataHD.mat")["Qrun"].astype(float)
    ring = dimflow.dimension(np.sqrt(gaussian_filter1d(cells, 20, axis=0)[::80]))
    molecule = dimflow.dimension(
        pd.read_csv(shared / "data/cyclooctane/CycloOctane.csv", header=None).to_numpy()
    )
    assert (ring.id, molecule.id) == (1, 2)


def test_where_the_data_cannot_settle_it_the_range_is_wide_and_says_why(rng):
    for points, truth, why in (
        (rng.normal(size=(30, 60)), 60, "points are few"),
        (
            rng.normal(size=(2000, 50)) / np.arange(1, 51) @ np.linalg.qr(rng.normal(size=(55, 50))).Q.T,
            50,
            "without a gap",
        ),
        (rng.normal(size=(500, 1)), 3, "single channel"),
    ):
        found = dimflow.dimension(points)
        assert found.low <= truth <= found.high > 2 * found.low
        assert why in " ".join(found.notes)
    with pytest.raises(ValueError, match="too few"):
        dimflow.dimension(rng.normal(size=(6, 3)))


def test_time_trials_queries_and_metric(rng):
    slow = lfilter([1], [1, -0.95], lfilter([1], [1, -0.95], rng.normal(size=(60_000, 6)), axis=0), axis=0)
    assert (
        dimflow.dimension(slow, temporal="auto").id
        == dimflow.dimension(slow.reshape(60, -1, 6), trials=True).id
        == 6
    )
    cloud = rng.normal(size=(1500, 5))
    assert dimflow.dimension(cloud, queries=300).id == 5
    assert dimflow.dimension(cloud, metric="cosine").id == pytest.approx(4, abs=0.2)
    assert dimflow.dimension(cdist(cloud, cloud), metric="precomputed").id == pytest.approx(5, abs=0.4)
    assert dimflow.dimension(1e-9 * cloud + 1e-7).id == 5


def test_abide_and_the_corrected_ratios_equal_their_authors_packages():
    random = np.random.default_rng(0)
    linear, flat = random.normal(size=(600, 5)) @ random.normal(size=(5, 12)), random.uniform(size=(800, 2))
    turn = 4.7 * (1 + 2 * flat[:, 0])
    roll = np.c_[turn * np.cos(turn), 21 * flat[:, 1], turn * np.sin(turn)] + 0.05 * random.normal(
        size=(800, 3)
    )
    wide = np.tanh(random.normal(size=(60, 10)) @ random.normal(size=(10, 90))) + 2
    names = ["abide", "participation_ratio_rows", "participation_ratio_corrected"]
    found = np.array([dimflow.estimate(points, names, screen=False)["id"] for points in (linear, roll, wide)])
    # From DADApy 0.3.4, which rounds to two decimals, and from dimensionality 0.1.4.
    np.testing.assert_allclose(found[:, 0], [4.42, 2.08, 4.33], atol=0.005)
    np.testing.assert_allclose(
        found[:, 1:], [[3.7882586, 5.6826961], [2.9583082, 251.9618], [12.522817, 14.391454]]
    )


def test_fci_is_exact_for_equal_variances_and_its_local_form_follows_curves(rng):
    assert dimflow.estimate(rng.normal(size=(400, 198)), "fci")["id"][0] == pytest.approx(198, rel=0.05)
    assert dimflow.estimate(generate("swiss_roll", 4000, 2, None, 0, rng), "local_fci")["id"][
        0
    ] == pytest.approx(2, abs=0.2)
    # Its authors' values, on other draws of linear data.
    for d, theirs in (3, 2.7), (10, 8.8), (40, 28.9):
        mixed = rng.normal(size=(1500, d)) @ rng.normal(size=(d, 96))
        assert dimflow.estimate(mixed, "local_fci")["id"][0] == pytest.approx(theirs, rel=0.15)
    with pytest.raises(ValueError, match="removed.*Use 'ph'"):
        dimflow.estimate(mixed, "knn")


def test_factors_against_a_plain_fit(rng):
    points = rng.normal(size=(1500, 4)) @ rng.normal(size=(4, 30)) + rng.normal(
        size=(1500, 30)
    ) * rng.uniform(0.5, 3, 30)
    summary, curve = dimflow.factor_dimension(points)
    plain = FactorAnalysis(4, svd_method="lapack").fit(points)
    assert summary["factors"][0] == summary["shared_dimension"][0] == 4
    assert summary["shared_variance"][0] == pytest.approx(
        np.mean(1 - plain.noise_variance_ / points.var(axis=0)), rel=0.01
    )
    assert curve["log_likelihood"].max() == pytest.approx(plain.score(points), rel=0.005)
    assert dimflow.factor_dimension(rng.permuted(points, axis=0)).summary["factors"][0] == 0


@pytest.mark.parametrize("exponent", [1, 1.5])
def test_cvpca_finds_the_power_law_beneath_noise(exponent, rng):
    signal = rng.normal(size=(3000, 200)) * np.arange(1, 201) ** (-exponent / 2)
    summary = dimflow.cvpca(signal + 0.05 * rng.normal(size=(2, *signal.shape))).summary.iloc[0]
    assert summary["exponent"] == pytest.approx(exponent, abs=0.08)
    assert summary["reliable_share"] == pytest.approx(1 / (1 + 0.5 / signal.var(axis=0).sum()), abs=0.01)


def test_it_leads_the_report_and_the_terminal(study, rng):
    rates = np.tile(4 * np.exp(0.4 * rng.normal(size=(300, 3)) @ rng.normal(size=(3, 30))), (4, 1))
    table = (
        pd.DataFrame(rng.poisson(rates))
        .add_prefix("unit")
        .assign(Picture=[f"p{at % 300}" for at in range(1200)])
    )
    table.to_csv(file := study.folder / "counts.csv", sep=";", index=False)
    np.save(study.folder / "tiny.npy", rng.normal(size=(7, 3)))
    study.config |= {"k_values": [3], "analyses": {"intervals": False}}
    study.config["datasets"] = {
        "v1": {
            "kind": "matrix",
            "path": "counts.csv",
            "analyses": {"factors": True, "cvpca": {"stimuli": "picture", "ranks": [1, 3]}},
        },
        "tiny": {"kind": "matrix", "path": "tiny.npy"},
    }
    study.run()
    [row] = study.table("stats/dimension").itertuples()
    assert row.low <= row.id == 3 <= row.high
    assert study.table("stats/cvpca")["stimuli"][0] > 290
    assert study.table("stats/factors")["factors"][0] >= 3
    page = html.unescape((study.results / "report.html").read_text())
    assert page.index("The signal's dimension is 3 (range") < page.index("MLE, k = 3, reads")
    assert "tiny: no dimension: 7 distinct points are too few" in page

    command = [Path(sys.executable).with_name("dimflow"), "estimate", file, "-k", "10"]
    reading, terminal = pty.openpty()
    subprocess.run(command, stdout=terminal, check=True)
    assert os.read(reading, 100).startswith(b"Dimension 3 (range")
    assert subprocess.check_output(command).startswith(b"estimator\tk\tid")


@pytest.mark.parametrize("n", [300, 2000])
def test_principal_components_are_not_taken_for_independent_columns(n, rng):
    latents = rng.normal(size=(n, 6)) * rng.lognormal(0, 0.3, (n, 1))
    wide = np.tanh(latents @ rng.normal(size=(6, 60))) @ (
        rng.normal(size=(60, 400)) / np.arange(1, 61)[:, None]
    )
    wide += np.tanh(latents @ rng.normal(size=(6, 400)))
    axes, lengths, _ = np.linalg.svd(wide - wide.mean(axis=0), full_matrices=False)
    scores = (axes * lengths)[:, : n - 1]
    for rows in slice(None), slice(n // 2):
        for kept in 40, n:
            assert dimflow.dimension(scores[rows, :kept]).id == pytest.approx(6, rel=0.3)


@pytest.mark.parametrize(("d", "columns"), [(1, 2), (2, 3), (3, 5), (8, 11), (30, 31), (60, 64)])
@pytest.mark.parametrize("size", [0.001, 0.2])
def test_a_signal_that_all_but_fills_its_columns(d, columns, size, rng):
    points = rng.normal(size=(2500, d)) @ np.linalg.qr(rng.normal(size=(columns, d))).Q.T
    found = dimflow.dimension(points + size * np.sqrt(d / columns) * rng.normal(size=points.shape))
    assert found.id == d


def test_a_thin_box_is_no_noisy_plane(rng):
    assert dimflow.dimension(rng.random((2500, 3)) * [1, 1, 0.15]).id == 3
