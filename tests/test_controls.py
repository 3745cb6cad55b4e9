import numpy as np
import pytest
from scipy.signal import lfilter

import dimflow
from dimflow.analyses.nulls import phase_randomised
from dimflow.inputs import as_sample
from dimflow.simulate.manifolds import generate


@pytest.mark.parametrize("temporal", ["none", "auto"])
def test_intervals_cover_the_expectation(rng, temporal):
    def draw():
        return lfilter([1], [1, -0.7 * (temporal == "auto")], rng.normal(size=(500, 4)), axis=0)

    tables = [
        dimflow.estimate(draw(), ["mle", "twonn"], 10, interval=True, temporal=temporal) for _ in range(60)
    ]
    ids, lows, highs = (
        np.array([table[column] for table in tables]) for column in ("id", "ci_low", "ci_high")
    )
    assert (((lows < ids.mean(axis=0)) & (ids.mean(axis=0) < highs)).mean(axis=0) > 0.85).all()
    assert ((highs - lows).mean(axis=0) < 7 * ids.std(axis=0)).all()


def test_a_curved_manifold_is_below_its_gaussian_and_a_gaussian_is_not(rng):
    assert dimflow.null_estimates(generate("torus", 1000, 3, 20, 0, rng))["verdict"].tolist() == ["lower"]
    assert dimflow.null_estimates(rng.normal(size=(1000, 6)) @ rng.normal(size=(6, 20)))["ratio"][
        0
    ] == pytest.approx(1, abs=0.03)


def test_surrogates_tell_a_nonlinear_series_from_a_linear_one(rng):
    latent = lfilter([1], [1, -0.5], rng.normal(size=(3000, 2)), axis=0)
    for series, expected in (
        (np.cos(latent @ rng.normal(size=(2, 8))), (0, 0.5)),
        (
            latent @ rng.normal(size=(2, 8)),
            (0.97, 1.03),
        ),
    ):
        ratio = dimflow.null_estimates(series, temporal="auto").set_index("null")["ratio"]["phase_randomised"]
        assert expected[0] < ratio < expected[1]


@pytest.mark.parametrize("length", [100, 101])
def test_phase_randomising_keeps_every_cross_spectrum(rng, length):
    series = rng.normal(size=(length, 3)).cumsum(axis=0)
    before, after = (np.fft.rfft(values, axis=0) for values in (series, phase_randomised(series, rng)))
    np.testing.assert_allclose(
        *(np.einsum("fi,fj->fij", spectrum, spectrum.conj()) for spectrum in (before, after)), atol=1e-7
    )
    assert not np.allclose(before, after)


def test_only_an_unresolved_dimension_is_a_lower_bound(rng):
    assert dimflow.sample_size_curve(rng.normal(size=(2000, 60))).summary["lower_bound"][0]
    summary, curve = dimflow.sample_size_curve(generate("sphere", 2100, 2, 60, 0, rng))
    assert not summary["lower_bound"][0]
    assert list(curve["n"]) == [125, 250, 500, 1000, 1050, 2000, 2100]


def test_classes_at_equal_n(rng):
    points = np.vstack([generate("sphere", n, d, 9, 0, rng) for n, d in ((900, 2), (300, 4), (20, 6))])
    table = dimflow.class_dimensions(points, np.repeat(["a", "b", "c"], [900, 300, 20]))
    assert table[["class", "n", "classes_too_small"]].to_numpy().tolist() == [["a", 300, 1], ["b", 300, 1]]
    np.testing.assert_allclose(table["id"], [2, 4], rtol=0.08)


def test_endless_resampling_is_refused(rng):
    with pytest.raises(ValueError, match="over the limit"):
        dimflow.null_estimates(rng.normal(size=(2000, 5)), draws=10**8)


@pytest.mark.parametrize("temporal", ["none", "auto"])
def test_subsets_that_reuse_a_search_equal_new_searches(temporal, rng):
    sample = as_sample(rng.normal(size=(3000, 4)).cumsum(axis=0) % 3, temporal=temporal)
    places = np.arange(len(sample.rows))
    for side in places % 2 == 0, places < len(places) / 3, rng.random(len(places)) < 0.4:
        stored = sample.for_subsets(30).deepened([side], 10)
        fresh, reused = (one.with_rows(sample.rows[side]).neighbors(10) for one in (sample, stored))
        np.testing.assert_array_equal(reused.indices, fresh.indices)
        np.testing.assert_allclose(reused.distances, fresh.distances, rtol=1e-12)
