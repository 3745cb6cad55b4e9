"""Draw one simulated point set."""

from dimflow.job import Job, run
from dimflow.preprocess.synthetic import five_manifolds, generate
from dimflow.seeds import generator


def main(job: Job) -> None:
    random = generator(*job["seed"])
    if job["source"] == "five_manifolds":
        points, dimensions = five_manifolds(job["samples"], random)
        job.finish_points(points, {"row_facts": {"dimension": dimensions.tolist()}})
    else:
        shape = job["source"], job["samples"], job["dimension"], job["ambient_dim"], job["noise"]
        job.finish_points(generate(*shape, random), {})


run(main)
