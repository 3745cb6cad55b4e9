"""A methods paragraph. Each sentence comes from the records of jobs that ran, or from the tables that they made."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from dimflow.collect.results import Results
from dimflow.errors import counted
from dimflow.estimators.catalog import ESTIMATORS
from dimflow.stats.wording import extent
from dimflow.store import LEFT_OUT
from dimflow.study.datasets import SIGNALS

Step = dict[str, Any]
SENSORS = {
    "eeg": "EEG",
    "ecog": "ECoG",
    "seeg": "sEEG",
    "dbs": "DBS",
    "mag": "magnetometer",
    "grad": "gradiometer",
}
CUT_OUT = ("marked bad", "constant", "too short to filter")


def listed(words: list[Any]) -> str:
    *others, last = map(str, words)
    return f"{', '.join(others)} and {last}" if others else last


def methods(results: Results, analyses: list[str]) -> str:
    # Datasets that were treated alike share a sentence.
    treated = defaultdict(list)
    for name, dataset in results.config["datasets"].items():
        treated[" ".join(_treatment(results, name, dataset))].append(results.title(name))
    sentences = [f"In {listed(names)}, {text}" for text, names in treated.items()]
    return " ".join([_estimators(results), *sentences, *filter(None, analyses), *_statistics(results)])


def _estimators(results: Results) -> str:
    rows, by_ks = results.estimates, defaultdict(list)
    for name, own in rows.groupby("estimator", sort=False):
        by_ks[tuple(k for k in own["k"].unique() if k)].append(ESTIMATORS[str(name)].described)
    parts = [listed(names) + (f", at k = {listed(list(ks))}" if ks else "") for ks, names in by_ks.items()]
    linear = {"pca", "participation_ratio", "lpca", "fishers"}
    exact = " Nearest neighbours were found exactly." * (not linear.issuperset(rows["estimator"]))
    return (
        f"Intrinsic dimension was estimated with dimflow {results.provenance['versions']['dimflow']} by"
        f" {'; and by '.join(parts)}.{exact} Repeated points were counted once, and any random choice used seed"
        f" {results.config['seed']}."
    )


def _treatment(results: Results, name: str, dataset: Step) -> Iterator[str]:
    rows = results.estimates.query("dataset == @name and representation == 'raw'")
    n, width, steps = extent(rows["n"], 0), extent(rows["ambient_dim"], 0), results.ran(name, "preprocess")
    if dataset["kind"] == "images":
        yield from _images(results, name, dataset, n)
    elif dataset["kind"] == "recordings":
        yield from _recordings(steps, width, rows["item"].nunique())
        bands = [
            results.ran(view, "preprocess")[0]
            for view in results.names(origin=name)
            if results.datasets[view]["band"] and results.ran(view, "preprocess")
        ]
        if bands:
            edges = listed(["{:g}-{:g} Hz".format(*step["narrow_band"]) for step in bands])
            yield f"The analysis was repeated after a further band-pass at {edges}."
    elif dataset["kind"] == "audio":
        spacing = "consecutive values" if dataset["step"] == 1 else f"values, one in every {dataset['step']},"
        yield (
            f"{n} windows of {dataset['window']} {spacing} at {dataset['rate']} Hz were taken from each class"
            " outside digital silence, and z-scored."
        )
    elif dataset["kind"] == "population":
        [step] = steps
        binned = f", counted in bins of {step['bin']:g} s" if step["bin"] else ""
        smoothed = (
            f", smoothed{' within trials' * step['trials']} by a Gaussian of SD {step['smooth']:g}"
            f" {'s' if step['rate'] else 'bins'}"
            if step["smooth"]
            else ""
        )
        yield f"each time bin of {width} active units{binned}{smoothed}{', z-scored' * step['zscore']} was a sample."
    elif dataset["kind"] == "synthetic":
        noise = f", with Gaussian noise of SD {dataset['noise']:g}" if dataset["noise"] else ""
        shape = (
            f"z-scored windows of {width} values"
            if dataset["source"] in SIGNALS
            else f"points in {width} coordinates"
        )
        draws = f", in each of {dataset['draws']} draws" * (dataset["draws"] > 1)
        yield f"{dataset['samples']} {shape} were simulated{noise}{draws}."
    elif dataset["metric"] == "precomputed":
        yield f"{n} distinct points were given by their distances to one another."
    else:
        drawn = ", drawn at random," * bool(dataset["samples"] and not results.protocol(name))
        yield f"{n} distinct {dataset['samples_axis']} of {width} values{drawn} were the samples."
    if dataset["metric"] == "cosine":
        yield "Each point was normalised to unit length."
    views = results.names(origin=name, band="")
    for view in views:
        own = " ".join([*_in_time(results, view, dataset), *_screening(results, view)])
        yield from [f"For {view}, {own[0].lower()}{own[1:]}" if len(views) > 1 else own] if own else []
    if len(queried := rows[rows["queries"] < rows["n"]]):
        names = [ESTIMATORS[one].title for one in queried["estimator"].unique()]
        yield f"{listed(names)} used {extent(queried['queries'], 0)} random points, each searched against all."


def _images(results: Results, name: str, dataset: Step, n: str) -> Iterator[str]:
    size = results.ran(name, "preprocess")[0]["raw_size"]
    shape = (
        "kept at their own size"
        if size == "native"
        else f"converted to grey and resized bilinearly to {size[0]} x {size[1]} pixels"
    )
    yield f"{n} distinct images were {shape} for the raw representation."
    for model in (entry for entry in results.provenance["embeddings"] if entry["dataset"] == name):
        details = [
            model["embedding"],
            f"revision {model['commit'][:7]}" if model["commit"] else "",
            f"at {model['image_size']} px" if model["image_size"] else "",
            "mixed float16" if model["float16"] else "float32",
        ]
        which = "original" if dataset["model_input"] == "original" else "resized"
        yield f"The {which} images were embedded with {model['source']} ({', '.join(filter(None, details))})."


def _recordings(steps: list[Step], width: str, count: int) -> Iterator[str]:
    def where(holds: list[Any], text: str) -> list[str]:
        """A step that only some recordings took says so."""
        return [text + " (where that applied)" * (not all(holds))] * any(holds)

    first, types = steps[0], list(dict.fromkeys(kind for step in steps for kind in step["sensors"]))
    done = [
        *where(
            ["beyond 'duration'" in step["excluded_seconds"] for step in steps],
            f"cut to their first {first['duration'] or 0:g} s",
        ),
        *where(
            [step["annotation"] for step in steps], "restricted to the annotated stretches of their condition"
        ),
        *where([step["projectors"] for step in steps], "projected with their stored projectors"),
        *where(
            [step["rate"] != step["recorded_rate"] for step in steps], f"resampled to {first['rate']:g} Hz"
        ),
    ]
    wording = {
        "notch": "notch filtered at {:g} Hz and its harmonics",
        "band": "band-pass filtered at {0[0]:g}-{0[1]:g} Hz (MNE's zero-phase FIR)",
        "reference": "referenced to their average" + " within each type" * (len(types) > 1),
        "limits": "cleared of each second above {} peak to peak",
        "zscore": "z-scored",
        "scaled_by_type": "scaled so that each type's median channel had unit variance",
    }
    done += [text.format(first[key]) for key, text in wording.items() if first[key]]
    kinds = listed([SENSORS.get(kind, kind) for kind in types])
    yield (
        f"the usable brain channels ({width}; {kinds}) of {counted(count, 'recording')} were"
        f" {listed(done or ['used as recorded'])}; each time point was a sample."
    )
    if cut := [why for why in CUT_OUT if any(why in step["excluded_seconds"] for step in steps)]:
        yield f"Stretches that were {listed(cut)} were left out."


def _in_time(results: Results, view: str, dataset: Step) -> Iterator[str]:
    if not results.protocol(view):
        return
    used, [plan] = results.estimates.query("dataset == @view"), results.ran(view, "plan")
    windows, stride, n = used["theiler_window"], plan["stride"], extent(used["n"], 0)
    corrected = results.datasets[view]["temporal"] == "auto"
    if not corrected:
        yield "No correction was made for neighbours in time."
    elif dataset["kind"] == "audio":
        yield "Windows that overlap in time could not be neighbours."
    else:
        yield (
            "To correct for neighbours in time, points within five autocorrelation times"
            f" ({extent(windows, 0)} samples) could not be neighbours."
        )
    if dataset["kind"] != "audio":
        several = used["item"].nunique() > 1
        thinned = f"One sample in every {stride} was kept, and " if stride > 1 else ""
        drawn = (
            f"a random subset of {n}" if plan["n"] < plan["length"] else f"the first {n}" if several else n
        )
        text = f"{thinned}{drawn} samples{' of each series' * several} were used."
        yield text[0].upper() + text[1:]


def _screening(results: Results, view: str) -> Iterator[str]:
    if results.ran(view, "neighbors")[0]["screening"] != "drop":
        return
    found: pd.Series = results.left_out.query("dataset == @view")["reason"].value_counts()
    if parts := [counted(found[reason], noun) for reason, noun in LEFT_OUT.items() if reason in found]:
        yield f"Screening left out {listed(parts)}."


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
    if results.has("reliability") and results.table("reliability")["icc"].notna().any():
        yield "Test-retest reliability is the two-way, absolute-agreement ICC(2,1)."
    if results.has("spread"):
        yield (
            "Intervals for the spread across image sets are percentiles of 10,000 bootstrap resamples of the"
            " sets."
        )
    if credits := list(dict.fromkeys(filter(None, (about["credit"] for about in results.datasets.values())))):
        yield f"Data: {'; '.join(credits)}."
