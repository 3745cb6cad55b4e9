"""Its part of the methods paragraph."""

from collections.abc import Iterator

from dimflow.kinds.catalog import Done
from dimflow.kinds.population.settings import Settings


def describe(dataset: Settings, done: Done) -> Iterator[str]:
    account, steps = done.accounts[0], f", counted in bins of {dataset.bin:g} s" if dataset.bin else ""
    if dataset.match_rate:
        steps += (
            f", thinned at random to {dataset.match_rate:g} spikes a unit and"
            f" {'second' if account['unit'] == 's' else 'bin'}"
        )
    if dataset.smooth:
        steps += f", smoothed{' within trials' * account['trials']}"
        steps += f" by a Gaussian of SD {dataset.smooth:g} {account['unit']}"
    yield f"each time bin of {done.width} active units{steps}{', z-scored' * dataset.zscore} was a sample."
