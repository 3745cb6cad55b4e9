"""A few points must not decide an estimate, and clean data must lose none."""

import mne
import numpy as np
import pytest
import skdim
from made_up import cloud, microvolts, write_edf
from scipy.signal import lfilter
from scipy.spatial.distance import pdist, squareform

import dimflow
from dimflow.estimators.catalog import ESTIMATORS
from dimflow.simulate import populations as simulated_populations
from dimflow.simulate.manifolds import generate

pytestmark = pytest.mark.filterwarnings("ignore:left out")
QUICK = [name for name in ESTIMATORS if name not in ("ess", "danco", "ph")]


def with_code(rows, rng, column=None):
    rows[
        np.arange(len(rows)), rng.integers(rows.shape[1], size=len(rows)) if column is None else column
    ] = -9999
    return rows


STRAYS = {
    "a code in any cell": with_code,
    "a code in one column": lambda rows, rng: with_code(rows, rng, 0),
    "another unit": lambda rows, rng: rows * 1000,
    "off the manifold": lambda rows, rng: rows + 2 * rng.normal(size=rows.shape),
    "of every size": lambda rows, rng: (
        rows + rng.normal(size=rows.shape) * 10 ** rng.uniform(1, 200, (len(rows), 1))
    ),
    "through float16": lambda rows, rng: rows.astype(np.float16),
    "copies of one row": lambda rows, rng: rows[0] + 1e-4 * rng.normal(size=rows.shape),
}


@pytest.mark.parametrize("kind", STRAYS)
@pytest.mark.parametrize(("n", "count"), [(500, 1), (3000, 30)])
def test_strays_and_twins_move_no_estimator(rng, kind, n, count):
    clean = cloud(n, n, 4, 12)
    dirty = np.vstack([clean, STRAYS[kind](clean[:count].copy(), rng)])
    names = QUICK if n == 500 else ["mle", "mle_harmonic", "tle", "twonn", "correlation", "pca", "lpca"]
    found, expected = (dimflow.estimate(points, names, [10, 50]) for points in (dirty, clean))
    np.testing.assert_allclose(found["id"], expected["id"], rtol=0.1)
    assert "left_out" not in expected.attrs


def test_they_are_counted_and_named_and_one_key_keeps_them():
    points = np.vstack([cloud(0, 1000), cloud(0, 1000)[:10].astype(np.float16)])
    points[77, 2] = -9999
    with pytest.warns(UserWarning, match=r"1 isolated point \(row 77\); 10 near-duplicates \(row 1000, "):
        table = dimflow.estimate(points, "mle", 20)
    assert table.loc[0, ["n", "isolated", "near_duplicates", "bursts"]].tolist() == [999, 1, 10, 0]
    assert table.attrs["left_out"] == {"isolated": [77], "near_duplicates": list(range(1000, 1010))}
    kept = dimflow.estimate(points, "mle", 20, screen=False)["id"][0]
    assert kept == pytest.approx(dimflow.local_estimates(points).mean())
    assert kept > 1.5 * table["id"][0]


@pytest.mark.parametrize("options", [{"queries": 400}, {"metric": "precomputed"}, {"interval": True}])
def test_with_other_options(rng, options):
    clean = cloud(1, 1500)
    dirty = np.vstack([clean, clean[:15] + 5 * rng.normal(size=(15, 10)), clean[20:30] + 1e-3])
    given = squareform(pdist(dirty)) if "metric" in options else dirty
    found = dimflow.estimate(given, ["mle", "twonn"], 20, **options).filter(["id", "ci_low", "ci_high"])
    np.testing.assert_allclose(
        found / dimflow.estimate(clean, ["mle", "twonn"], 20)[["id"]].to_numpy(), 1, rtol=0.15
    )


def test_every_row_stored_twice():
    clean = cloud(2, 600)
    table = dimflow.estimate(np.vstack([clean, clean.astype(np.float16)]), "twonn")
    assert table["id"][0] == pytest.approx(dimflow.estimate(clean, "twonn")["id"][0], rel=0.1)


