"""Simulated EEG of known dimension: independent autocorrelated sources, mixed into channels."""

from itertools import pairwise
from pathlib import Path

import numpy as np
from edfio import Edf, EdfSignal, Recording

RATE = 250
MEMORY = 0.95
MICROVOLTS = 20


def write_simulated_eeg(
    path: Path,
    dimension: int,
    channels: int,
    seconds: int,
    head: np.random.Generator,
    noise: np.random.Generator,
) -> None:
    """`head` draws the mixing, which a subject keeps across conditions; `noise` draws the sources."""
    mixing = np.linalg.qr(head.standard_normal((channels, channels))).Q[:, :dimension]
    sources = noise.standard_normal((dimension, (seconds + 1) * RATE))
    # SciPy's filter would take longer to import than this takes to run.
    for before, now in pairwise(sources.T):
        now += MEMORY * before
    signals = mixing @ sources[:, RATE:]
    signals *= MICROVOLTS / signals.std()
    labelled = [
        EdfSignal(signal, RATE, label=f"E{number}", physical_dimension="uV")
        for number, signal in enumerate(signals, 1)
    ]
    Edf(labelled, recording=Recording(equipment_code="simulated")).write(path)
