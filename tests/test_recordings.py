import mne
import numpy as np
import pytest
from edfio import EdfAnnotation
from made_up import SCALP, microvolts, write_channels, write_edf

from dimflow.core.points import row_facts_of
from dimflow.kinds.recordings import Reading
from dimflow.kinds.recordings.protocol import to_points
from dimflow.kinds.recordings.signal import Request, read_recording

PAPER = Reading(
    resample=250, band=[1, 80], notch=None, reference=None, reject=None, narrow_band=None, zscore=True
)


def points_of(path, sidecar=None, condition=None, **changes):
    return to_points(read_recording(path, Request(sidecar, None, condition)), PAPER._replace(**changes))


def test_the_protocol_is_mnes_own_after_cropping_a_zero_tail(tmp_path):
    signals = microvolts(0, 12, 160)
    signals[:, -128:] = 0
    path = write_edf(tmp_path / "a.edf", signals, 160)
    raw = (
        mne.io.read_raw(path, preload=True)
        .crop(0, (signals.shape[1] - 129) / 160)
        .resample(250)
        .filter(1, 80)
    )
    expected = raw.get_data().T
    points, facts = points_of(path)
    np.testing.assert_allclose(points, (expected - expected.mean(0)) / expected.std(0), atol=1e-5)
    assert facts["excluded_seconds"]["constant"] == 0.8


def test_flat_bad_and_other_channels_are_dropped_and_recorded(tmp_path):
    signals = microvolts(0)
    signals[2] = 17
    path = write_edf(
        tmp_path / "a.edf", signals, names=["POL A1", "EEG A2-Ref", "A3", "A4", "A5", "EKGL", "DC01", "X"]
    )
    assert points_of(path)[1]["dropped_channels"] == {
        "A3": "flat",
        "EKGL": "not a brain channel",
        "DC01": "not a brain channel",
        "X": "not a brain channel",
    }
    rows = [(f"a{number}", "ECOG", "bad" if number == 4 else "good") for number in (1, 2, 3, 4, 9)]
    write_channels(tmp_path / "channels.tsv", [*rows, ("A5", "EMG", "good")])
    points, facts = points_of(path, tmp_path / "channels.tsv")
    assert (points.shape[1], facts["channels"]) == (2, ["a1", "a2"])
    assert (facts["dropped_channels"]["A4"], facts["dropped_channels"]["X"]) == (
        "marked bad",
        "not in channels.tsv",
    )
    write_channels(tmp_path / "channels.tsv", [("Q1", "ECOG", "good")])
    with pytest.raises(ValueError, match="no channel in the recording"):
        points_of(path, tmp_path / "channels.tsv")


def test_nothing_is_filtered_across_a_gap(tmp_path):
    signals = microvolts(0, 20)
    signals[:, 2500:] += 400
    path = write_edf(tmp_path / "a.edf", signals, annotations=[EdfAnnotation(15, 1, "BAD_move")])
    data = path.read_bytes().replace(b"EDF+C", b"EDF+D")
    for second in range(10, 20):
        data = data.replace(b"+%d\x14\x14" % second, b"+%d\x14\x14" % (second + 50))
    path.write_bytes(data.replace(b"+15\x151\x14", b"+65\x151\x14"))
    points, facts = points_of(path, zscore=False)
    assert [length for _, length in facts["segments"]] == [2500, 1250, 1000]
    assert np.abs(points).max() < 50e-6
    assert facts["excluded_seconds"]["marked bad"] == 1


def test_a_condition_from_annotations(tmp_path):
    marks = [EdfAnnotation(0, 5, "Rest"), EdfAnnotation(5, 6, "task"), EdfAnnotation(11, 4, "rest")]
    path = write_edf(tmp_path / "a.edf", microvolts(0, 15), annotations=marks)
    assert [length for _, length in points_of(path, condition="rest")[1]["segments"]] == [1250, 1000]
    with pytest.raises(ValueError, match="annotations are: Rest, rest, task"):
        points_of(path, condition="sleep")