def test_clean_data_loses_nothing(rng):
    sets = dict(skdim.datasets.BenchmarkManifolds(random_state=7).generate(n=1500)) | {
        "heavy tails": rng.standard_t(3, (1500, 5)),
        "skewed": rng.lognormal(size=(1500, 4)),
        "sines": generate("sine_waves", 1000, None, 200, 0, rng),
        "counts": rng.poisson(rng.lognormal(0, 1.5, 30), (1500, 30)),
        "two densities": np.vstack([cloud(0, 1300), cloud(1, 200) / 100 + 50]),
        "rest and task": simulated_populations.switching_latents(40, rng).pieces[0],
    }
    assert [name for name, points in sets.items() if dimflow.estimate(points, "mle", 20).attrs] == []


@pytest.mark.parametrize("size", [1, 20])
def test_bursts_in_a_series(rng, size):
    clean = lfilter([0.4], [1, -0.9], rng.normal(size=(6000, 4)), axis=0) @ rng.normal(size=(4, 16)) / 2
    dirty = clean.copy()
    for start in 1000, 4000:
        dirty[start : start + 210] += size * rng.normal(size=(210, 16))
    names = ["mle", "mom", "tle", "twonn", "pca"]
    found, expected = (dimflow.estimate(points, names, 20, temporal="auto") for points in (dirty, clean))
    np.testing.assert_allclose(found["id"], expected["id"], rtol=0.1)
    assert 420 <= found["bursts"][0] < 600
    assert "bursts" not in expected
    assert dimflow.null_estimates(dirty, temporal="auto", draws=3)["ratio"].between(0.9, 1.1).all()


def test_a_response_in_every_trial_is_no_burst(rng):
    trials = rng.normal(size=(40, 200, 5))
    trials[:, 100:110] *= 8
    assert "bursts" not in dimflow.estimate(trials, "mle", 20, trials=True).attrs.get("left_out", {})


def test_the_papers_protocol_only_warns(rng):
    signals = microvolts(0, 20)
    signals[:, 2500:2750] += 300 * rng.normal(size=(8, 250))
    raw = mne.io.RawArray(signals * 1e-6, mne.create_info(8, 250, "eeg"), verbose="error")
    with pytest.warns(UserWarning, match=r"keeps every point.* 1 burst \(9\.\d+ to 11\.\d+ s\)"):
        assert dimflow.estimate(raw, "mle", 20, temporal="none")["n"][0] == 5000


def test_values_past_what_a_search_can_hold_are_refused_by_row():
    points = cloud(0)
    np.testing.assert_allclose(
        *(dimflow.neighbors(points * size, 3, metric="cosine")[0] for size in (1e160, 1))
    )
    points[7, 0] = 1e200
    with pytest.raises(ValueError, match="row 7 holds a value of size 1e\\+200"):
        dimflow.neighbors(points, 3)


def test_a_cohort_with_bursts_and_a_slow_recording(study, rng):
    lines, clean = ["path,subject,condition"], microvolts(0, 30, dimension=3)
    bursty = clean.copy()
    for second in 5, 12, 19, 26:
        bursty[:, 250 * second :][:, :125] += 100 * rng.normal(size=(8, 125))
    slow = microvolts(1, 30) / 100 + 20 * np.sin(np.arange(7500) / 250 * rng.uniform(7, 9, (8, 1)))
    for name, signals in {"clean": clean, "bursty": bursty, "slow": slow}.items():
        write_edf(study.folder / f"{name}.edf", signals)
        lines.append(f"{name}.edf,{name},rest")
    (study.folder / "list.csv").write_text("\n".join(lines))
    study.config["estimators"] = ["mle", "twonn", "pca"]
    study.config["datasets"] = {"eeg": {"kind": "recordings", "path": "list.csv", "temporal": "both"}}
    study.estimate()
    table = study.table().set_index(["dataset", "item"]).sort_index()
    np.testing.assert_allclose(table.loc["eeg", "bursty"]["id"], table.loc["eeg", "clean"]["id"], rtol=0.1)
    assert set(table.loc["eeg", "stride"]) == {1}
    assert "slow.edf needs a stride of" in study.output
    bursts = study.table("left_out").query("item == 'bursty'")
    np.testing.assert_allclose(
        bursts[["from_seconds", "to_seconds"]].mean(axis=1), [5.25, 12.25, 19.25, 26.25], atol=0.3
    )
    assert set(bursts["dataset"]) == {"eeg"}
    assert table.loc["eeg_as_published", "n"].min() >= 7499
    assert "eeg_as_published: bursty.edf: the published protocol keeps every point" in study.output
