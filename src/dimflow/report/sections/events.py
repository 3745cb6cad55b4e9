"""When and where the dimension differs."""

from dimflow.core.errors import counted, listed
from dimflow.paper.evidence import extent, p_value
from dimflow.report.sections.section import Section
from dimflow.stats.results import Results


def _doubt(results: Results, dataset: str, contrast: str, term: str = "") -> str:
    """What differs between whole recordings may also explain a difference at one time or place."""
    rows = results.table("confounds") if results.has("confounds") else None
    own = (
        []
        if rows is None
        else rows.query("dataset == @dataset and contrast == @contrast and term == @term and could_explain")[
            "measure"
        ]
    )
    return f" It may be confounded: these differ in {listed(own).replace('_', ' ')}." * bool(len(own))


def time_course(results: Results) -> Section:
    found, clusters = [], results.each("time_course_clusters")
    for name, own in results.each("time_course").items():
        means = own.groupby("time")["id"].mean()
        unit = own["unit"].iloc[0]
        found.append(
            f"{name}, over {extent(own['trials'], 0)} trials: lowest at {means.idxmin():.3g} {unit}"
            f" ({means.min():.1f}), highest at {means.idxmax():.3g} {unit} ({means.max():.1f})."
        )
        for contrast, tests in clusters[name].groupby("contrast", sort=False) if name in clusters else ():
            passing = tests[tests["p_bonferroni"] < results.alpha]
            spans = [
                f"{one.difference:+.2f} at about {one.start:.3g} to {one.stop:.3g} {unit} (p ="
                f" {p_value(one.p_bonferroni)})"
                for one in passing.itertuples()
            ]
            doubt = _doubt(results, own["dataset"].iloc[0], str(contrast)) * bool(spans)
            found.append(
                f"{name}, {contrast}, in {tests['subjects'].iloc[0]} subjects:"
                f" {'; '.join(spans) or 'no cluster passes'}.{doubt}"
            )
    return Section(
        "Dimension against time from the event",
        "Bands are 95% intervals: across subjects, or across trials for one subject. Black bars are clusters"
        " that pass. A cluster shows that two courses differ, not exactly when.",
        found,
        "Time courses took the same window of every trial, and no point had neighbours in its own trial."
        + " They were compared by cluster permutation tests across subjects (Maris and Oostenveld, 2007; in"
        " MNE), with Bonferroni correction over the contrasts." * bool(clusters),
    )


def scalp(results: Results) -> Section:
    found, tests = [], results.table("scalp_tests")
    for dataset, own in results.table("scalp").groupby("dataset", sort=False):
        means, name = own.groupby("sensor")["id"].mean(), results.title(str(dataset))
        unplaced = f" {counted(own['unplaced'].max(), 'sensor')} had no position." * bool(
            own["unplaced"].any()
        )
        found.append(
            f"{name}: from {means.min():.1f} at {means.idxmin()} to {means.max():.1f} at"
            f" {means.idxmax()}.{unplaced}"
        )
        for (term, contrast), one in tests[tests["dataset"] == dataset].groupby(
            ["term", "contrast"], sort=False
        ):
            passing = one[one["p_corrected"] < results.alpha].sort_values("p_corrected")["sensor"]
            which = (
                f" ({listed(passing, 8)})." + _doubt(results, str(dataset), str(contrast), str(term))
                if len(passing)
                else "."
            )
            found.append(f"{name}, {contrast or term}: {len(passing)} of {len(one)} sensors pass{which}")
    corrections = {"maximum t": "by permuting the maximum t", "Holm": "by Holm's method"}
    how = " and ".join(corrections[one] for one in tests["correction"].unique())
    return Section(
        "Dimension over the scalp",
        "Means over recordings. White dots are sensors that pass after correction. No neighbourhood can read"
        " more than its number of sensors.",
        found,
        f"Scalp maps took each sensor with its {extent(results.table('scalp')['sensors'] - 1, 0)} nearest."
        + f" Tests were corrected over sensors {how}." * bool(how),
    )
