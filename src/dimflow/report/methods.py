"""A methods paragraph, written from the settings and records of the run."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from dimflow.collect.results import Results
from dimflow.estimators.catalog import ESTIMATORS
from dimflow.stats.wording import extent
from dimflow.study.datasets import SIGNALS


def listed(words: list[Any]) -> str:
    *others, last = map(str, words)
    return f"{', '.join(others)} and {last}" if others else last


def methods(results: Results, analyses: list[str]) -> str:
    config = results.config
    sentences = [
        f"Intrinsic dimension was estimated with dimflow {results.provenance['versions']['dimflow']} by"
        f" {listed([ESTIMATORS[name].described for name in results.estimators])}, from exact Euclidean"
        f" neighbours at k = {listed(config['k_values'])}. Repeated points were counted once, and random"
        f" choices used seed {config['seed']}."
    ]
    # Datasets that were treated alike share a sentence.
    treated = defaultdict(list)
    for name, dataset in config["datasets"].items():
        treated[" ".join(_treatment(results, name, dataset))].append(results.title(name))
    sentences += [f"In {listed(names)}, {text}" for text, names in treated.items()]
    return " ".join([*sentences, *filter(None, analyses), *_statistics(results)])


def _treatment(results: Results, name: str, dataset: dict[str, Any]) -> Iterator[str]:
    rows = results.estimates.query("dataset == @name and representation == 'raw'")
    n, width = extent(rows["n"], 0), extent(rows["ambient_dim"], 0)
    if dataset["kind"] == "images":
        size = dataset["raw_size"]
        shape = (
            "kept at their own size"
            if size == "native"
            else f"converted to grey and resized bilinearly to {size[0]} x {size[1]} pixels"
        )
        yield f"{n} distinct images were {shape} for the raw representation."
        for model in (entry for entry in results.provenance["embeddings"] if entry["dataset"] == name):
            details = [
                f"revision {model['commit'][:7]}" if model["commit"] else "",
                f"at {model['image_size']} px" if model["image_size"] else "",
            ]
            details.append("mixed float16" if model["float16"] else "float32")
            which = "original" if dataset["model_input"] == "original" else "resized"
            yield (
                f"The {which} images were embedded with {model['source']}"
                f" ({', '.join(filter(None, details))})."
            )
    elif dataset["kind"] == "recordings":
        yield (
            f"the usable brain channels ({width}) of {rows['item'].nunique()} recordings were"
            f" {_steps(dataset)}; each time point was a sample."
        )
    elif dataset["kind"] == "audio":
        spacing = "consecutive values" if dataset["step"] == 1 else f"values, one in every {dataset['step']},"
        yield (
            f"{n} windows of {dataset['window']} {spacing} at {dataset['rate']} Hz were taken from each class"
            " outside digital silence, and z-scored."
        )
    elif dataset["kind"] == "population":
        binned = f", counted in bins of {dataset['bin']:g} s" if dataset["bin"] else ""
        smoothed = (
            f", smoothed within trials by a Gaussian of SD {dataset['smooth']:g}" if dataset["smooth"] else ""
        )
        yield (
            f"each time bin of {width} active units{binned}{smoothed}{', z-scored' * dataset['zscore']} was a"
            " sample."
        )
    elif dataset["kind"] == "synthetic":
        noise = f", with Gaussian noise of SD {dataset['noise']:g}" if dataset["noise"] else ""
        shape = (
            f"points in {width} coordinates"
            if dataset["source"] not in SIGNALS
            else f"z-scored windows of {width} values"
        )
        yield f"{n} {shape} were simulated{noise}" + (
            f", in each of {dataset['draws']} draws." if dataset["draws"] > 1 else "."
        )
    else:
        yield f"{n} distinct {dataset['samples_axis']} of {width} values were the samples."
    for view in results.names(origin=name, band="") if results.protocol(name) else ():
        used = results.estimates.query("dataset == @view")
        n, stride = extent(used["n"], 0), used["stride"].max()
        if results.datasets[view]["temporal"] == "none":
            yield f"With no correction for time, each series gave {n} samples" + (
                f" at a stride of {stride}." if stride > 1 else "."
            )
        elif dataset["kind"] == "audio":
            yield "In the corrected analysis, windows that overlap in time could not be neighbours."
        else:
            yield (
                "To correct for neighbours in time, points within five autocorrelation times"
                f" ({extent(used['theiler_window'], 0)} samples) could not be neighbours, and a common stride"
                f" of {stride} left {n} samples in each series."
            )
    if dataset["metric"] != "euclidean":
        yield (
            "Each was normalised to unit length."
            if dataset["metric"] == "cosine"
            else "The values were precomputed distances."
        )
    if dataset["queries"] and (rows["queries"] < rows["n"]).any():
        yield (
            f"Local estimates were averaged over {dataset['queries']} random points, each searched against"
            " all."
        )


def _steps(dataset: dict[str, Any]) -> str:
    steps = {
        "duration": "cut to their first {:g} s",
        "resample": "resampled to {:g} Hz",
        "notch": "notch filtered at {:g} Hz and its harmonics",
        "band": "band-pass filtered at {0[0]:g}-{0[1]:g} Hz (MNE's zero-phase FIR)",
        "reference": "referenced to their {}",
        "reject": "cleared of each second above {:g} µV peak to peak",
        "zscore": "z-scored",
    }
    return listed(
        [text.format(dataset[key]) for key, text in steps.items() if dataset[key]] or ["used as recorded"]
    )


def _statistics(results: Results) -> Iterator[str]:
    if results.has("wilcoxon"):
        margin = 100 * results.config["statistics"]["equivalence_margin"]
        yield (
            "Sessions were averaged within subject. Conditions were compared by two-sided Wilcoxon"
            f" signed-rank tests in the subjects who had both, at alpha = {results.alpha:g} after Bonferroni"
            " correction over the pairs of one dataset, estimator and k; Holm and Benjamini-Hochberg values"
            " are tabled too. Equivalence was tested by two one-sided signed-rank tests with a margin of"
            f" {margin:g}% of the pair's mean dimension."
        )
    if results.has("reliability"):
        yield "Test-retest reliability is the two-way, absolute-agreement ICC(2,1)."
    if results.has("spread"):
        yield (
            "Intervals for the spread across image sets are percentiles of 10,000 bootstrap resamples of the"
            " sets."
        )
    if credits := list(dict.fromkeys(filter(None, (about["credit"] for about in results.datasets.values())))):
        yield f"Data: {'; '.join(credits)}."
