from itertools import product
from math import comb

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.special import gammaln
from sklearn.metrics import normalized_mutual_info_score

import dimflow
from dimflow.analyses.hidalgo import model as models
from dimflow.analyses.hidalgo.chains import matching
from dimflow.analyses.hidalgo.diagnostics import effective_size, r_hat
from dimflow.analyses.hidalgo.gibbs import sweep
from dimflow.simulate.manifolds import five_manifolds


def z(total, size, q=3, xi=0.8):
    return sum(
        comb(size - 1, m) * comb(total - size, q - m) * xi**m * (1 - xi) ** (q - m) for m in range(q + 1)
    )


def two_manifolds(rng, n=400):
    return np.vstack([np.pad(rng.normal(size=(n, 2)), ((0, 0), (0, 4))), rng.normal(size=(n, 6)) + 3])


def test_the_partition_function():
    assert models.partition_function(10, np.array([4]), 3, 0.8) * comb(9, 3) == pytest.approx([4.416])


def test_the_sampler_draws_the_enumerated_posterior(rng):
    distances, neighbors = dimflow.neighbors(rng.normal(size=(7, 2)), 3)
    log_mu = np.log(distances[:, 1] / distances[:, 0])

    def log_weight(labels):
        alike = (labels[neighbors] == labels[:, None]).sum(axis=1)
        total = np.log(
            0.8**alike * 0.2 ** (3 - alike) / [z(7, np.sum(labels == label)) for label in labels]
        ).sum()
        for size, logs in ((np.sum(labels == label), log_mu[labels == label].sum()) for label in (0, 1)):
            total += (
                gammaln(models.SHAPE + size)
                - (models.SHAPE + size) * np.log(models.RATE + logs)
                + gammaln(models.CONCENTRATION + size)
            )
        return total

    every = np.array(list(product((0, 1), repeat=7)))
    exact = np.exp([log_weight(labels) for labels in every])
    model, labels, seen = models.build(log_mu, neighbors, 0.8), np.zeros(7, np.int64), np.zeros(128)
    assert (
        np.ptp(np.log(exact) - [models.log_posterior(model, model.graph, labels, 2) for labels in every])
        < 1e-9
    )
    for _ in range(60_000):
        sweep(model, labels, np.empty(2), 5, rng)
        seen[labels @ 2 ** np.arange(6, -1, -1)] += 1
    assert np.abs((seen + seen[::-1]) / 120_000 - exact / exact.sum()).sum() < 0.035


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_five_manifolds_from_any_seed_but_not_from_random_labels(seed):
    rng = np.random.default_rng(seed)
    points, truth = five_manifolds(5000, rng)
    fit = dimflow.hidalgo(points, components=5, seed=seed, sweeps=500)
    assert normalized_mutual_info_score(truth, fit.labels) >= 0.85
    np.testing.assert_allclose(fit.dimensions, [1, 2, 4, 5, 9], rtol=0.15)
    distances, neighbors = dimflow.neighbors(points, 3)
    labels = rng.integers(5, size=5000)
    sweep(
        models.build(np.log(distances[:, 1] / distances[:, 0]), neighbors, 0.8), labels, np.empty(5), 500, rng
    )
    assert normalized_mutual_info_score(truth, labels) < 0.85


def test_the_number_of_components_is_chosen(rng):
    assert len(dimflow.hidalgo(rng.normal(size=(1000, 4)), sweeps=100).dimensions) == 1
    np.testing.assert_allclose(dimflow.hidalgo(two_manifolds(rng), sweeps=100).dimensions, [2, 6], rtol=0.15)


def test_repeats_threads_and_a_covariate(rng):
    points = two_manifolds(rng)
    points = np.vstack([points, points[::20]])
    fit, again = (dimflow.hidalgo(points, 2, sweeps=400, threads=threads) for threads in (1, 3))
    np.testing.assert_array_equal(fit.probabilities, again.probabilities)
    np.testing.assert_array_equal(fit.probabilities[800:], fit.probabilities[:800:20])
    np.testing.assert_allclose(fit.probabilities.sum(axis=1), 1)
    assert fit.summary["r_hat"].max() < 1.1
    folded = points[:, 5] != 0
    for covariate in folded + 0.1 * rng.normal(size=840), np.where(folded, "folded", "open"):
        assert fit.relate(covariate).loc[0, "explained"] > 0.9
    assert fit.relate(rng.normal(size=840)).loc[0, "p"] > 0.01


@pytest.mark.parametrize("settings", [{"sweeps": 10}, {"burn_in": 1}, {"burn_in": 500}, {"thin": 5000}])
def test_settings_that_leave_no_draws_are_refused_before_the_data_is_read(settings):
    with pytest.raises(ValueError, match=r"leave \d draws"):
        dimflow.hidalgo(None, 2, **settings)


def test_label_switching_is_undone(rng):
    reference = rng.integers(4, size=200)
    switched = np.array([2, 0, 3, 1])[reference]
    np.testing.assert_array_equal(matching(switched, reference, 4)[switched], reference)


def test_diagnostics_against_an_autoregression(rng):
    chains = lfilter([1], [1, -0.8], rng.normal(size=(4, 5000)))
    assert effective_size(chains) == pytest.approx(20_000 * 0.2 / 1.8, rel=0.2)
    assert r_hat(chains) < 1.01 < 1.2 < r_hat(chains + np.arange(4)[:, None] * 2)
