"""Turn a recorded or simulated population into points."""

from typing import Any

from dimflow.job import Job, run
from dimflow.preprocess import simulated_populations
from dimflow.preprocess.table_items import prepare_population
from dimflow.seeds import generator


def main(job: Job) -> None:
    source, random, more = job["source"], generator(*job["seed"]), {}
    population: Any
    if source is None:
        population = job.files[0]
    elif source.endswith("_network"):
        from dimflow.preprocess.networks import network_population, train_network

        seed = int(random.integers(2**31))
        network = train_network(source.removesuffix("_network"), job["rank"], units=job["units"], seed=seed)
        population, more["network"] = network_population(network, seed)
    else:
        population = getattr(simulated_populations, source)(job["units"], random)
    points, facts = prepare_population(population, job.settings)
    job.finish_points(points, facts | more | {"checksums": job.checksums()})


run(main)
