"""How often a nuisance fakes a difference between two halves of real EEG, and how often a true change is found.

Each case is a study of nine subjects, run through the workflow. One half of each recording is altered.
"""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from copy import copy
from functools import partial
from itertools import product
from pathlib import Path

import inputs
import mne
import numpy as np
import pandas as pd
import yaml
from numpy.random import Generator
from timing import Rows

from dimflow.stats.confounds import table as confounds
from dimflow.stats.results import Results
from dimflow.stats.wilcoxon import table as wilcoxon

SUBJECTS = ("S001", "S002", "S003", "S004", "S015", "S026", "S042", "S070", "S079")
CASES = 100
Change = Callable[[mne.io.BaseRaw, Generator], mne.io.BaseRaw]


def _plus(make: Callable[[np.ndarray, Generator], np.ndarray]) -> Change:
    return lambda raw, random: raw.apply_function(lambda data: data + make(data, random), channel_wise=False)


def _noise(size: float) -> Change:
    return _plus(lambda data, random: size * 1e-6 * random.normal(size=data.shape))


def _mains(size: float) -> Change:
    def hum(data: np.ndarray, random: Generator) -> np.ndarray:
        phases = 2 * np.pi * 50 * np.arange(data.shape[1]) / 160 + random.normal(0, 0.3, (len(data), 1))
        return size * 1e-6 * random.uniform(0.5, 1.5, (len(data), 1)) * np.sin(phases)

    return _plus(hum)


def _ica(count: int, raw: mne.io.BaseRaw, random: Generator) -> mne.io.BaseRaw:
    fit = mne.preprocessing.ICA(15, rng=random, max_iter=50).fit(raw.copy().filter(1, None), decim=2)
    return fit.apply(raw, exclude=list(range(count)))


def _interpolated(count: int, raw: mne.io.BaseRaw, random: Generator) -> mne.io.BaseRaw:
    raw.info["bads"] = list(random.choice(raw.ch_names, count, replace=False))
    return raw.interpolate_bads(origin=(0, 0, 0))


def _sources(count: int, size: float, raw: mne.io.BaseRaw, random: Generator) -> mne.io.BaseRaw:
    """Further sources with a channel's own spectrum, each seen by a smooth patch of the scalp."""
    places = np.array([one["loc"][:3] for one in raw.info["chs"]])
    centres, turns = places[random.choice(len(places), count, replace=False)], random.normal(size=(count, 3))
    apart = places[:, None] - centres
    mixing = np.sum(apart * turns, axis=2) * np.exp(-np.sum(apart**2, axis=2) / 0.05**2)
    spectra = np.fft.rfft(raw.get_data()[random.choice(np.arange(40, 60), count)])
    signals = np.fft.irfft(spectra * np.exp(2j * np.pi * random.random(spectra.shape)), raw.n_times)
    return _plus(lambda *_: mixing / np.linalg.norm(mixing, axis=0) @ signals * size)(raw, random)


def _strongest(count: int, raw: mne.io.BaseRaw, random: Generator) -> mne.io.BaseRaw:
    """So many of the recording's own principal components, over the same sensor noise."""
    axes = np.linalg.eigh(np.cov(raw.get_data()))[1][:, -count:]
    return _noise(1)(raw.apply_function(lambda data: axes @ axes.T @ data, channel_wise=False), random)


BASE = "8 principal sources"
CHANGES: dict[str, Change] = {
    "Nothing": lambda raw, _: raw,
    "Three times the gain": _plus(lambda data, _: 2 * data),
    "Another sampling rate": lambda raw, _: raw.resample(200),
    **{f"White noise of {size} µV": _noise(size) for size in (1, 2, 5)},
    **{f"Mains of {size} µV": _mains(size) for size in (5, 10, 20)},
    "An average reference": lambda raw, _: raw.set_eeg_reference(),
    "T9 and T10 as the reference": lambda raw, _: raw.set_eeg_reference(["T9", "T10"]),
    **{f"{count} of 15 ICA components removed": partial(_ica, count) for count in (1, 4)},
    **{f"{count} of 64 channels interpolated": partial(_interpolated, count) for count in (2, 6)},
    "**16 weak sources added (simulated)**": partial(_sources, 16, 0.4),
    **{
        f"**{count} of its principal sources, against 8**": partial(_strongest, count)
        for count in (10, 12, 16)
    },
    BASE: partial(_strongest, 8),
}


