"""Epochs, stages, time courses, scalp maps and delays."""

import html
import re

import mne
import numpy as np
import pandas as pd
import pytest
import yaml
from edfio import Edf, EdfAnnotation
from made_up import SCALP, microvolts, write_edf
from running import ROOT
from scipy.integrate import solve_ivp

import dimflow
from dimflow.kinds.recordings import Reading
from dimflow.kinds.recordings.read import read

ONSETS = np.arange(4, 56, 2.0)


def evoked(seed):
    """Three sources, and four more from 0.3 to 0.7 s after each 'go'."""
    after = np.arange(15_000)[:, None] / 250 - ONSETS[::2]
    return microvolts(seed, 60, dimension=3) + microvolts([seed, 1], 60, dimension=4) * (
        (after > 0.3) & (after < 0.7)
    ).any(axis=1)


def test_epochs_from_any_source_equal_mnes(tmp_path):
    raw = mne.io.RawArray(
        np.vstack([evoked(0) * 1e-6, np.zeros(15_000)]),
        mne.create_info([*SCALP, "STI"], 250, ["eeg"] * 8 + ["stim"]),
        77,
        verbose="error",
    )
    events = np.column_stack(
        [(ONSETS * 250).astype(int) + 77, 0 * ONSETS, 1 + np.arange(len(ONSETS)) % 2]
    ).astype(int)
    epochs = mne.Epochs(
        raw, events, {"cue/go": 1, "cue/stop": 2}, -0.2, 0.8, None, picks="eeg", preload=True, verbose="error"
    )
    epochs.save(tmp_path / "a-epo.fif")
    raw.save(tmp_path / "plain_raw.fif")
    raw.copy().set_annotations(mne.Annotations(ONSETS[::2], 0, "Stimulus/S  1")).save(
        tmp_path / "marked_raw.fif"
    )
    raw.add_events(events)
    raw.save(tmp_path / "triggered_raw.fif")
    (tmp_path / "events.tsv").write_text(
        "onset\tduration\ttrial_type\tvalue\n"
        + "".join(f"{one}\tn/a\tGo\t7\n" for one in [*ONSETS[::2], 59.9])
    )
    reading = Reading(None, None, None, None, None, None, False, screen=False, epoch_span=[-0.2, 0.8])
    for files, event in (
        (["a-epo.fif"], "go"),
        (["marked_raw.fif"], "S1"),
        (["triggered_raw.fif"], "1"),
        (["plain_raw.fif", "events.tsv"], "go"),
        (["plain_raw.fif", "events.tsv"], "7"),
    ):
        points, facts, _ = read([tmp_path / name for name in files], reading._replace(event=event))
        np.testing.assert_allclose(points, np.hstack(epochs["go"].get_data()).T, atol=1e-10)
        assert ("left out 1 epoch" in " ".join(facts["notes"])) == (len(files) == 2)
    with pytest.raises(ValueError, match="no event 'og'. Its events are: 1, 2, cue/go, cue/stop"):
        read([tmp_path / "a-epo.fif"], reading._replace(event="og"))
    course = dimflow.time_course(epochs["go"], k=10).set_index("time")["id"]
    assert course[:0.2].max() < 4 < 5 < course[0.4:0.6].min()


def test_a_cluster_is_found_where_the_sources_were_added(study):
    marks = [EdfAnnotation(onset, None, ["Go", "stop"][at % 2]) for at, onset in enumerate(ONSETS[:-3])]
    lines = ["path\tsubject"]
    for subject in range(9):
        lines.append(
            f"{write_edf(study.folder / f'{subject}.edf', evoked(subject), annotations=marks)}\t{subject}"
        )
    (study.folder / "task.tsv").write_text("\n".join(lines))
    epochs = {"events": ["go", "stop"], "tmin": -0.3, "tmax": 1}
    analyses = {"time_course": {"length": 0.2, "step": 0.1}, "scalp": {"sensors": 6}}
    study.config["datasets"]["eeg"] = {
        "kind": "recordings",
        "path": "task.tsv",
        "epochs": epochs,
        "analyses": analyses,
        "screen": False,
        "band": None,
    }
    study.run()
    assert study.table()["n"].nunique() == 1
    assert set(study.table("stats/time_course")["trials"]) == {11}
    passing = study.table("stats/time_course_clusters").query("p_bonferroni < 0.05").set_index("contrast")
    assert list(passing.index) == ["go - stop", "go - baseline"]
    assert passing["start"].between(0.1, 0.4).all()
    assert passing["stop"].between(0.6, 0.9).all()
    assert (study.table("stats/scalp_tests")["p_corrected"] < 0.05).mean() > 0.5
    assert "cut into epochs from -0.3 to 1 s" in html.unescape((study.results / "report.html").read_text())


