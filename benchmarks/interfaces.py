"""The features for designs, events and networks, through each interface, at a usual size and at ten times that."""

import subprocess
import tempfile
import warnings
from pathlib import Path

import inputs
import mne
import numpy as np
import torch
from controls import curved
from timing import Rows, seconds, timed

import dimflow
from workflow import COMMAND, timed_study

NETWORK = "import torch\nbuild = lambda: torch.nn.Sequential(*(torch.nn.Linear(64, 64) for _ in range(6)))"
GRID = {
    "estimators": ["mle"],
    "k_values": [20],
    "k_max": 20,
    "analyses": {"dimension": False, "intervals": False},
}


def _features(folder: Path, size: int) -> dict[str, tuple]:
    """For each: its call from Python, its arguments to `dimflow estimate`, and its dataset."""
    np.save(folder / "x.npy", points := curved(2500 * size, 64))
    np.save(folder / "series.npy", series := inputs.eeg()[: 7500 * size, :1])
    names = mne.channels.make_standard_montage("biosemi32").ch_names
    raw = mne.io.RawArray(1e-5 * inputs.eeg()[: 7500 * size, :32].T, mne.create_info(names, 250, "eeg"))
    raw.set_annotations(mne.Annotations(np.arange(1, 30 * size - 2, 1.5), 0, "go")).save(folder / "a_raw.fif")
    epochs = mne.Epochs(raw, tmin=-0.2, tmax=1, preload=True)
    lines = [f"{at}.npy\t{at // 2}\t{'ab'[at % 2]}\t{'pc'[at // 2 % 2]}" for at in range(20 * size)]
    (folder / "cohort.tsv").write_text("\n".join(["path\tsubject\tcondition\tgroup", *lines]))
    for at in range(len(lines)):
        np.save(folder / f"{at}.npy", curved(300 + at, 20))
    (folder / "net.py").write_text(NETWORK)
    exec(NETWORK, scope := {})
    torch.save((network := scope["build"]()).state_dict(), folder / "net.pt")
    matrix, recording = (
        {"kind": "matrix", "path": "x.npy"},
        {
            "kind": "recordings",
            "path": "a_raw.fif",
            "stride": 2,
        },
    )
    cut = recording | {"epochs": {"events": "go", "tmin": -0.2, "tmax": 1}}
    return {
        "`dimension`, 2,500 x 64": (
            lambda: dimflow.dimension(points),
            None,
            matrix | {"analyses": ["dimension"]},
        ),
        "Local estimates, the same": (
            lambda: dimflow.local_table(points),
            ["x.npy", "--local"],
            matrix | {"analyses": ["local"]},
        ),
        "Factor analysis, the same": (
            lambda: dimflow.factor_dimension(points),
            None,
            matrix | {"analyses": ["factors"]},
        ),
        "Six layers, the same": (
            lambda: dimflow.layer_dimensions(points, network),
            None,
            matrix | {"models": "net", "analyses": {"layers": {"untrained": False}}},
        ),
        "`compare`, the same": (
            lambda: dimflow.compare(points, points[:, :30]),
            None,
            matrix | {"models": "net", "analyses": ["compare"]},
        ),
        "Time course, 18 trials": (
            lambda: dimflow.time_course(epochs, stride=2),
            None,
            cut | {"analyses": ["time_course"]},
        ),
        "Scalp map, 30 s of 32 channels": (
            lambda: dimflow.scalp_dimensions(raw, stride=2),
            None,
            recording | {"analyses": ["scalp"]},
        ),
        "Delays, 7,500 samples": (
            lambda: dimflow.estimate(dimflow.delay_embedding(series).points, "mle", 20, temporal="auto"),
            None,
            {"kind": "matrix", "path": "series.npy", "delay": True},
        ),
        "A mixed design, 10 subjects": (None, None, {"kind": "matrix", "path": "cohort.tsv"}),
    }


def interfaces() -> Rows:
    warnings.simplefilter("ignore")
    mne.set_log_level("error")
    times: dict[str, dict[str, list[float]]] = {}
    for size in 1, 10:
        with tempfile.TemporaryDirectory() as name:
            for at, (feature, (call, arguments, dataset)) in enumerate(_features(Path(name), size).items()):
                own = times.setdefault(feature, {"Python": [], "Command": [], "Workflow": []})
                own["Python"] += [timed(call, 1)[0]] if call else []
                command = [COMMAND, "estimate", *(arguments or ())]
                own["Command"] += (
                    [
                        timed(
                            lambda command=command, name=name: subprocess.run(
                                command, cwd=name, check=True, capture_output=True
                            ),
                            1,
                        )[0]
                    ]
                    if arguments
                    else []
                )
                models = {"net": {"source": "net.py:build", "weights": "net.pt"}}
                own["Workflow"].append(
                    timed_study(Path(name), GRID | {"models": models, "datasets": {f"d{at}": dataset}})
                )
    return [
        {"Feature": feature} | {way: "; ".join(map(seconds, pair)) for way, pair in own.items()}
        for feature, own in times.items()
    ]
