"""Recordings as recorders and other programs write them."""

import sys

import mne
import mne_bids
import numpy as np
import pytest
from edfio import EdfAnnotation
from made_up import SCALP, microvolts, write_brainvision, write_mixed_edf
from mne.io._read_raw import _get_supported
from scipy.io import savemat
from scipy.signal import resample

import dimflow
from dimflow.io.formats import ALSO_RECORDINGS, RECORDINGS
from dimflow.kinds.items import Remarks
from dimflow.kinds.recordings import Reading
from dimflow.kinds.recordings.channels import Choice
from dimflow.kinds.recordings.companions import files_of
from dimflow.kinds.recordings.find import find as find_recordings
from dimflow.kinds.recordings.protocol import to_points
from dimflow.kinds.recordings.settings import Settings
from dimflow.kinds.recordings.signal import Request, from_mne, read_recording

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
PLAIN = Reading(None, None, None, None, None, None, False)
BRAIN = [(name, values, 250, "uV") for name, values in zip(SCALP, microvolts(0), strict=True)]


def raw_of(names, types, data=None):
    data = np.random.default_rng(0).normal(size=(len(names), 2000)) * 1e-5 if data is None else data
    return mne.io.RawArray(data, mne.create_info(list(names), 250, types), verbose="error")


def test_every_format_of_mne_is_let_through():
    assert set(_get_supported()) == {*RECORDINGS, *ALSO_RECORDINGS}


@pytest.mark.parametrize(
    ("brain", "others"),
    [
        (
            [f"EEG {name}" for name in SCALP],
            ["LOC", "ROC", "Cannula", "Leg L", "POL $A1", "EEG EKG1-REF", "Sum"],
        ),
        (["F3-M2", "C4-M1", "O2-M1"], ["E1-M2", "E2-M1", "Chin1", "Nasal Pressure", "HEO"]),
        (SCALP, ["Ergo-Left", "BIP1", "Audio", "COUNTER", "Battery", "EXG1", "ACC1", "X1"]),
        ([f"{stem}{at}" for stem in ("ACC", "TEMP", "LOC") for at in range(1, 7)], ["DC01", "EKGL"]),
        ([f"E{at}" for at in range(1, 9)], ["VEOG"]),
        (["SEEG ACC1", "SEEG TEMP1"], ["Resp belt"]),
    ],
)
def test_which_channels_are_brain(tmp_path, rng, brain, others):
    signals = [(name, rng.normal(size=500), 250, "uV") for name in brain + others]
    path = write_mixed_edf(tmp_path / "a.edf", [*signals, ("P9", rng.normal(size=500), 250, "mmHg")])
    assert read_recording(path).channels == brain


def test_types_come_before_names_and_the_config_before_both():
    raw = raw_of(["ACC1", "TEMP1", "Cz", "Fz", "heart"], ["seeg", "seeg", "eeg", "eeg", "ecg"])
    assert from_mne(raw).channels == ["ACC1", "TEMP1", "Cz", "Fz"]
    assert from_mne(raw, Request(choice=Choice(["eeg"], ["acc*"], ["fz"]))).channels == ["ACC1", "Cz"]
    with pytest.raises(ValueError, match="'LOC' in 'channels' matches no channel"):
        dimflow.estimate(raw, channels={"exclude": "LOC"})


def test_a_railed_channel(rng):
    data = np.vstack([microvolts(0), np.full(2000, 83886.0)])
    data[8, 900:920] -= rng.random(20) * 3000
    assert from_mne(raw_of([*SCALP, "T7"], "eeg", data)).dropped_channels == {
        "T7": "at the amplifier's limit"
    }


def test_channels_at_several_rates(tmp_path, rng):
    long = [(name, values, 250, "uV") for name, values in zip(SCALP, microvolts(0, 2400), strict=True)]
    marks = [EdfAnnotation(2000, 10, "BAD")]
    alone = read_recording(write_mixed_edf(tmp_path / "a.edf", long, marks))
    beside = read_recording(
        write_mixed_edf(tmp_path / "b.edf", [*long, ("ECG", rng.normal(size=1_200_000), 500, "uV")], marks)
    )
    np.testing.assert_array_equal(beside.data, alone.data)
    assert beside.spans == alone.spans == [(0, 500_000), (502_500, 600_000)]

    slower = rng.normal(size=480_000)
    path = write_mixed_edf(
        tmp_path / "c.edf", [*long, ("T7", slower, 200, "uV"), ("T8", slower[:2400], 1, "uV")]
    )
    for signal in read_recording(path, Request(top=80)), from_mne(mne.io.read_raw(path, verbose="error")):
        np.testing.assert_allclose(signal.data[8] * 1e6, resample(slower, 600_000), atol=0.02)
    assert "1 Hz" in read_recording(path, Request(top=80)).dropped_channels["T8"]
    with pytest.raises(ValueError, match="250 Hz, too low a rate"):
        read_recording(tmp_path / "b.edf", Request(top=200))


