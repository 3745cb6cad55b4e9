"""A methods paragraph. Each sentence comes from the records of jobs that ran, or from the tables that they made."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from dimflow.core.errors import counted, in_words
from dimflow.estimators.catalog import ESTIMATORS
from dimflow.io.searches import LEFT_OUT
from dimflow.kinds.catalog import Done, described, of_its_kind
from dimflow.kinds.settings import Dataset
from dimflow.paper.evidence import extent
from dimflow.stats.nuisances import NUISANCES
from dimflow.stats.results import Results


def methods(results: Results, analyses: list[str]) -> str:
    # Datasets that were treated alike share a sentence.
    treated = defaultdict(list)
    for name, dataset in results.config["datasets"].items():
        treated[" ".join(_treatment(results, name, of_its_kind(dataset)))].append(results.title(name))
    sentences = [f"In {in_words(names)}, {text}" for text, names in treated.items()]
    return " ".join([_estimators(results), *sentences, *filter(None, analyses), *_statistics(results)])


def _estimators(results: Results) -> str:
    rows, by_ks = results.estimates, defaultdict(list)
    for name, own in rows.groupby("estimator", sort=False):
        by_ks[tuple(k for k in own["k"].unique() if k)].append(ESTIMATORS[str(name)].described)
    parts = [in_words(names) + (f", at k = {in_words(ks)}" if ks else "") for ks, names in by_ks.items()]
    linear = {
        "lpca",
        "fishers",
        "fci",
        *(name for name, entry in ESTIMATORS.items() if entry.module == "projective"),
    }
    exact = " Nearest neighbours were found exactly." * (not linear.issuperset(rows["estimator"]))
    return (
        f"Intrinsic dimension was estimated with dimflow {results.provenance['versions']['dimflow']} by"
        f" {'; and by '.join(parts)}.{exact} Repeated points were counted once, and any random choice used seed"
        f" {results.config['seed']}."
    )


def _treatment(results: Results, name: str, dataset: Dataset) -> Iterator[str]:
    rows = results.estimates.query("dataset == @name and representation == @results.plainest(@name)")
    sizes = extent(rows["n"], 0), extent(rows["ambient_dim"], 0)
    yield from described(dataset, Done(results.ran(name, "preprocess"), rows["item"].nunique(), *sizes))
    yield from _models(
        results, name, "resized" if getattr(dataset, "model_input", "") == "raw" else "original"
    )
    if dataset.metric == "cosine":
        yield "Each point was normalised to unit length."
    views = results.names(origin=name, band="")
    for view in views:
        own = " ".join([*_in_time(results, view, dataset), *_screening(results, view)])
        yield from [f"For {view}, {own[0].lower()}{own[1:]}" if len(views) > 1 else own] if own else []
    if len(queried := rows[rows["queries"] < rows["n"]]):
        names = [ESTIMATORS[one].title for one in queried["estimator"].unique()]
        yield (
            f"{in_words(names)} used {extent(queried['queries'], 0)} random points, each searched against all."
        )


def _models(results: Results, name: str, which: str) -> Iterator[str]:
    for model in (entry for entry in results.provenance["embeddings"] if entry["dataset"] == name):
        details = [
            model["embedding"],
            f"revision {model['commit'][:7]}" if model["commit"] else "",
            f"at {model['image_size']} px" if model["image_size"] else "",
            "mixed float16" if model["float16"] else "float32",
        ]
        what = f"{which} images" if model["stimuli"] == "images" else model["stimuli"]
        yield f"The {what} were embedded with {model['source']} ({', '.join(filter(None, details))})."


def _in_time(results: Results, view: str, dataset: Dataset) -> Iterator[str]:
    if not results.protocol(view):
        return
    used, [plan] = results.estimates.query("dataset == @view"), results.ran(view, "plan")
    windows, stride, n = used["theiler_window"], plan["stride"], extent(used["n"], 0)
    corrected = results.datasets[view]["temporal"] == "auto"
    if not corrected:
        yield "No correction was made for neighbours in time."
    elif dataset.draws_its_samples:
        yield "Windows that overlap in time could not be neighbours."
    else:
        yield (
            "To correct for neighbours in time, points within five autocorrelation times"
            f" ({extent(windows, 0)} samples) could not be neighbours."
        )
    if not dataset.draws_its_samples:
        several = used["item"].nunique() > 1
        thinned = f"One sample in every {stride} was kept, and " if stride > 1 else ""
        drawn = f"the first {n}" if several else n
        if plan["length"] is None and (several or dataset.samples):
            drawn = f"whole trials, drawn at random, with {n}"
        elif plan["n"] < (plan["length"] or 0):
            drawn = f"a random subset of {n}"
        text = f"{thinned}{drawn} samples{' of each series' * several} were used."
        yield text[0].upper() + text[1:]


def _screening(results: Results, view: str) -> Iterator[str]:
    if results.ran(view, "neighbors")[0]["screening"] != "drop":
        return
    found: pd.Series = results.table("left_out").query("dataset == @view")["reason"].value_counts()
    if parts := [counted(found[reason], noun) for reason, noun in LEFT_OUT.items() if reason in found]:
        yield f"Screening left out {in_words(parts)}."


def _statistics(results: Results) -> Iterator[str]:
    if results.has("wilcoxon") and results.table("wilcoxon")["p"].notna().any():
        margin = 100 * results.config["statistics"]["equivalence_margin"]
        rows = results.estimates[results.estimates["dataset"].isin(results.table("wilcoxon")["dataset"])]
        repeats = rows.groupby(["dataset", "subject", "condition"])[["item", "session"]].nunique().max()
        if repeats["item"] > 1:
            repeated = "Sessions" if repeats["session"] > 1 else "Recordings"
            yield f"{repeated} of one condition were averaged within subject."
        yield (
            "Conditions were compared by two-sided Wilcoxon"
            f" signed-rank tests in the subjects who had both, at alpha = {results.alpha:g} after Bonferroni"
            " correction over the pairs of one dataset, estimator and k; Holm and Benjamini-Hochberg values"
            " are tabled too. Equivalence was tested by two one-sided signed-rank tests with a margin of"
            f" {margin:g}% of the pair's mean dimension."
        )
    for name in results.names(designed=True, band=""):
        design = results.datasets[name]["design"]
        roles = {
            "between": "{} between subjects",
            "within": "{} within subjects",
            "covariates": "{} as covariates",
        }
        terms = in_words(form.format(in_words(design[role])) for role, form in roles.items() if design[role])
        yield (
            f"The model of {name} had {terms}"
            + ", with all interactions of its factors" * (len(design["between"] + design["within"]) > 1)
            + "."
        )
    if results.has("effects"):
        yield (
            "Models were linear with a random intercept for each subject. Their terms were tested with"
            " cluster-robust (CR2) errors and approximate Hotelling degrees of freedom (Pustejovsky and Tipton,"
            " 2018), corrected by Holm's method, and checked on ranks."
        )
    if results.has("confounds"):
        measures = in_words(
            NUISANCES[name].title.partition(" (")[0]
            for name in results.table("confounds")["measure"].unique()
        )
        yield (
            f"A difference was called confounded if the {measures.replace(' and ', ' or ')} also differed, by"
            " enough and in a direction that could explain it."
        )
    if results.has("reliability") and results.table("reliability")["icc"].notna().any():
        yield "Test-retest reliability is the two-way, absolute-agreement ICC(2,1)."
    if results.has("spread"):
        yield (
            "Intervals for the spread across image sets are percentiles of 10,000 bootstrap resamples of the"
            " sets."
        )
    if credits := list(dict.fromkeys(filter(None, (about["credit"] for about in results.datasets.values())))):
        yield f"Data: {'; '.join(credits)}."
