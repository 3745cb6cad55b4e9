"""Write one simulated EEG recording."""

from pathlib import Path
from typing import Any, NamedTuple

from dimflow.core.seeds import generator
from dimflow.io.job import Job, run
from dimflow.simulate.eeg import write_simulated_eeg


class Settings(NamedTuple):
    dimension: int
    channels: int
    seconds: int
    seed: list[Any]


def main(job: Job, output: Path, settings: Settings) -> None:
    head, noise = generator(*settings.seed[:-1]), generator(*settings.seed)
    write_simulated_eeg(output, settings.dimension, settings.channels, settings.seconds, head, noise)


if __name__ == "__main__":
    run(main)
