"""Write one simulated EEG recording."""

from dimflow.job import Job, run
from dimflow.preprocess.simulated_eeg import write_simulated_eeg
from dimflow.seeds import generator


def main(job: Job) -> None:
    head, noise = generator(*job["seed"][:-1]), generator(*job["seed"])
    write_simulated_eeg(job.output, job["dimension"], job["channels"], job["seconds"], head, noise)


run(main)
