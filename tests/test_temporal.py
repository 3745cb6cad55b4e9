import mne
import numpy as np
import pandas as pd
import pytest
from scipy import signal

import dimflow
from dimflow.core.points import segments_of, times_of
from dimflow.io.settings import Planning
from dimflow.sampling.cohort import Member, plan_cohort
from dimflow.sampling.temporal import decay_time, thin


def pink(noise):
    spectrum = np.fft.rfft(noise, axis=0)[1:] / np.sqrt(np.arange(1, len(noise) // 2 + 1))[:, None]
    return np.fft.irfft(np.vstack([spectrum[:1] * 0, spectrum]), axis=0)


def autoregressive(rho):
    return lambda noise: signal.lfilter([1], [1, -rho], noise, axis=0)


def low_passed(hertz):
    return lambda noise: signal.sosfilt(signal.butter(4, hertz, fs=250, output="sos"), noise, axis=0)


@pytest.mark.parametrize("channels", [4, 8, 16])
@pytest.mark.parametrize("process", [*map(autoregressive, [0, 0.9, 0.98]), pink, *map(low_passed, [2, 20])])
def test_auto_lands_near_independent_samples(rng, process, channels):
    series = process(rng.normal(size=(12_000, channels)))[1000:]
    corrected = dimflow.estimate(series, k=20, temporal="auto")
    independent = dimflow.estimate(rng.normal(size=(corrected["n"][0], channels)), k=20)
    np.testing.assert_allclose(corrected["id"], independent["id"], rtol=0.1)


def test_the_bias_is_there_without_it_and_the_choices_are_recorded(rng):
    series = autoregressive(0.98)(rng.normal(size=(10_000, 16)))
    assert dimflow.estimate(series, "mle", 20)["id"][0] < 4
    row = dimflow.estimate(series, "mle", 20, temporal="auto", stride=10).iloc[0]
    assert (row["stride"], row["n"]) == (10, 1000)
    assert row["theiler_window"] == pytest.approx(5 / -np.log(0.98), rel=0.15)


def test_decay_time_does_not_span_gaps(rng):
    trials = [autoregressive(0.9)(rng.normal(size=(2100, 8)))[100:] for _ in range(5)]
    times = np.concatenate([trial * 10**6 + np.arange(2000) for trial in range(5)])
    assert decay_time(np.vstack(trials), times) in (9, 10)


def test_a_random_walk_is_refused(rng):
    with pytest.raises(ValueError, match="too few independent"):
        dimflow.estimate(rng.normal(size=(2000, 5)).cumsum(axis=0), k=10, temporal="auto")


def series(name, length, stride=1, channels="abcd", unusable="", intracranial=False):
    return {
        "name": name,
        "least_stride": stride,
        "theiler_window": 10 * stride,
        "distinct_by_stride": {str(step): length // step for step in (1, 2, 3)},
        "screened_by_stride": {str(step): length // step for step in (1, 2, 3, 48)},
        "unmatched": [],
        "channels": list(channels),
        "unusable_channels": list(unusable),
        "intracranial": intracranial,
        "anonymous_channels": False,
        "trials": False,
    }


def plan(*members, auto=True):
    cohort = {one["name"]: Member(one["name"], one["name"][0], one) for one in members}
    return plan_cohort(cohort, Planning(True, auto, None, None))


def test_a_cohort_shares_stride_and_n_and_names_a_short_recording():
    members = series("x1", 6000, 3), series("x2", 6000), series("y1", 900)
    assert (plan(*members)["stride"], plan(*members)["n"]) == (3, 300)
    assert (plan(*members, auto=False)["stride"], plan(*members, auto=False)["n"]) == (1, 900)
    assert "y1 leaves 300" in plan(*members)["notes"][-1]
    with pytest.raises(
        ValueError, match="z1 leaves 2 distinct samples after thinning by 3, too few for any estimate"
    ):
        plan(*members, series("z1", 6))


def test_channels_are_matched_by_name():
    found = plan(
        series("x1", 99, channels="dcbae"), series("x2", 99, channels="abd", unusable="c"), series("y1", 99)
    )
    assert [item["columns"] for item in found["items"].values()] == [[0, 2, 3], None, None]
    with pytest.raises(ValueError, match="montages differ"):
        plan(series("x1", 99), series("y1", 99, channels="wxyz"))
    implants = plan(series("x1", 99, intracranial=True), series("y1", 99, channels="wxyz", intracranial=True))
    assert not implants["notes"]


def test_mne_objects_are_time_series_and_trials(rng):
    series = autoregressive(0.9)(rng.normal(size=(4000, 7)))
    info = mne.create_info([*"abcdef", "heart"], 100, ["eeg"] * 6 + ["ecg"])
    raw = dimflow.estimate(mne.io.RawArray(series.T * 1e-6, info), k=10)
    pd.testing.assert_frame_equal(raw, dimflow.estimate(series[:, :6], k=10, temporal="auto"), rtol=1e-4)
    trials = series.reshape(40, 100, 7)
    epochs = dimflow.estimate(mne.EpochsArray(trials.transpose(0, 2, 1), info), k=10)
    pd.testing.assert_frame_equal(epochs, dimflow.estimate(trials[..., :6], k=10, trials=True))
    shuffled = dimflow.estimate(
        rng.permutation(trials)[..., :6], k=10, trials=True, stride=int(epochs["stride"][0])
    )
    np.testing.assert_allclose(shuffled["id"], epochs["id"], rtol=1e-6)


def test_every_trial_is_thinned_from_its_own_start():
    times = times_of(segments_of([11] * 4))
    assert thin(np.arange(44), times, 5).tolist() == [
        11 * trial + at for trial in range(4) for at in (0, 5, 10)
    ]
