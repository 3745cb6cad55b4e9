import numpy as np
import pandas as pd
import pytest
import skdim
import torch
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.neighbors import NearestNeighbors

import dimflow
from dimflow.simulate.manifolds import generate


def ids(points, **options):
    return dimflow.estimate(points, **{"k": [10, 30]} | options)["id"].to_numpy()


@pytest.fixture
def cloud(rng):
    return generate("gaussian", 600, 5, 12, 0, rng)


@pytest.mark.parametrize(("name", "tolerance"), [("mle", 1e-6), ("mom", 1e-6), ("tle", 1e-4)])
@pytest.mark.parametrize(
    ("shape", "dimension", "k"), [("swiss_roll", 2, 10), ("sphere", 7, 20), ("gaussian", 40, 100)]
)
def test_local_values_equal_scikit_dimension(rng, device, name, tolerance, shape, dimension, k):
    points = generate(shape, 400, dimension, 50, 0, rng)
    found = NearestNeighbors(n_neighbors=k).fit(points).kneighbors()
    peer = getattr(skdim.id, name.upper())().fit(points, precomputed_knn_arrays=found).dimension_pw_
    np.testing.assert_allclose(dimflow.local_estimates(points, name, k, device=device), peer, rtol=tolerance)
    assert ids(points, estimators=name, k=[5, k], device=device)[1] == pytest.approx(
        peer.mean(), rel=tolerance
    )


def test_the_other_mle_conventions(cloud):
    peers = [
        skdim.id.MLE(unbiased=unbiased).fit(cloud, n_neighbors=20).dimension_ for unbiased in (False, True)
    ]
    np.testing.assert_allclose(
        ids(cloud, estimators=["mle_harmonic", "mle_unbiased"], k=20), peers, rtol=1e-9
    )


@pytest.mark.parametrize("data", ["continuous", "tied"])
@pytest.mark.parametrize("queries", [None, 200])
@pytest.mark.parametrize(
    "change",
    [
        lambda points: points + 100,
        lambda points: points * 1e-9,
        lambda points: points * 1e-5,
        lambda points: points * 1e9,
        lambda points: points[::-1],
        lambda points: np.vstack([points, points[:30], points[:1]]),
    ],
)
def test_what_must_not_move_an_estimate(rng, device, cloud, data, queries, change):
    points = cloud if data == "continuous" else rng.integers(6, size=(600, 10)).astype(float)
    np.testing.assert_allclose(
        ids(change(points), queries=queries, device=device), ids(points, queries=queries), rtol=1e-6
    )


def test_threads_do_not_move_an_estimate(cloud):
    np.testing.assert_array_equal(ids(cloud, threads=1), ids(cloud, threads=3))


def test_tight_clusters_far_apart(cloud):
    clusters = np.vstack([cloud * 1e-3 + centre for centre in (0, 1e5, -1e5)])
    assert set(dimflow.estimate(clusters, k=10)["duplicates"]) == {0}
    np.testing.assert_allclose(ids(clusters), ids(cloud), rtol=1e-5)


@pytest.mark.parametrize(("dtype", "rounding"), [(np.float64, 0), (np.float64, 3e-15), (np.float32, 2e-7)])
def test_repeats_are_counted_and_keep_their_rows(rng, cloud, dtype, rounding):
    points = np.vstack([cloud[7:10] + rounding * rng.normal(size=(3, 12)), cloud]).astype(dtype)
    table = dimflow.estimate(points, k=10)
    assert (set(table["n"]), set(table["duplicates"])) == ({600}, {3})
    local = dimflow.local_estimates(points, "mle", 10)
    np.testing.assert_array_equal(local[:3], local[10:13])
    np.testing.assert_allclose(local[3:], dimflow.local_estimates(cloud, "mle", 10), rtol=1e-4)


@pytest.mark.parametrize("name", ["mle", "mom", "tle"])
def test_equidistant_neighbours_are_named(name, device):
    grid = np.indices((12, 12)).reshape(2, -1).T * 0.1
    with pytest.raises(ValueError, match=r"100 of 144 points .* equidistant"):
        dimflow.estimate(grid, name, k=4, device=device)
    assert 1.5 < ids(grid, estimators=name, k=20, device=device)[0] < 3.5


def test_queries_average_a_subset_searched_against_all(rng):
    points = generate("gaussian", 6000, 12, None, 0, rng)
    local = dimflow.local_estimates(points, "mle", 20)
    drawn = [ids(points, estimators="mle", k=20, queries=300, seed=seed)[0] for seed in range(20)]
    error = local.std() / np.sqrt(300)
    assert np.mean(drawn) == pytest.approx(local.mean(), abs=3 * error / np.sqrt(20))
    assert 0.5 * error < np.std(drawn) < 1.5 * error


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        ([[0, 1], [np.nan, 2], [3, 4]], {}, "NaN or infinite values, the first at row 1, column 0"),
        ([[0, 1], [1, np.inf]], {}, "NaN or infinite"),
        (np.ones((50, 3)), {}, "constant"),
        (np.tile(np.arange(8.0)[:, None], (9, 2)), {"k": 10}, "8 distinct points .* too few for k = 10"),
        (np.arange(50), {}, "samples x features"),
        ([["a", "b"]], {}, "not real numbers"),
        (np.eye(3) * 1j, {}, "not real numbers"),
        (np.eye(3), {"estimators": "mel"}, "Did you mean 'mle'"),
        (np.eye(3), {"k": 1}, "at least 2"),
        (np.eye(3), {"k": []}, "empty"),
        (np.eye(3), {"temporal": "yes"}, "temporal must be"),
    ],
)
def test_bad_input(points, options, message):
    with pytest.raises(ValueError, match=message):
        dimflow.estimate(points, **options)


