import warnings
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pynwb
import pytest
from pynwb.testing.mock.file import mock_NWBFile
from pynwb.testing.mock.ophys import mock_PlaneSegmentation
from scipy.io import savemat
from scipy.signal import lfilter

import dimflow
from dimflow.analyses.covariates import surrogate_p
from dimflow.analyses.shuffle import shuffled
from dimflow.core.points import Population
from dimflow.inputs import as_sample
from dimflow.kinds.population import Reading
from dimflow.kinds.population.files import read_population
from dimflow.kinds.population.read import to_points
from dimflow.simulate import populations as simulated

SPIKES = [[0.0, 0.05, 0.1, 1.25], [0.3, 1.0, 1.45]]


def read(path, key=(), width=None, **options):
    return read_population(path, Reading(key=key, bin=width, **options))


def test_binning_and_no_smoothing_across_trials():
    counts = dimflow.bin_spikes(SPIKES, 0.1, trials=[(0, 0.5), (1, 1.55)])
    np.testing.assert_array_equal(counts[..., 0], [[2, 1, 0, 0, 0], [0, 0, 1, 0, 0]])
    np.testing.assert_array_equal(counts[..., 1], [[0, 0, 0, 1, 0], [1, 0, 0, 0, 1]])
    pieces = [np.array([[0, 7.0], [9, 7]]), np.array([[0, 7.0], [0, 7]])]
    points, facts, _ = to_points(Population(pieces, ["a", "b"], True), smooth=2, zscore=False)
    assert points[:2].sum() == pytest.approx(9)
    assert not points[2:].any()
    assert facts["dropped_channels"] == {"b": "silent"}


def test_a_table_of_spikes_by_trial(tmp_path):
    (path := tmp_path / "spikes.csv").write_text("Trial,Unit,Time\n1,7,0\n1,7,0.25\n2,9,0.1\n2,7,0.31\n")
    found = read(path, width=0.1)
    np.testing.assert_array_equal(found.pieces, [[[1, 0], [0, 0], [1, 0]], [[0, 0], [0, 1], [0, 0]]])
    assert (found.units, found.trials, found.rate) == (["7", "9"], True, 10)
    with pytest.raises(ValueError, match="Set 'bin'"):
        read(path)


def test_arrays_and_suite2p(tmp_path, rng):
    cube = rng.random((6, 5, 4))
    np.save(tmp_path / "cube.npy", cube)
    np.save(tmp_path / "flat.npy", cube.reshape(30, 4))
    for found in read(tmp_path / "cube.npy"), read(tmp_path / "flat.npy", trial_length=5):
        np.testing.assert_array_equal(found.pieces, cube)
    traces, neuropil = rng.random((2, 3, 50)).astype(np.float32)
    for name, array in {"F": traces, "Fneu": neuropil, "iscell": [[1, 0.9], [0, 0.1], [1, 0.8]]}.items():
        np.save(tmp_path / name, array)
    np.testing.assert_allclose(read(tmp_path / "F.npy").pieces[0], (traces - 0.7 * neuropil)[[0, 2]].T)


def test_nwb_units_and_calcium(tmp_path, rng):
    file = pynwb.NWBFile("simulated", "id", datetime(2020, 1, 1, tzinfo=UTC))
    file.add_unit_column("location", "area")
    file.add_trial_column("choice", "side")
    for times, place in zip(SPIKES, ["V1", "V2"], strict=True):
        file.add_unit(spike_times=times, location=place)
    for start, choice in (0.0, "left"), (1.0, "right"):
        file.add_trial(start, start + 0.5, choice=choice)
    plane = file.create_imaging_plane(
        name="p",
        optical_channel=pynwb.ophys.OpticalChannel(name="c", description="c", emission_lambda=500.0),
        description="p",
        device=file.create_device("d"),
        excitation_lambda=900.0,
        indicator="GCaMP",
        location="V1",
    )
    module, regions, fluorescence = (
        file.create_processing_module("ophys", "o"),
        pynwb.ophys.ImageSegmentation(),
        pynwb.ophys.Fluorescence(),
    )
    module.add(regions)
    module.add(fluorescence)
    table = regions.create_plane_segmentation(description="s", imaging_plane=plane, name="s")
    for _ in range(3):
        table.add_roi(image_mask=np.ones((2, 2)))
    traces = rng.random((16, 3))
    fluorescence.create_roi_response_series(
        name="F", data=traces, rois=table.create_roi_table_region("r", [0, 1, 2]), unit="au", rate=8.0
    )
    with pynwb.NWBHDF5IO(path := tmp_path / "a.nwb", "w") as io:
        io.write(file)

    with pytest.raises(ValueError, match="it holds units, Fluorescence/F. Choose one"):
        read(path)
    units = read(path, ["units"], 0.1)
    np.testing.assert_array_equal(units.pieces, dimflow.bin_spikes(SPIKES, 0.1, trials=[(0, 0.5), (1, 1.5)]))
    assert (units.units, units.row_facts["choice"]) == (["V1:0", "V2:1"], ["left"] * 5 + ["right"] * 5)
    np.testing.assert_array_equal(read(path, ["Fluorescence/F"]).pieces, [traces[:4], traces[8:12]])


