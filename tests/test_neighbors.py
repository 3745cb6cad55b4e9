import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import dimflow
from dimflow.search.exact import nearest
from dimflow.search.on_device import nearest_on_device


def assert_exact(points, k, found, queries=None, window=0):
    distances, indices = found
    queries = np.arange(len(points)) if queries is None else queries
    truth = cdist(points[queries].astype(float), points.astype(float))
    truth[np.abs(queries[:, None] - np.arange(len(points))) <= window] = np.inf
    np.testing.assert_allclose(distances, np.sort(truth, axis=1)[:, :k], rtol=1e-12)
    np.testing.assert_allclose(np.take_along_axis(truth, indices, 1), distances, rtol=1e-9)
    assert (np.diff(np.sort(indices, axis=1), axis=1) > 0).all()


CLOUDS = {
    "isotropic": lambda rng, n, d: rng.normal(size=(n, d)),
    "float32": lambda rng, n, d: rng.normal(size=(n, d)).astype(np.float32) + 100,
    "few strong axes": lambda rng, n, d: rng.normal(size=(n, d)) * 0.7 ** np.arange(d),
    "curve": lambda rng, n, d: np.sin(rng.random((n, 1)) * np.arange(1, d + 1)),
    "tight clusters far apart": lambda rng, n, d: (
        rng.normal(size=(n, d)) * 1e-3 + 1e6 * rng.integers(3, size=(n, 1))
    ),
    "counts": lambda rng, n, d: rng.poisson(0.5, (n, d)),
    "repeats": lambda rng, n, d: rng.normal(size=(n // 5 + 1, d))[rng.integers(n // 5 + 1, size=n)],
    "outlier": lambda rng, n, d: np.vstack([rng.normal(size=(n - 1, d)), np.full(d, 1e30)]),
    "heavy tails": lambda rng, n, d: rng.standard_cauchy((n, d)),
    "tiny": lambda rng, n, d: rng.normal(size=(n, d)) * 1e-100,
    "constant": lambda rng, n, d: np.ones((n, d)),
}


@pytest.mark.parametrize("cloud", CLOUDS)
@pytest.mark.parametrize(("n", "d", "k"), [(1500, 3, 20), (1700, 40, 100), (300, 200, 299)])
def test_equal_to_brute_force(rng, device, cloud, n, d, k):
    points = CLOUDS[cloud](rng, n, d)
    assert_exact(points, k, dimflow.neighbors(points, k, device=device))


@given(st.sampled_from(list(CLOUDS)), st.integers(12, 1300), st.integers(1, 40), st.integers(0, 4), st.data())
def test_any_shape_window_and_queries(device, cloud, n, d, window, data):
    rng = np.random.default_rng(n)
    points = CLOUDS[cloud](rng, n, d).astype(float)
    k = data.draw(st.integers(1, min(n - 2 * window - 1, 150)))
    queries = rng.permutation(n)[: n // 3] if data.draw(st.booleans()) else None
    assert_exact(
        points, k, nearest(points, k, queries=queries, window=window, device=device), queries, window
    )


@pytest.mark.parametrize("cloud", ["isotropic", "counts", "curve"])
def test_threads_change_nothing(rng, cloud):
    points = CLOUDS[cloud](rng, 2500, 30)
    for one, many in zip(
        *(dimflow.neighbors(points, 30, threads=threads) for threads in (1, 5)), strict=True
    ):
        np.testing.assert_array_equal(one, many)


def test_any_memory_layout_and_the_input_is_untouched(rng):
    points = np.asfortranarray(rng.normal(size=(400, 12)))[::2, ::2]
    copy = points.copy()
    assert_exact(copy, 5, dimflow.neighbors(points, 5))
    np.testing.assert_array_equal(points, copy)
    assert points.flags.writeable


@pytest.mark.parametrize(("k", "message"), [(10, "only 9 neighbours"), (0, "positive"), (2.5, "whole")])
def test_bad_k(rng, k, message):
    with pytest.raises(ValueError, match=message):
        dimflow.neighbors(rng.normal(size=(10, 2)), k)


def test_the_device_proves_ordinary_rows_itself_and_breaks_ties_as_the_cpu_does(rng):
    rows, accelerator = np.arange(2000), torch.device("cuda" if torch.cuda.is_available() else "cpu")
    for cloud in "isotropic", "float32":
        assert (
            len(
                nearest_on_device(CLOUDS[cloud](rng, 2000, 30), rows, 20, None, rows, 0, accelerator, 2**26)[
                    2
                ]
            )
            == 0
        )
    points = np.unique(rng.integers(9, size=(2000, 12)), axis=0)
    np.testing.assert_array_equal(
        *(dimflow.neighbors(points, 20, device=device)[1] for device in ("cpu", accelerator))
    )


def test_points_too_many_to_copy(rng, monkeypatch):
    monkeypatch.setattr("dimflow.search.exact.MAX_PACKED_VALUES", 0)
    points = rng.normal(size=(1700, 40))
    assert_exact(points, 10, dimflow.neighbors(points, 10))


def test_a_request_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="over the limit of 500,000,000"):
        dimflow.neighbors(np.zeros((10**6, 1)), 1000)


@pytest.mark.parametrize("cloud", ["few strong axes", "isotropic", "tight clusters far apart"])
@pytest.mark.parametrize("window", [0, 30])
def test_enough_points_for_boxes_sketches_and_pairs(rng, cloud, window):
    points = CLOUDS[cloud](rng, 3001, 45)
    assert_exact(points, 30, nearest(points, 30, window=window), window=window)


@pytest.mark.parametrize("size", [1e-42, 1e-30, 1e38])
def test_the_ends_of_float32(rng, size):
    points = (rng.uniform(-3, 3, (500, 20)) * size).astype(np.float32)
    assert_exact(points, 10, dimflow.neighbors(points, 10, device="cpu"))
