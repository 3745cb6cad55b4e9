"""Draw one simulated point set."""

from dimflow.job import Job, run
from dimflow.preprocess.synthetic import generate
from dimflow.seeds import generator


def main(job: Job) -> None:
    shape = job["source"], job["samples"], job["dimension"], job["ambient_dim"], job["noise"]
    job.finish_points(generate(*shape, generator(*job["seed"])), {})


run(main)
