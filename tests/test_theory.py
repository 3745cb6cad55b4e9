import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

import dimflow
from dimflow.experiments.threshold import in_convex_position
from dimflow.theory.gaussian_hull import _term


def by_linprog(points, queries):
    equations = np.vstack([points.T, np.ones(len(points))])
    return np.array(
        [linprog(np.zeros(len(points)), A_eq=equations, b_eq=[*query, 1]).status == 0 for query in queries]
    )


def assert_proven(points, queries):
    proof = dimflow.hull_certificates(points, queries)
    inside = proof.inside
    rebuilt = np.einsum("qv,qvd->qd", proof.weights[inside], points[proof.vertices[inside]])
    assert (np.abs(rebuilt - queries[inside]) <= 1e-8 * np.abs(points).max(axis=0)).all()
    assert (proof.weights >= 0).all()
    np.testing.assert_allclose(proof.weights[inside].sum(axis=1), 1)
    assert (np.einsum("qd,qd->q", proof.normals, queries) > (proof.normals @ points.T).max(axis=1))[
        ~inside
    ].all()
    return inside


@given(
    st.integers(1, 80),
    st.integers(1, 9),
    st.sampled_from(["gaussian", "grid", "flat", "repeats"]),
    st.integers(-9, 9),
)
def test_membership_agrees_with_linprog_in_any_units(n, d, kind, exponent):
    rng = np.random.default_rng([n, d])
    points = rng.normal(size=(n + 12, d)) * np.append(np.ones(n), np.full(12, 0.6))[:, None]
    if kind == "grid":
        points = np.round(points)
    elif kind == "flat":
        points = points @ rng.normal(size=(d, d + 3)) + 5
        points[-2:] += 1e-3 * rng.normal(size=(2, d + 3))
    elif kind == "repeats":
        points = points[rng.integers(n + 12, size=n + 12)]
    units = 10.0 ** (exponent + rng.integers(-3, 4, points.shape[1]))
    np.testing.assert_array_equal(
        assert_proven(points[:n] * units, points[n:] * units), by_linprog(points[:n], points[n:])
    )


@pytest.mark.parametrize("d", [2, 5, 12])
def test_the_boundary_is_inside_and_just_beyond_it_is_not(rng, d):
    turn = np.linalg.qr(rng.normal(size=(d, d))).Q
    corners = np.vstack([np.eye(d), -np.eye(d)])
    points = np.vstack([corners, 0.5 * rng.dirichlet(np.ones(2 * d), 200) @ corners]) @ turn
    faces = np.vstack([corners, rng.dirichlet(np.ones(d), 50), (corners[0] + corners[1]) / 2]) @ turn
    assert assert_proven(points, faces).all()
    assert not assert_proven(points, faces * (1 + 1e-7)).any()
    assert dimflow.in_hull(points + 1e5, faces + 1e5).all()


def test_a_flat_set_in_float32_and_fewer_points_than_dimensions(rng):
    flat = (rng.random((520, 2)) @ rng.normal(size=(2, 40))).astype(np.float32)
    assert dimflow.in_hull(flat[:500], flat[500:]).mean() > 0.8
    points = rng.normal(size=(20, 300))
    assert assert_proven(points, np.vstack([points.mean(axis=0), rng.normal(size=300)])).tolist() == [
        True,
        False,
    ]


def test_requests_that_could_not_finish_are_refused():
    with pytest.raises(ValueError, match="over the limit"):
        dimflow.in_hull(np.zeros((2500, 2500), np.float32), np.zeros((1, 2500)))
    with pytest.raises(ValueError, match="over the limit"):
        dimflow.simulate_interpolation(n=[10**7], trials=10**4)


def test_convex_position():
    square = np.array([[0.0, 0], [1, 0], [0, 1], [1, 1]])
    assert in_convex_position(square)
    assert not in_convex_position(np.vstack([square, [0.5, 0.4]]))


def test_theorem_5_2_against_the_reference(shared):
    for row in pd.read_csv(shared / "reference/gaussian_hull.tsv", sep="\t").itertuples():
        assert dimflow.gaussian_hull_probability(row.n, row.d, row.variance) == pytest.approx(
            row.p_inside, abs=1e-10
        )


@pytest.mark.parametrize("n", [2, 50, 10**6])
def test_theorem_5_2_in_closed_form(n):
    assert dimflow.gaussian_hull_probability(n, 1) == pytest.approx((n - 1) / (n + 1), abs=1e-10)
    assert dimflow.gaussian_hull_probability(n, n // 10**4 + 1, 1e-12) == pytest.approx(
        dimflow.gaussian_hull_probability(n, n // 10**4 + 1, 0), abs=1e-5
    )


@pytest.mark.parametrize("variance", [0.2, 1, 100])
def test_theorem_5_2_at_a_million_points(variance):
    assert 2 * sum(_term(10**6, k, variance) for k in range(0, 300, 2)) == pytest.approx(1, abs=1e-10)


def test_a_cancelling_term_against_high_precision():
    n, k = 10**6, 40
    with mpmath.workdps(50):
        s = mpmath.mpf(1) / (1 + k)

        def g(power, root, cuts):
            return mpmath.quad(
                lambda x: (mpmath.erfc(-root * x / mpmath.sqrt(2)) / 2) ** power * mpmath.npdf(x), cuts
            )

        expected = (
            mpmath.binomial(n, k)
            * g(k, 1j * mpmath.sqrt(s), mpmath.linspace(-60, 60, 31)).real
            * g(n - k, mpmath.sqrt(s), mpmath.linspace(18, 42, 49))
        )
    assert _term(n, k, 1) == pytest.approx(float(expected), rel=1e-7)


def test_theorem_5_2_against_monte_carlo():
    assert dimflow.simulate_gaussian_hull([30], [2, 5], [0.25, 2], trials=500)["p"].min() > 0.005


def test_the_bounds_and_their_sample_size():
    assert dimflow.generalization_bound(1000, 0.2, 2, 1.5, 0.5) == pytest.approx(2 * np.exp(-5))
    assert dimflow.simplified_bound(1000, 0.2, 8, 0.5) == pytest.approx(2 * np.exp(-5))
    n = dimflow.required_samples(0.1, 0.05, 2, 3, 1)
    assert (
        dimflow.generalization_bound(n, 0.1, 2, 3, 1)
        <= 0.05
        < dimflow.generalization_bound(n - 1, 0.1, 2, 3, 1)
    )


def test_held_out_points_of_a_gaussian_follow_the_theorem(rng):
    table = dimflow.interpolation_probability(rng.normal(size=(2500, 8)), [2, 8, 50])
    assert list(table["components"]) == [2, 8]
    assert table["inside"][1] == pytest.approx(dimflow.gaussian_hull_probability(2000, 8), abs=0.06)
