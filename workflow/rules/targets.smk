# What the config asks for, as files.
from collections import namedtuple

from dimflow.estimators.catalog import ks_for
from dimflow.study.checksums import save_checksums
from dimflow.study.jobs import list_file

Target = namedtuple("Target", "stage wildcards outputs fingerprint")


def target(stage, of=None, **wildcards):
    maker = of or getattr(rules, stage)
    outputs = [str.format(pattern, **wildcards) for pattern in maker.output]
    return Target(stage, wildcards, outputs, or_exit(maker.params.fingerprint, wildcards))


def targets_of(dataset):
    view = VIEWS[dataset]
    is_images = view.dataset.kind == "images"
    for item in view.items if view.owner == dataset else ():
        if is_images or view.dataset.models:
            reading = rules.read_images if item == "all" else rules.read_images_of_item
            yield target("read_images", reading, dataset=dataset, item=item)
        if view.dataset.has_raw:
            yield target("preprocess", rules.pixels if is_images else None, dataset=dataset, item=item)
        yield from (
            target("embed", dataset=dataset, representation=name, item=item)
            for name in view.representations
            if name != "raw"
        )
        yield from [target("timescale", dataset=dataset, item=item)] if view.planned else ()
    yield from [target("plan", dataset=dataset)] if view.planned else ()
    for name in view.representations:
        where = {"dataset": dataset, "representation": name}
        yield from (target("neighbors", **where, item=item) for item in view.items)
        yield target("index", **where)
        for estimator in STUDY.config.estimators:
            for k in ks_for(estimator, STUDY.config.k_values):
                yield target("estimate", **where, estimator=estimator, k=str(k or "none"))
        yield from (target("analyze", **where, analysis=one) for one in view.analyses if one not in OWN_RULES)
        yield from [target("layers", **where)] if "layers" in view.analyses and name != "raw" else ()
    yield from [target("compare", dataset=dataset)] if "compare" in view.analyses else ()


def stored(jobs):
    """What follows a dataset's plan is named only once that is made, which keeps the first graph small."""
    cut = next((at for at, job in enumerate(jobs) if job.stage == "plan"), len(jobs))
    before, after = ([path for job in part for path in job.outputs] for part in (jobs[:cut], jobs[cut:]))
    return before + [lambda wildcards: wait_for_plan(jobs[cut].wildcards) + after[1:]] * bool(after)


def downloads():
    for job in JOBS:
        if job.stage == "preprocess" and VIEWS[job.wildcards["dataset"]].published:
            yield from expand(rules.download.output, **job.wildcards)
        if job.stage == "embed" and not STUDY.model_files(job.wildcards["representation"]):
            yield from expand(rules.download_model.output, **job.wildcards, user="embed")


def summaries():
    return [*rules.report.output, *rules.collect.output, *rules.stats.output, *rules.plots.output]


BY_DATASET = [list(targets_of(name)) for name in VIEWS] + [
    [target("experiment", experiment=name) for name in SUMMARY.experiments]
]
JOBS, STORED = [job for jobs in BY_DATASET for job in jobs], [
    file for jobs in BY_DATASET for file in stored(jobs)
]
DESCRIPTION = list_file(
    SUMMARY.description() | {"jobs": [job._replace(outputs=job.outputs[0]) for job in JOBS]}
)
save_checksums()