def test_stages_from_each_kind_of_hypnogram(study):
    signals = np.hstack([microvolts(at, 10, dimension=size) for at, size in enumerate([6, 6, 2, 3, 2])])
    stages = ["W", "W", "N2", "?", "N2"]
    marks = [EdfAnnotation(10 * at, 10, stage) for at, stage in enumerate(stages)]
    for name in "abcd":
        write_edf(study.folder / f"{name}.edf", signals, annotations=marks if name == "d" else None)
    (study.folder / "a.txt").write_text("# scored\nStage\n" + "\r\n".join(stages))
    (study.folder / "b.csv").write_text("Onset;Stage\n0,0;w\n20;n2\n30;?\n40;n2\n")
    Edf([], annotations=marks).write(study.folder / "c-Hypnogram.edf")
    rows = zip("abcd", ["a.txt", "b.csv", "c-Hypnogram.edf", "n/a"], strict=True)
    (study.folder / "sleep.csv").write_text(
        "path,subject,hypnogram\n" + "".join(f"{name}.edf,{name},{file}\n" for name, file in rows)
    )
    study.config["datasets"] = {
        "sleep": {"kind": "recordings", "path": "sleep.csv", "stages": {"seconds": 10}},
        "one": {
            "kind": "recordings",
            "path": "c.edf",
            "stages": {"hypnogram": "c-Hypnogram.edf", "names": "n2"},
            "rank": 2,
        },
    }
    study.estimate()
    wide = study.table().query("dataset == 'sleep'").pivot(index="subject", columns="condition", values="id")
    np.testing.assert_allclose(wide[["W", "N2"]], [wide.loc["a", ["W", "N2"]]] * 4)
    assert wide.loc["a", "W"] > 4.5 > 3.5 > wide.loc["a", "N2"]
    assert study.table().query("dataset == 'one'")["condition"].tolist() == ["N2"]
    assert "the stretches marked ? are no condition" in study.output


def test_delays_recover_the_lorenz_attractor_from_one_channel(study):
    def lorenz(_, s):
        return [10 * (s[1] - s[0]), s[0] * (28 - s[2]) - s[1], s[0] * s[1] - 8 / 3 * s[2]]

    x = solve_ivp(lorenz, (0, 420), [1, 1, 20], t_eval=np.arange(20, 420, 0.01), rtol=1e-7).y[0]
    points, lag = dimflow.delay_embedding(x)
    # Fraser and Swinney's minimum lies at about 0.17 to 0.2.
    assert 14 <= lag <= 22
    pd.DataFrame({"x": x}).to_csv(study.folder / "x.csv", index=False)
    study.config |= {"estimators": ["twonn"], "k_values": [20]}
    study.config["datasets"]["x"] = {
        "kind": "matrix",
        "path": "x.csv",
        "delay": {"dimensions": 5, "lag": None},
    }
    study.estimate()
    [value] = study.table()["id"]
    assert value == pytest.approx(dimflow.estimate(points, "twonn", 20, temporal="auto")["id"][0])
    assert value == pytest.approx(2.06, abs=0.1)


def test_the_worked_examples_on_real_data(study, shared):
    page = (ROOT / "docs/studies.md").read_text().replace("path: ", f"path: {shared}/data/")
    study.config["datasets"] = yaml.safe_load(re.search(r"(?s)```yaml\n(study: examples.*?)```", page)[1])[
        "datasets"
    ]
    study.config["k_max"] = 10
    study.run()
    courses = study.table("stats/time_course")
    assert courses.query("dataset == 'motor'").groupby("condition")["subject"].nunique().to_dict() == {
        "T1": 6,
        "T2": 6,
    }
    assert set(courses.query("dataset == 'reaching'")["trials"]) == {112}
    force = mne.io.read_raw(next(shared.glob("data/gripforce_bids/**/*.vhdr")), verbose="error").get_data(
        "MOV_RIGHT"
    )[0]
    series = study.table("stats/windows_series")
    means = [force[round(1000 * time) - 500 : round(1000 * time) + 500].mean() for time in series["time"]]
    assert np.corrcoef(series["score"], means)[0, 1] > 0.99
    assert study.table("stats/scalp").groupby("item")["sensor"].nunique().eq(64).all()
