"""Read an image set, and store the chosen images."""

from dimflow.job import Job, run
from dimflow.preprocess import bundled_images
from dimflow.preprocess.image_files import read_image_files
from dimflow.preprocess.images import choose
from dimflow.seeds import generator
from dimflow.store import save_arrays


def main(job: Job) -> None:
    bundled = job["bundled"]
    images, labels = (
        getattr(bundled_images, bundled)() if bundled else read_image_files(job.files, job["split"])
    )
    rows = choose(images, job["skip"], job["samples"], generator(*job["seed"]))
    save_arrays(job.output.parent, images=images[rows])
    columns = {"row": rows.tolist()} | ({} if labels is None else {"label": labels[rows].tolist()})
    job.finish(
        {"rows": len(rows), "available": len(images), "checksums": job.checksums(), "row_facts": columns}
    )


run(main)
