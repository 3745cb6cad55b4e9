"""Read an image set, and store the chosen images: their pixels, or for a folder their paths."""

from dimflow.job import Job, run
from dimflow.preprocess.image_folders import ImageFiles
from dimflow.preprocess.image_sets import read_images
from dimflow.preprocess.images import choose
from dimflow.seeds import generator
from dimflow.store import save_arrays


def main(job: Job) -> None:
    images, labels, strays, notes = read_images(
        job.files, job["bundled"], job["split"], job["key"], job["labels"], job["exclude"]
    )
    rows = choose(images, job["skip"], job["samples"], generator(*job["seed"]))
    if not isinstance(chosen := images[rows], ImageFiles):
        save_arrays(job.output.parent, images=chosen)
    row_facts = {"row": rows.tolist()} | ({} if labels is None else {"label": labels[rows].tolist()})
    facts = {
        "rows": len(rows),
        "available": len(images),
        **{key: getattr(chosen, key, None) for key in ("paths", "pages", "span")},
        "strays": strays,
        "notes": notes,
    }
    job.finish(facts | {"checksums": job.checksums(), "row_facts": row_facts})


run(main)
