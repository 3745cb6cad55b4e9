"""A recorded or simulated population, as points."""

from pathlib import Path

import numpy as np

from dimflow.core.arrays import FloatArray, as_points
from dimflow.core.errors import InputError
from dimflow.core.points import Facts, Points, Population, segments_of
from dimflow.core.seeds import generator
from dimflow.io.matrices import with_covariates
from dimflow.kinds.delays import with_delays
from dimflow.kinds.population import Reading
from dimflow.kinds.population.binning import smoothed
from dimflow.kinds.population.files import read_population
from dimflow.simulate import populations


def read(files: list[Path], reading: Reading, threads: int | None = None) -> Points:
    source, random, more = reading.source, generator(*reading.seed), Facts()
    if source is None:
        population = read_population(files[0], reading)
    elif source.endswith("_network"):
        from dimflow.simulate.networks import network_population, train_network

        seed = int(random.integers(2**31))
        network = train_network(source.removesuffix("_network"), reading.rank, units=reading.units, seed=seed)
        population, more["network"] = network_population(network, seed)
    else:
        population = getattr(populations, source)(reading.units, random)
    if reading.match_rate:
        population = _thinned(population, reading.match_rate, random)
    points, facts, _ = to_points(population, reading.smooth, reading.zscore)
    facts = with_covariates(facts | more, reading.covariates, list(map(len, population.pieces)))
    return with_delays(Points(points, facts), reading.delay)


def _mean_rate(activity: FloatArray, population: Population) -> float:
    """Of the active units: a second, or a bin where the bins' length is unknown."""
    return float(activity[:, np.ptp(activity, axis=0) > 0].mean(dtype=np.float64)) * (population.rate or 1)


def _thinned(population: Population, rate: float, random: np.random.Generator) -> Population:
    """Spikes are deleted at random, which leaves Poisson counts Poisson."""
    counts = as_points(np.concatenate(population.pieces))
    if (counts < 0).any() or (counts % 1).any():
        raise InputError("'match_rate' deletes spikes, and these values are not counts. Remove it.")
    if rate > 1.01 * (own := _mean_rate(counts, population)):
        raise InputError(f"its rate is only {own:.3g}, below the {rate:g} asked for. Lower 'match_rate'.")
    kept = [
        random.binomial(piece.astype(int), min(rate / own, 1)).astype(np.float32)
        for piece in population.pieces
    ]
    return population._replace(pieces=kept)


def to_points(population: Population, smooth: float | None, zscore: bool) -> Points:
    """`smooth` is in seconds where the rate is known, and in bins otherwise."""
    sd = smooth and smooth * (population.rate or 1)
    raw = as_points(np.concatenate(population.pieces))
    lengths = [len(piece) for piece in population.pieces]
    active = np.ptp(raw, axis=0) > 0
    if not active.any():
        raise InputError("every unit is silent or constant. Check that the right data was loaded.")
    points = np.concatenate(
        [smoothed(piece, sd) for piece in np.split(raw[:, active], np.cumsum(lengths)[:-1])]
    )
    if zscore:
        points = (points - points.mean(axis=0)) / points.std(axis=0)
    names, trials = np.array(population.units), f" in {len(lengths)} trials" * population.trials
    facts: Facts = {
        "taken": f"taking time bins as samples: {len(points)}{trials} x {points.shape[1]} units",
        "rate": population.rate,
        "segments": segments_of(lengths),
        "trials": population.trials,
        "channels": names[active].tolist(),
        "anonymous_channels": True,
        "nuisances": {"units": int(active.sum())}
        | ({"rate": _mean_rate(raw, population)} if (raw >= 0).all() else {}),
        "dropped_channels": population.dropped_units | dict.fromkeys(names[~active].tolist(), "silent"),
        "onsets": population.onsets,
        "notes": list(population.notes),
        "row_facts": population.row_facts,
        "account": {"trials": population.trials, "unit": "s" if population.rate else "bins"},
    }
    return Points(points, facts)
