# The inputs that depend on the config. The user's own files are `ancient`, since a fingerprint covers their contents.
import json

from snakemake.checkpoints import Checkpoint

from dimflow.study.jobs import UNSPEAKABLE

# Over this many items, a dataset's estimates depend on its arrays only through its index.
MOST_LINKED = 64


def item_of(wildcards):
    return wildcards.get("item", "all")


def files_of_item(wildcards):
    view = VIEWS[wildcards.dataset]
    if view.dataset.source == "simulated_eeg":
        return expand(rules.simulate.output.recording, dataset=view.origin, item=wildcards.item)
    return STUDY.files(wildcards.dataset, item_of(wildcards))


def behind_the_list(wildcards):
    """Where an item's files are given in a list: those files, or the record of their download."""
    view, item = VIEWS[wildcards.dataset], item_of(wildcards)
    if view.published:
        return expand(rules.download.output, dataset=view.name, item=item)
    given = STUDY.files(view.name, item)
    return [file for file in view.items[item].files if file not in given and not UNSPEAKABLE.search(file)]


def images_of_item(name):
    def path(wildcards):
        item = wildcards.get("item") or next(iter(VIEWS[wildcards.dataset].items))
        reading = rules.read_images if item == "all" else rules.read_images_of_item
        return reading.output[name].format(dataset=wildcards.dataset, item=item)

    return path


def local_model(wildcards):
    source = STUDY.config.models[wildcards.representation].source
    return [source] if Path(source, "config.json").is_file() and not UNSPEAKABLE.search(source) else []


def files_of_own_model(wildcards):
    own = STUDY.config.models[wildcards.representation].is_own
    return [
        file for file in STUDY.model_files(wildcards.representation) if own and not UNSPEAKABLE.search(file)
    ]


def fetched_model(user):
    def record(wildcards):
        if STUDY.model_files(wildcards.representation):
            return []
        return expand(rules.download_model.output, **{"item": "all", **wildcards}, user=user)

    return record


def points_of_item(name):
    """Both protocols of a time series read the same points."""
    return lambda wildcards: (
        f"<results>/points/{VIEWS[wildcards.dataset].owner}/{wildcards.get('representation', 'raw')}/{wildcards.item}/{name}"
    )


def where_bursts_go(path):
    """An input that only a raw series needs, and only if its bursts are left out."""

    def paths(wildcards):
        view = VIEWS[wildcards.dataset]
        needed = (
            view.temporal == "auto"
            and view.dataset.screen
            and wildcards.get("representation", "raw") == "raw"
        )
        return [path(wildcards)] if needed else []

    return paths


def timescale_of_item(wildcards):
    return rules.timescale.output.record.format(dataset=VIEWS[wildcards.dataset].owner, item=wildcards.item)


def timescales_of_dataset(wildcards):
    view = VIEWS[wildcards.dataset]
    return expand(rules.timescale.output.record, dataset=view.owner, item=view.items)


def items_of_dataset(wildcards):
    return STUDY.items(wildcards.dataset)


def plan_of_dataset(wildcards):
    dataset = wildcards["dataset"]
    return expand(rules.plan.output, dataset=dataset) if VIEWS[dataset].planned else []


def wait_for_plan(wildcards):
    if VIEWS[wildcards["dataset"]].planned:
        # This is `checkpoints.plan`, which a module lacks while one of its other rules is being overridden.
        Checkpoint(rules.plan.rule, checkpoints).get(dataset=wildcards["dataset"])
    return plan_of_dataset(wildcards)


@cache
def read_plan(path, changed):
    return json.loads(Path(path).read_bytes())


def planned_search(wildcards):
    plans = [read_plan(path, Path(path).stat().st_mtime_ns) for path in wait_for_plan(wildcards)]
    return STUDY.neighbors(
        *(wildcards[name] for name in ("dataset", "representation", "item")), *plans
    ).settings


def arrays_of_items(wildcards):
    view, representation = VIEWS[wildcards.dataset], wildcards.representation
    searches = expand(
        rules.neighbors.output, dataset=view.name, representation=representation, item=view.items
    )
    return searches + expand(
        f"<results>/points/{view.owner}/{representation}/{{item}}/points.npy", item=view.items
    )


def searches_of_dataset(wildcards):
    wait_for_plan(wildcards)
    return arrays_of_items(wildcards)


def arrays_of_dataset(wildcards):
    return arrays_of_items(wildcards) if len(VIEWS[wildcards.dataset].items) <= MOST_LINKED else []


def indices_compared(wildcards):
    return [
        rules.index.output[0].format(dataset=name, representation=model)
        for name, model in STUDY.compared(wildcards.dataset)
    ]