def test_resampling_keeps_trials_whole_and_shuffling_keeps_each_units_values(rng):
    sample = as_sample(rng.normal(size=(30, 10, 4)), trials=True, temporal="none")
    assert set(np.unique(sample.drawn(120, rng).rows // 10, return_counts=True)[1]) == {10}
    np.testing.assert_array_equal(np.sort(shuffled(sample, rng), axis=0), np.sort(sample.points, axis=0))


def test_poisson_counts_are_noise_dominated_and_clean_latents_are_not(rng):
    assert dimflow.shuffle_null(simulated.poisson_latents(60, rng).pieces[0][:2000], draws=2)[
        "noise_dominated"
    ][0]
    for latents in 3, 8:
        row = dimflow.shuffle_null(
            rng.normal(size=(2000, latents)) @ rng.normal(size=(latents, 30)), draws=2
        ).iloc[0]
        assert not row["noise_dominated"]
        assert row["shuffled"] > 2 * row["id"]


def test_regions_are_compared_at_equal_size(rng):
    points = np.hstack(
        [
            rng.normal(size=(1500, 30)),
            rng.normal(size=(1500, 6)),
            rng.normal(size=(1500, 2)) @ rng.normal(size=(2, 9)),
        ]
    )
    frame = pd.DataFrame(
        points, columns=[*(f"big{at}" for at in range(30)), *"abcdef", *(f"flat{at}" for at in range(9))]
    )
    table = dimflow.region_dimensions(frame, {"big": ["BIG*"], "small": range(30, 36), "flat": ["36-44"]})
    assert set(table["units"]) == {6}
    np.testing.assert_allclose(table["id"], [6, 6, 2.1], rtol=0.06)


def test_windows_find_the_task_and_the_score(rng):
    population = simulated.switching_latents(20, rng)
    summary, series = dimflow.window_dimensions(population.pieces[0], 200, **population.row_facts)
    assert (summary["effect"] > 0.5).all()
    assert (summary["p"] < 0.05).all()
    assert series["n"].nunique() == 1


def test_circular_shifts_hold_the_error_rate_where_shuffling_does_not(rng):
    pairs = lfilter([1], [1, -0.8], rng.normal(size=(150, 2, 80)))
    pairs -= pairs.mean(axis=2, keepdims=True)
    shifted, mixed = (
        [surrogate_p(lambda y, x=x: abs(x @ y), y, in_time) < 0.05 for x, y in pairs]
        for in_time in (True, False)
    )
    assert np.mean(shifted) < 0.1 < 0.2 < np.mean(mixed)


@pytest.mark.parametrize(
    ("model", "expected"), [(simulated.linear_selectivity, {6, 7, 8}), (simulated.mixed_selectivity, {24})]
)
def test_readout_dimension(rng, model, expected):
    population = model(100, rng)
    responses, labels = np.vstack(population.pieces), population.row_facts["condition"]
    assert dimflow.readout_dimension(responses, labels).summary["readout_dimension"][0] in expected
    assert dimflow.readout_dimension(responses, rng.permutation(labels)).summary["readout_dimension"][0] == 1


@pytest.mark.parametrize(("task", "rank", "expected"), [("perceptual", 2, 3), ("context", None, 5)])
def test_a_trained_networks_state_has_rank_r_plus_inputs(task, rank, expected):
    network = dimflow.train_network(task, rank)
    assert network.accuracy > 0.95
    assert (
        np.linalg.matrix_rank(network.states().reshape(-1, 128)) == network.rank + network.inputs == expected
    )


def test_v1_and_v2(shared):
    population = read(shared / "data/v1v2/sample_data.mat", ["Y_V1", "Y_V2"], trial_length=10)
    table = dimflow.region_dimensions(
        np.array(population.pieces), {"V1": range(31), "V2": range(31, 62)}, trials=True
    )
    assert table["n"].nunique() == 1
    assert table["noise_dominated"].all()


@pytest.mark.parametrize("clock", ["each trial's", "the session's"])
def test_trials_of_unequal_length_are_not_padded(tmp_path, rng, clock):
    rows = [
        (f"u{rng.integers(5)}", time + 20 * trial * (clock == "the session's"), trial, "ab"[trial % 2])
        for trial, seconds in enumerate([4, 1, 2.5])
        for time in np.linspace(0, seconds + 0.01, 400)
    ]
    pd.DataFrame(rows, columns=["unit_id", "times", "trial_id", "side"]).to_csv(
        tmp_path / "a.csv", index=False
    )
    found = read(tmp_path / "a.csv", width=0.1)
    assert list(map(len, found.pieces)) == [40, 10, 25]
    assert found.row_facts["side"] == ["a"] * 40 + ["b"] * 10 + ["a"] * 25


def test_nwb_time_that_was_not_observed_is_not_silence(tmp_path):
    file = pynwb.NWBFile("simulated", "id", datetime(2020, 1, 1, tzinfo=UTC))
    times = np.r_[0:10:0.01, 50:60.005:0.01]
    for watched in [[0.0, 10], [50, 61]], [[0.0, 10], [50, 61]], [[0.0, 3]]:
        file.add_unit(spike_times=times, obs_intervals=watched)
    file.add_invalid_time_interval(52.0, 55.0)
    with pynwb.NWBHDF5IO(path := tmp_path / "a.nwb", "w") as io:
        io.write(file)
    found = read(path, width=1)
    assert (list(map(len, found.pieces)), found.onsets, list(found.dropped_units)) == (
        [10, 2, 5],
        [0, 50, 55],
        ["2"],
    )


def test_nwb_planes_that_share_a_name_and_traces_stored_by_cell(tmp_path, rng):
    file, traces = mock_NWBFile(), rng.random((2, 50, 5))
    for name, data in ("plane0", traces[0]), ("plane1", traces[1].T):
        table, holder = mock_PlaneSegmentation(n_rois=5, nwbfile=file), pynwb.ophys.Fluorescence()
        file.create_processing_module(name, "a plane").add(holder)
        with warnings.catch_warnings(action="ignore"):
            rois = table.create_roi_table_region("all", list(range(5)))
            holder.create_roi_response_series(name="F", data=data, rois=rois, unit="au", rate=8.0)
    with pynwb.NWBHDF5IO(path := tmp_path / "a.nwb", "w") as io:
        io.write(file)
    for plane in 0, 1:
        np.testing.assert_array_equal(read(path, [f"plane{plane}/Fluorescence/F"]).pieces, traces[[plane]])


def test_matlab_trials_and_suite2ps_spikes(tmp_path, rng):
    trials = [rng.poisson(1, (4, length)) for length in (10, 12, 9)]
    savemat(
        tmp_path / "a.mat",
        {"D": np.array(list(zip(trials, "aba", strict=True)), [("data", "O"), ("cue", "O")])},
    )
    found = read(tmp_path / "a.mat", width=0.002, rate=1000)
    np.testing.assert_array_equal(found.pieces[1], trials[1].T.reshape(6, 2, 4).sum(axis=1))
    assert found.row_facts["cue"] == ["a"] * 5 + ["b"] * 6 + ["a"] * 4
    np.save(tmp_path / "spks.npy", trials[0])
    np.testing.assert_array_equal(read(tmp_path / "spks.npy").pieces, [trials[0].T])
    with pytest.raises(ValueError, match="'bin' is set, but this is no table of spikes"):
        read(tmp_path / "spks.npy", width=0.1)