def test_rejection_keeps_the_same_samples_in_every_band(tmp_path):
    signals = microvolts(0, 20)
    signals[0, 1100:1150] += 200 * np.hanning(50)
    path = write_edf(tmp_path / "a.edf", signals)
    (_, whole), (alpha, narrow) = (points_of(path, reject=100, narrow_band=band) for band in (None, [8, 13]))
    assert whole["rejected_share"] == 1 / 20
    assert whole["segments"] == narrow["segments"] == [[0, 1000], [1250, 3750]]
    power = np.abs(np.fft.rfft(alpha[1000:], axis=0)) ** 2
    assert power[6 * 15 : 16 * 15].sum() > 0.99 * power.sum()


def test_notch_and_average_reference(tmp_path):
    mains = 100 * np.sin(2 * np.pi * 50 * np.arange(5000) / 250) * np.arange(8)[:, None] / 8
    points, _ = points_of(
        write_edf(tmp_path / "a.edf", microvolts(0, 20) + mains), notch=50, reference="average", zscore=False
    )
    assert points[1000:-1000].std() < 5e-6
    assert np.abs(points.sum(axis=1)).max() < 1e-10


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-3000], "truncated: its header promises 8 s, but it holds 7 s"),
        (lambda data: data[:300], "truncated or damaged"),
        (lambda data: b"", "truncated or damaged"),
    ],
)
def test_damaged_files(tmp_path, damage, message):
    path = write_edf(tmp_path / "a.edf", microvolts(0))
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=message):
        points_of(path)


@pytest.mark.parametrize(
    ("signals", "rate", "message"),
    [
        (microvolts(0, 8, 100), 100, "100 Hz, too low a rate for a band up to 80 Hz"),
        (microvolts(0, 2), 250, "2 s, shorter than the filter's 3.3 s"),
        (np.zeros((len(SCALP), 2000)), 250, "constant"),
    ],
)
def test_unusable_signals(tmp_path, signals, rate, message):
    with pytest.raises(ValueError, match=message):
        points_of(write_edf(tmp_path / "a.edf", signals, rate))


def test_real_formats(shared):
    data = shared / "data"
    assert set(points_of(data / "ieeg/sample_ecog.edf")[1]["dropped_channels"]) >= {"EKGL", "EKGR"}
    assert points_of(data / "formats/eeglab/test_raw.set", band=[1, 40])[0].shape[1] >= 30
    assert points_of(data / "formats/fif/mgh70_raw.fif", band=None)[0].shape[1] >= 60
    with pytest.raises(ValueError, match="shorter than the filter"):
        points_of(data / "formats/brainvision/test_NO.vhdr")
    stem = data / "tiny_bids/sub-01/ses-eeg/eeg/sub-01_ses-eeg_task-rest"
    signal = read_recording(
        stem.with_name(f"{stem.name}_eeg.vhdr"), Request(stem.with_name(f"{stem.name}_channels.tsv"))
    )
    assert set(signal.dropped_channels) == {"PO10", "ECG", "HEOG", "VEOG", "GSR", "Temperature"}


def test_annotations_and_scores_follow_the_samples_across_a_cut(tmp_path):
    marks = [EdfAnnotation(0, 5, "rest"), EdfAnnotation(5, 2, "BAD"), EdfAnnotation(8, 7, "task")]
    path = write_edf(tmp_path / "a.edf", microvolts(0, 15), annotations=marks)
    (tmp_path / "scores.csv").write_text("Onset;speed\n0;1,5\n10;2,5\n")
    facts = row_facts_of(to_points(read_recording(path), PAPER, tmp_path / "scores.csv")[1])
    assert list(facts["annotation"]) == ["rest"] * 1250 + [""] * 250 + ["task"] * 1750
    assert list(facts["speed"]) == [1.5] * 2000 + [2.5] * 1250
