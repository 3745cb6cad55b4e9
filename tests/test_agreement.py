"""The command, Python and the workflow give one answer for one file."""

import io
import sys

import mne
import numpy as np
import pandas as pd
import pytest
from made_up import SCALP, cloud, microvolts

import dimflow
from dimflow import cli

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
COMPARED = ["id", "n", "duplicates", "isolated", "near_duplicates", "bursts"]


def a_table(folder, name, rng):
    points = cloud(rng.integers(1000), rng.integers(150, 400), rng.integers(2, 6), rng.integers(6, 12))
    points = np.vstack(
        [points, points[: rng.integers(3)], points[5 : 5 + rng.integers(3)].astype(np.float16)]
    )
    points[rng.integers(100, size=rng.integers(3)), 1] = -9999
    frame = pd.DataFrame(points).add_prefix("f").assign(subject=rng.choice(["007", "NA", "#1"], len(points)))
    separator, decimal = [(",", "."), (";", ","), ("\t", "."), ("|", ".")][rng.integers(4)]
    text = frame.to_csv(sep=separator, decimal=decimal, index=bool(rng.integers(2)), lineterminator="\r\n")
    (folder / f"{name}.csv").write_text(rng.choice(["", "\ufeffA title\r\n\r\n"]) + text)
    keys = {"temporal": str(rng.choice(["none", "auto"])), "metric": str(rng.choice(["euclidean", "cosine"]))}
    flags = [part for key, value in keys.items() for part in (f"--{key}", value)]
    return (
        {"kind": "matrix", "path": f"{name}.csv"} | keys,
        flags,
        lambda: dimflow.estimate(frame, "mle", 10, **keys),
    )


def a_recording(folder, name, rng):
    signals = np.vstack([microvolts(rng.integers(1000), 10, memory=0.8), rng.normal(size=2500)]) * 1e-6
    info = mne.create_info(
        [*SCALP, "heart"], 250, ["eeg"] * 5 + [str(rng.choice(["eeg", "mag"]))] * 3 + ["ecg"]
    )
    raw = mne.io.RawArray(
        signals.astype(np.float32), info, first_samp=int(rng.integers(500)), verbose="error"
    )
    raw.info["bads"] = ["Fz"] * rng.integers(2)
    raw.set_annotations(mne.Annotations([rng.uniform(2, 7)], [rng.random()], ["BAD_move"]))
    raw.save(folder / f"{name}_raw.fif", verbose="error")
    # Python neither filters nor z-scores.
    dataset = {"kind": "recordings", "path": f"{name}_raw.fif", "band": None}
    spreads = raw.get_data(reject_by_annotation="omit", verbose="error").std(axis=1, keepdims=True)
    scaled = raw.copy().apply_function(lambda values: values / spreads, "all", channel_wise=False)
    return dataset, ["--band", "none"], lambda: dimflow.estimate(scaled, "mle", 10)


def some_spikes(folder, name, rng):
    trains = [np.sort(rng.uniform(0, 60, rng.integers(500, 2000))) for _ in range(8)]
    spikes = pd.DataFrame([(unit, time) for unit, train in enumerate(trains) for time in train])
    header = [["unit", "time"], ["Cluster_ID", "Spike Times"], ["neuron", "time (s)"]][rng.integers(3)]
    spikes.sample(frac=1, random_state=0).to_csv(folder / f"{name}.csv", header=header, index=False)
    counts = dimflow.bin_spikes(trains, 0.1, smooth=0.1)
    dataset = {"kind": "population", "path": f"{name}.csv", "bin": 0.1, "smooth": 0.1}
    return (
        dataset,
        ["--bin", "0.1", "--smooth", "0.1"],
        lambda: dimflow.estimate(counts, "mle", 10, temporal="auto"),
    )


def test_on_files_drawn_at_random(study, monkeypatch, capsys):
    makers = [a_table] * 8 + [a_recording] * 3 + [some_spikes] * 2
    drawn = {
        f"d{at}": make(study.folder, f"d{at}", np.random.default_rng(at)) for at, make in enumerate(makers)
    }
    study.config["datasets"] = {name: dataset for name, (dataset, _, _) in drawn.items()}
    cells = study.cells()
    monkeypatch.chdir(study.folder)
    monkeypatch.setattr(cli, "collect_rarely", lambda: None)
    for name, (dataset, flags, from_python) in drawn.items():
        capsys.readouterr()
        monkeypatch.setattr(
            sys, "argv", ["dimflow", "estimate", dataset["path"], "-k", "10", "--estimator", "mle", *flags]
        )
        cli.main()
        for table in pd.read_csv(io.StringIO(capsys.readouterr().out), sep="\t"), from_python():
            np.testing.assert_allclose(
                table.reindex(columns=COMPARED, fill_value=0), cells[name][COMPARED], rtol=1e-4, err_msg=name
            )
    assert sum(cell["isolated"][0] for cell in cells.values()) > 0