def test_whole_edf_files_that_bend_the_standard(tmp_path):
    path = write_mixed_edf(tmp_path / "a.edf", BRAIN, [EdfAnnotation(2, 5, "fermXs")])
    stored, size, expected = path.read_bytes(), 256 * 10, read_recording(path).data
    padded = stored[:256] + stored[256:size].replace(b"  ", b"\0\0").replace(b"\0 ", b"\0\0") + stored[size:]
    for name, content in {
        "latin.edf": stored,
        "padded.edf": padded,
        "gaps.EDF": stored.replace(b"EDF+C", b"EDF+D"),
    }.items():
        (tmp_path / name).write_bytes(content.replace(b"fermXs", b"ferm\xe9s"))
        signal = read_recording(tmp_path / name)
        np.testing.assert_array_equal(signal.data, expected)
        assert (signal.channels, signal.annotations) == (SCALP, [(2, 7, "fermés")])


def test_units(tmp_path):
    def read(unit):
        return read_recording(
            write_mixed_edf(tmp_path / "a.edf", [(*channel[:3], unit) for channel in BRAIN])
        )

    np.testing.assert_allclose(read("UV").data, read("uV").data, rtol=1e-6)
    assert "no unit of voltage" in read("").notes[0]


def test_brainvision_renamed_and_cut(tmp_path):
    write_brainvision(tmp_path / "old", microvolts(0), SCALP)
    expected = read_recording(tmp_path / "old.vhdr").data
    for suffix in ".vhdr", ".vmrk", ".eeg":
        (tmp_path / f"old{suffix}").rename(tmp_path / f"new{suffix}")
    signal = read_recording(header := tmp_path / "new.vhdr")
    np.testing.assert_array_equal(signal.data, expected)
    assert "new.eeg was read" in signal.notes[0]
    assert set(files_of(header)) == set(map(str, tmp_path.iterdir()))
    header.write_text(header.read_text().replace("DataFormat", "DataPoints=3000\nDataFormat"))
    with pytest.raises(ValueError, match="promises 3,000 samples, but it holds 2,000"):
        read_recording(header)


def test_a_cut_fif_and_a_missing_package(tmp_path, monkeypatch):
    raw_of(SCALP, "eeg").save(path := tmp_path / "a_raw.fif")
    path.write_bytes(path.read_bytes()[:-9000])
    with pytest.raises(ValueError, match="truncated"):
        read_recording(path)
    monkeypatch.setitem(sys.modules, "mffpy", None)
    (tmp_path / "a.mff").mkdir()
    with pytest.raises(ValueError, match="pip install mffpy"):
        read_recording(tmp_path / "a.mff")


def test_eeglabs_numeric_boundary_and_its_epochs(tmp_path):
    def read(data, events):
        fields = {"nbchan": 8.0, "pnts": float(data.shape[1]), "trials": float(np.atleast_3d(data).shape[2])}
        fields |= {
            "srate": 250.0,
            "xmin": 0.0,
            "xmax": (data.shape[1] - 1) / 250,
            "data": data,
            "event": events,
        }
        fields |= {"chanlocs": np.array([(name,) for name in SCALP], [("labels", "O")]), "epoch": np.empty(0)}
        savemat(tmp_path / "a.set", {"EEG": fields}, appendmat=False)
        return read_recording(tmp_path / "a.set")

    events = np.array([(-99.0, 501.0), (3.0, 900.0)], [("type", "O"), ("latency", "O")])
    assert read(microvolts(0), events).spans == [(0, 500), (500, 2000)]
    epochs = read(microvolts(0).reshape(8, 1000, 2), np.empty(0))
    assert (epochs.trials, epochs.spans) == (True, [(0, 1000), (1000, 2000)])


