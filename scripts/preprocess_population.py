"""Turn a recorded or simulated population into points."""

from pathlib import Path

from dimflow.job import Job, log, run
from dimflow.preprocess import simulated_populations
from dimflow.preprocess.matrices import read_covariates
from dimflow.preprocess.population_files import read_population
from dimflow.preprocess.populations import to_points
from dimflow.seeds import generator


def main(job: Job) -> None:
    source, random, more = job["source"], generator(*job["seed"]), {}
    if source is None:
        population = read_population(job.files[0], job["key"], job["bin"], job["rate"], job["trial_length"])
    elif source.endswith("_network"):
        from dimflow.preprocess.networks import network_population, train_network

        seed = int(random.integers(2**31))
        network = train_network(source.removesuffix("_network"), job["rank"], units=job["units"], seed=seed)
        population, more["network"] = network_population(network, seed)
    else:
        population = getattr(simulated_populations, source)(job["units"], random)
    points, facts = to_points(population, job["smooth"], job["zscore"])
    if job["covariates"]:
        facts["row_facts"] = facts["row_facts"] | read_covariates(
            Path(job["covariates"]), list(map(len, population.pieces))
        )
    trials = f" in {len(population.pieces)} trials" if population.trials else ""
    log.info(
        "%d time bins%s x %d units; %d silent units dropped",
        len(points),
        trials,
        points.shape[1],
        len(facts["dropped_channels"]),
    )
    job.finish_points(points, facts | more | {"checksums": job.checksums()})


run(main)
