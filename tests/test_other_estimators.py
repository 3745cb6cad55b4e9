"""TwoNN, scale dependence, the correlation and projective estimates, and those that scikit-dimension lends."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
import skdim
from scipy import stats

import dimflow
from dimflow.simulate.manifolds import five_manifolds, generate

STORED = Path(skdim.__file__).parent / "tests" / "reference"


def one(points, estimator, k=20, **options):
    return dimflow.estimate(points, estimator, k, **options)["id"][0]


@pytest.mark.parametrize("name", ["ball5_in10", "sphere4_in5"])
def test_against_r_matlab_and_dadapy(name):
    points = runpy.run_path(str(STORED / "data.py"))["id_datasets"]()[name]
    stored = {
        tool: results.get(name)
        for tool, results in json.loads((STORED / "fixtures.json").read_text()).items()
    }
    r, matlab, dadapy = stored["intrinsicDimension"], stored["matlab"], stored["dadapy"]
    expected = {
        **{
            "mle": r["mle_k20_mean"],
            "mle_harmonic": r["mle_k20"],
            "mle_unbiased": r["mle_k20_unbiased"],
            "lpca": r["pca_FO"],
        },
        **{
            "twonn_mle": dadapy["twonn_ml"],
            "twonn_linear": dadapy["twonn_base_mu0.9"],
            "fishers": matlab["fisher_n_single"],
        },
        "mind_ml": r["mind_mli_k20_D10"],
    }
    assert {estimator: one(points, estimator) for estimator in expected} == pytest.approx(expected, rel=1e-5)
    gride = dimflow.estimate(points, "gride", [2, 4, 8, 16, 32, 64])["id"]
    np.testing.assert_allclose(gride, dadapy["gride_range64_ids"], rtol=1e-5)
    for estimator, k, local in (
        ("tle", matlab["n_neighbors"], matlab["tle_pw"]),
        ("mom", matlab["n_neighbors"], matlab["mom_pw"]),
        ("mada", 20, stored["ider"]["mada_local_k20"]),
    ):
        np.testing.assert_allclose(dimflow.local_estimates(points, estimator, k), local, rtol=1e-5)


def test_levina_and_bickels_swiss_roll(rng):
    means = [
        dimflow.estimate(generate("swiss_roll", 1000, 2, None, 0, rng), "mle", range(10, 21))["id"].mean()
        for _ in range(10)
    ]
    assert np.mean(means) == pytest.approx(2.1, abs=0.05)


def test_ess_danco_and_ph_equal_scikit_dimension_in_any_units(rng):
    points = generate("sphere", 200, 3, 6, 0, rng)
    expected = {
        "ess": skdim.id.ESS().fit(points, n_neighbors=10).dimension_,
        "danco": skdim.id.DANCo(k=10, random_state=0).fit(points).dimension_,
        "ph": skdim.id.PH(nsteps=10, subsamples=5, random_state=0).fit(points).dimension_,
    }
    table = dimflow.estimate(points * 1e-7, list(expected), 10)
    found = dict(zip(table["estimator"], table["id"], strict=True))
    assert found.pop("danco") == pytest.approx(expected.pop("danco"), rel=0.08)
    assert found == pytest.approx(expected, rel=1e-7)


def test_ph_on_far_clusters_and_on_ties(rng):
    clusters = rng.normal(size=(400, 3)) + 50 * rng.integers(3, size=(400, 3))
    for points in clusters, np.unique(rng.integers(7, size=(400, 4)), axis=0).astype(float):
        expected = skdim.id.PH(nsteps=10, subsamples=5, random_state=0).fit(points).dimension_
        assert one(points, "ph", screen=False) == pytest.approx(expected)


def test_mind_ml_is_not_capped_at_ten_and_estimators_without_k_give_one_row(rng):
    table = dimflow.estimate(rng.normal(size=(500, 30)), ["mind_ml", "twonn"], [10, 20])
    assert table["k"].isna().tolist() == [False, False, True]
    assert table["id"].min() > 15


def test_twonn_posterior_and_censoring(rng):
    points = generate("torus", 20_000, 3, None, 0, rng)
    distances, _ = dimflow.neighbors(points, 2)
    posterior = stats.gamma(2 + 20_000, scale=1 / (0.5 + np.log(distances[:, 1] / distances[:, 0]).sum()))
    row = dimflow.twonn(points, prior=(2, 0.5)).summary.iloc[0]
    assert [row["posterior"], row["credible_low"], row["credible_high"]] == pytest.approx(
        [posterior.mean(), *posterior.interval(0.95)]
    )
    assert dimflow.twonn(points, discard=0.1).summary["posterior"][0] == pytest.approx(3, rel=0.02)


def test_mixed_dimensions_are_flagged_and_one_dimension_seldom_is(rng):
    assert dimflow.twonn(five_manifolds(2000, rng)[0]).summary["mixed"][0]
    assert np.mean([dimflow.twonn(rng.random((400, 3))).summary["mixed"][0] for _ in range(200)]) <= 0.02


def test_a_noisy_plane_by_scale_and_no_plateau_in_noise(rng):
    gride = (
        dimflow.scale_dependence(generate("cube", 20_000, 2, 6, 0.003, rng))
        .summary.set_index("method")
        .loc["gride"]
    )
    assert gride["id_at_smallest"] > 4.5
    assert gride["id"] == pytest.approx(2, abs=0.15)
    assert not dimflow.scale_dependence(rng.normal(size=(3000, 40))).summary["plateau"].any()


@pytest.mark.parametrize(("shape", "dimension"), [("sphere", 1), ("swiss_roll", 2), ("torus", 3)])
def test_correlation_dimension(rng, shape, dimension):
    row = dimflow.correlation_dimension(generate(shape, 2000, dimension, None, 0, rng)).summary.iloc[0]
    assert row["id"] == pytest.approx(dimension, rel=0.06)
    assert row["radius_high"] > 3 * row["radius_low"]


def test_correlation_dimension_of_the_cantor_set(rng):
    points = rng.choice([0, 2], (3000, 25)) @ 3.0 ** -np.arange(1, 26)
    assert one(points[:, None], "correlation") == pytest.approx(np.log(2) / np.log(3), rel=0.05)


def test_projective_estimate_from_known_variances(rng):
    variances = np.array([4, 3, 2, 0.02, 0.01])
    axes = np.linalg.qr(np.column_stack([np.ones(100), rng.normal(size=(100, 5))])).Q[:, 1:]
    summary, curve = dimflow.pca_dimension(axes * np.sqrt(variances), variance=0.7)
    assert summary.loc[0, ["gap", "clear_gap", "components"]].tolist() == [3, True, 2]
    assert summary["participation_ratio"][0] == pytest.approx(variances.sum() ** 2 / (variances**2).sum())
    np.testing.assert_allclose(curve["loss"], 1 - variances.cumsum() / variances.sum(), atol=1e-12)


@pytest.mark.parametrize("estimator", ["twonn", "gride", "mada"])
def test_a_grid_gets_a_message(estimator):
    with pytest.raises(ValueError, match="equidistant"):
        one(np.indices((20, 20)).reshape(2, -1).T, estimator, 4)