def write_halves(folder: Path, changes: dict[str, Change], run: int = 1) -> Path:
    """A table of both halves of each subject's recording, under each change."""
    random, lines = np.random.default_rng(run), ["path\tsubject\tcondition"]
    for subject in SUBJECTS:
        raw = mne.io.read_raw(inputs.published("eegmmidb", f"{subject}/{subject}R0{run}.edf"), preload=True)
        mne.datasets.eegbci.standardize(raw)
        raw.set_montage("spherical_1005")
        for (at, change), half in product(enumerate(changes.values()), (0, 1)):
            name = f"{subject}_{at}_{half}_raw.fif"
            change(raw.copy().crop(30 * half, 30 * half + 29.9), random).save(folder / name, overwrite=True)
            lines.append(f"{name}\t{subject}\t{at}_{half}")
    (folder / "halves.tsv").write_text("\n".join(lines))
    return folder / "halves.tsv"


def _cases(results: Results, change: int, base: int, random: Generator) -> pd.DataFrame:
    """Each case draws anew which half of each subject is the altered one."""
    estimates, items, verdicts = results.estimates, results.table("items"), []
    results.datasets["eeg"]["conditions"] = ["altered", "plain"]
    for _ in range(CASES):
        halves = dict(zip(SUBJECTS, random.integers(2, size=len(SUBJECTS)), strict=True))

        def case(rows: pd.DataFrame, halves: dict[str, int] = halves) -> pd.DataFrame:
            half = rows["subject"].map(halves)
            wanted = {
                "altered": f"{change}_" + half.astype(str),
                "plain": f"{base}_" + (1 - half).astype(str),
            }
            return pd.concat(
                rows[rows["condition"] == own].assign(condition=name) for name, own in wanted.items()
            )

        tables = {"items": case(items)}
        own = copy(results)
        own.estimates, own.table = case(estimates), tables.__getitem__
        tables["confounds"] = confounds(own)
        verdicts.append(wilcoxon(own))
    return pd.concat(verdicts)


def tally(folder: Path) -> Rows:
    made = folder / "results/halves"
    results, rows = Results(made / "provenance.json", made / "estimates.tsv", [made / "items.tsv"]), []
    for at, name in enumerate(list(CHANGES)[:-1]):
        tests = _cases(
            results, at, list(CHANGES).index(BASE) * ("against 8" in name), np.random.default_rng(at)
        )
        shares = {
            verdict: f"{tests['verdict'].str.startswith(verdict).mean():.0%}"
            for verdict in ("different", "confounded")
        }
        rows.append({"One half has": name, "Shift": f"{tests['difference'].mean():+.2f}"} | shares)
    return rows


def measure(folder: Path, run: int) -> None:
    mne.set_log_level("error")
    warnings.simplefilter("ignore")
    dataset = {"kind": "recordings", "path": str(write_halves(folder, CHANGES, run))}
    config = {
        "study": "halves",
        "estimators": ["mle"],
        "k_values": [20],
        "k_max": 20,
        "datasets": {"eeg": dataset},
    }
    (folder / "config.yaml").write_text(
        yaml.safe_dump(config | {"analyses": {"dimension": False, "intervals": False}})
    )
    command = [Path(sys.executable).with_name("dimflow"), "run", "--", "results/halves/estimates.tsv"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def nuisances() -> Rows:
    """The thresholds were set on the recordings with eyes open. Those with eyes closed are a check."""
    tables = []
    for run, eyes in (1, "open"), (2, "closed"):
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), run)
            tables.append(
                pd.DataFrame(tally(Path(folder))).set_index("One half has").add_suffix(f", eyes {eyes}")
            )
    return pd.concat(tables, axis=1).reset_index().to_dict("records")