def test_cosine_is_normalising(rng, cloud):
    stretched = cloud * rng.uniform(0.1, 10, (600, 1))
    np.testing.assert_allclose(
        ids(stretched, metric="cosine"), ids(cloud / np.linalg.norm(cloud, axis=1, keepdims=True)), rtol=1e-6
    )
    with pytest.raises(ValueError, match="row 600 is all zeros"):
        ids(np.vstack([cloud, np.zeros(12)]), metric="cosine")


def test_a_distance_matrix_gives_what_its_points_give(cloud):
    points, names = np.vstack([cloud, cloud[:5]]), ["mle", "tle", "twonn", "correlation"]
    found = dimflow.estimate(squareform(pdist(points)), names, 20, metric="precomputed")
    np.testing.assert_allclose(found["id"], ids(points, estimators=names, k=20), rtol=1e-5)
    assert set(found["duplicates"]) == {5}
    with pytest.raises(ValueError, match="Convert similarities"):
        ids(np.corrcoef(cloud), metric="precomputed")


def test_tables_and_tensors(cloud):
    tensor = torch.tensor(cloud, requires_grad=True)
    np.testing.assert_array_equal(ids(tensor), ids(cloud))
    np.testing.assert_allclose(ids(tensor.bfloat16()), ids(cloud), rtol=0.01)
    frame = pd.DataFrame(cloud).assign(serial=np.arange(600) + 7, Label=np.arange(600) % 3, site="a")
    with pytest.warns(
        UserWarning, match="'serial' .it numbers the rows., 'Label' .by its name., 'site' .not numbers"
    ):
        np.testing.assert_array_equal(ids(frame), ids(cloud))


def test_one_large_column_does_not_make_repeats_of_distinct_rows(cloud):
    with_offset = np.column_stack([cloud, np.full(600, 1e9)]).astype(np.float32)
    np.testing.assert_allclose(ids(with_offset), ids(cloud), rtol=1e-5)


def tle_by_its_definition(points, row, k):
    offsets = np.delete(points, row, 0).astype(np.longdouble) - points[row]
    offsets = offsets[np.argsort(np.square(offsets).sum(1), kind="stable")[:k]]
    offsets /= np.sqrt(np.square(offsets[-1]).sum())
    u2 = np.square(offsets).sum(1)
    v2, z2 = (np.square(offsets[:, None] + sign * offsets).sum(2) for sign in (-1, 1))
    i, j = np.nonzero(np.minimum(v2, z2) > 1e-8)
    terms = [np.log(u2[u2 > 1e-8])]
    for w2 in v2[i, j], z2[i, j]:
        a = u2[i] + w2 - u2[j]
        terms.append(np.log(2 * w2 / (a + np.sqrt(a**2 + 4 * w2 * np.maximum(1 - u2[i], 0)))))
    return float(-2 * (len(i) + len(terms[0])) / np.concatenate(terms).sum())


@pytest.mark.parametrize("data", ["line", "mirrored", "near twins", "clusters within clusters"])
def test_tle_equals_its_definition_where_digits_cancel(rng, device, data):
    base = rng.normal(size=(24, 5))
    points = {
        "line": rng.normal(size=(48, 1)) * np.ones(5),
        "mirrored": np.vstack([np.zeros(5), base, -base]),
        "near twins": np.vstack([base, base + 1e-6 * rng.normal(size=base.shape)]),
        "clusters within clusters": np.vstack([base[:12] * 1e-7, base[12:] * 1e-7 + 1, base + 6]),
    }[data]
    ks = [10, 18, 40]
    expected = [np.mean([tle_by_its_definition(points, row, k) for row in range(len(points))]) for k in ks]
    np.testing.assert_allclose(
        ids(points, estimators="tle", k=ks, device=device, screen=False), expected, rtol=1e-5
    )


def test_squared_distances_are_not_taken_for_distances(cloud):
    with pytest.raises(ValueError, match="squared distances, as 1 - cosine is"):
        ids(squareform(pdist(cloud, "cosine")), metric="precomputed")
    with pytest.warns(UserWarning, match="if these are 1 - cosine"):
        ids(
            squareform(pdist(np.random.default_rng(0).normal(size=(300, 400)), "cosine")),
            metric="precomputed",
        )
    assert 4 < ids(squareform(pdist(cloud, "cityblock")), metric="precomputed")[0] < 6


def test_forms_of_input_that_hide_something(cloud):
    assert dimflow.estimate(cloud[:64], "mle")["k"].tolist() == [10, 20, 30, 40, 50, 60]
    np.testing.assert_array_equal(ids(pd.DataFrame({"embedding": cloud.tolist()})), ids(cloud))
    with pytest.raises(ValueError, match="masked values"):
        dimflow.estimate(np.ma.masked_greater(cloud.reshape(6, 100, 12), 1), trials=True)
    with pytest.raises(ValueError, match="over the limit"):
        dimflow.estimate(sparse.eye(100_000))


def test_queries_are_reported_only_where_they_apply(cloud):
    assert dimflow.estimate(cloud, ["mle", "pca"], 10, queries=50)["queries"].tolist() == [50, 600]
    with pytest.raises(ValueError, match="'queries' does not apply to pca"):
        dimflow.estimate(cloud, "pca", queries=50)