def test_why_a_condition_has_no_stretch():
    raw = raw_of(SCALP, "eeg").set_annotations(mne.Annotations([1, 6], [0, 1], ["T1", "T2"]))
    for request, message in (
        (Request(condition="T1"), "no duration"),
        (Request(None, 4, "T2"), "after the 4 s"),
    ):
        with pytest.raises(ValueError, match=message):
            from_mne(raw, request)


def test_each_type_of_sensor_in_its_own_units(rng):
    types, sizes = np.repeat(["eeg", "mag", "grad"], 4).tolist(), np.repeat([1e-5, 1e-13, 1e-11], 4)[:, None]
    data = rng.normal(size=(12, 2000))
    raw = raw_of(map(str, range(12)), types, data * sizes)
    expected = dimflow.estimate(data.T, "mle", 20, temporal="auto")["id"][0]
    assert dimflow.estimate(raw, "mle", 20)["id"][0] == pytest.approx(expected, rel=0.02)
    referenced = to_points(from_mne(raw), PLAIN._replace(reference="average", zscore=True))[0]
    assert np.linalg.matrix_rank(referenced, 0.01) == 9

    data[5, 600] = 100
    signal = from_mne(raw_of(map(str, range(12)), types, data * sizes))
    assert to_points(signal, PLAIN._replace(reject={"eeg": 200, "mag": 4000}))[1]["rejected_share"] == 1 / 8
    assert "no limit for the mag, grad" in to_points(signal, PLAIN._replace(reject=200))[1]["notes"][0]
    with pytest.raises(ValueError, match="A single number is in µV"):
        to_points(from_mne(raw.copy().pick("meg")), PLAIN._replace(reject=200))


def test_stored_projectors_are_applied_and_the_object_is_untouched():
    raw = raw_of(SCALP, "eeg").set_eeg_reference(projection=True, verbose="error")
    np.testing.assert_allclose(
        from_mne(raw).data, raw.copy().apply_proj(verbose="error").get_data(), atol=1e-11
    )
    assert not raw.proj


def test_windows_keep_real_time_across_a_bad_stretch(rng):
    data = rng.normal(size=(8, 2)) @ rng.normal(size=(2, 30_000))
    data[:, 22_000:23_000] = rng.normal(size=(8, 1000))
    raw = raw_of(SCALP, "eeg", data).set_annotations(mne.Annotations([20], [40], ["BAD"]))
    series = dimflow.window_dimensions(raw, 4, 1, screen=False).series
    assert series["time"][series["id"].idxmax()] == pytest.approx(90, abs=1)


def test_a_bids_tree_that_mne_bids_wrote(tmp_path):
    def write(subject, datatype="meg", **entities):
        raw = raw_of(SCALP, "mag" if datatype == "meg" else "eeg").set_meas_date(0)
        raw.set_annotations(mne.Annotations([1], [2], ["BAD_move"]))
        where = mne_bids.BIDSPath(subject, root=tmp_path, datatype=datatype, **{"task": "rest"} | entities)
        form = "FIF" if datatype == "meg" else "BrainVision"
        return mne_bids.write_raw_bids(raw, where, allow_preload=True, format=form, verbose="error").fpath

    def find(**keys):
        dataset = Settings(kind="recordings", path=str(tmp_path), **keys)
        return find_recordings(dataset, {}, remarks := Remarks()), remarks

    first, second = write("01"), write("02")
    write("01", processing="sss")
    write("emptyroom", task="noise", session="19700101")
    first.with_name("sub-01_acq-crosstalk_meg.fif").touch()
    second.unlink()
    long = raw_of(SCALP, "mag", np.random.default_rng(0).normal(size=(8, 80_000)))
    long.save(second, split_size="2MB", split_naming="bids", verbose="error")
    items, remarks = find()
    assert [(item.subject, item.condition) for item in items] == [("01", "rest"), ("02", "rest")]
    assert sum("split-" in file for file in items[1].files) == len(list(second.parent.glob("*split*"))) > 1
    assert len(remarks.set_aside) == 3

    write("01", "eeg")
    with pytest.raises(ValueError, match="eeg and meg recordings"):
        find()
    [item], _ = find(channels={"types": ["eeg"]})
    assert [file.rpartition("_")[2] for file in item.files] == [
        "eeg.vhdr",
        "eeg.eeg",
        "eeg.vmrk",
        "channels.tsv",
        "events.tsv",
    ]
