"""Each of the paper's claims, judged from this study's numbers. docs/paper.md states the rules."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from dimflow.paper import evidence as wording
from dimflow.paper.theorems import THEORY, Judgement
from dimflow.paper.title import CLAIM, judge_title
from dimflow.stats.model import TOO_FEW
from dimflow.stats.results import Results

NOT_TESTED = "not tested"


class Claim(NamedTuple):
    section: str
    claim: str
    data: str
    protocol: str
    verdict: str
    evidence: str


def verdict(holds: bool | None) -> str:
    return NOT_TESTED if holds is None else "supported" if holds else "not supported"


def table(results: Results) -> pd.DataFrame:
    return pd.DataFrame(
        [
            *_title_claim(results),
            *_image_claims(results),
            *_signal_claims(results),
            *_cohort_claims(results),
            *_theory_claims(results),
        ]
    )


def _title_claim(results: Results) -> Iterator[Claim]:
    if results.has("one_axis"):
        holds, evidence = judge_title(results.table("one_axis"))
        yield Claim("Title", CLAIM, "", "", verdict(holds), evidence)


def _image_claims(results: Results) -> Iterator[Claim]:
    roles = results.config["paper"]
    name = roles["model"]
    embeddings = [entry for entry in results.provenance["embeddings"] if entry["representation"] == name]
    source = embeddings[0]["source"] if embeddings else ""
    is_clip = bool(embeddings) and embeddings[0]["architecture"] == "clip_vision_model"
    for claim, (holds, evidence) in _judge_images(results).items():
        about_model = "{}" in claim
        if about_model and embeddings and not is_clip:
            yield Claim(
                "Figure 1", claim.format("CLIP"), "", "", NOT_TESTED, f"This study used {source}, not CLIP."
            )
            yield Claim("Figure 1", claim.format("The stand-in model"), source, "", verdict(holds), evidence)
        else:
            yield Claim(
                "Figure 1",
                claim.format("CLIP"),
                source if about_model else "raw pixels",
                "",
                verdict(holds),
                evidence,
            )


def _judge_images(results: Results) -> dict[str, Judgement]:
    claims = (
        "Complex image sets have a higher raw dimension than simple ones",
        "{} lowers the dimension of complex image sets",
        "{} compresses complex image sets more than simple ones",
        "{} makes the dimension more uniform across image sets",
    )
    roles = results.config["paper"]
    if not (roles["simple_images"] and roles["complex_images"]):
        return dict.fromkeys(claims, (None, "The study lacks simple or complex image sets."))
    rows = results.headline(results.table("compression"), "mle").query("model == @roles['model']")
    simple, hard = (rows[rows["dataset"].isin(roles[role])] for role in ("simple_images", "complex_images"))
    sizes = {*simple["n"], *hard["n"]}
    if len(sizes) > 1:
        return dict.fromkeys(claims, (None, "The image sets differ in n. Give them the same 'samples'."))

    def exceeds(column: str, what: str, digits: int) -> Judgement:
        ranges = (
            f"{wording.extent(hard[column], digits)} for complex sets,"
            f" {wording.extent(simple[column], digits)} for simple ones"
        )
        return hard[column].min() > simple[column].max(), f"{what}: {ranges}."

    uniform: Judgement = None, "It takes three image sets of equal n."
    if results.has("spread"):
        spreads = results.headline(results.table("spread"), "mle")
        for row in spreads[
            (spreads["model"] == roles["model"]) & (spreads["measure"] == "cv") & spreads["n"].isin(sizes)
        ].itertuples():
            uniform = row.change_high < 0, wording.spread(row)
    lowers = (
        hard["ratio"].min() > 1,
        f"Raw over embedded dimension: {wording.extent(hard['ratio'], 2)} for complex sets.",
    )
    judged = (
        exceeds("raw", "Raw dimension", 1),
        lowers,
        exceeds("ratio", "Raw over embedded dimension", 2),
        uniform,
    )
    return dict(zip(claims, judged, strict=True))


def _signal_claims(results: Results) -> Iterator[Claim]:
    claim = "Environmental sounds have a higher dimension than neural signals"
    sounds = results.config["paper"]["sounds"]
    rows = (
        results.table("table1")
        if results.has("table1")
        else pd.DataFrame(columns=["group", "dataset", "protocol"])
    )
    found = False
    for dataset in (name for origin in sounds for name in results.names(origin=origin)):
        protocol = results.protocol(dataset)
        sound = rows[rows["dataset"] == dataset]
        neural = rows[rows["group"].isin(["ieeg", "eeg"]) & (rows["protocol"] == protocol)]
        if len(sound) and len(neural):
            found = True
            margins = sound.groupby("k")["id"].min() - neural.groupby("k")["id"].max()
            k = margins.idxmin()
            evidence = (
                f"The lowest sound exceeds the highest neural signal at {(margins > 0).sum()} of"
                f" {len(margins)} values of k. At k = {k}, the least favourable, sounds read"
                f" {wording.extent(sound['id'][sound['k'] == k])} and neural signals"
                f" {wording.extent(neural['id'][neural['k'] == k])}."
            )
            yield Claim("Table 1", claim, dataset, protocol, verdict(margins.min() > 0), evidence)
    if not found:
        yield Claim(
            "Table 1", claim, "", "", NOT_TESTED, "The study lacks sounds or neural signals at k = 10 to 50."
        )


class Contrast(NamedTuple):
    section: str
    claim: str
    first: str
    second: str
    expects_equal: bool


CONTRASTS = (
    Contrast(
        "Figure 2B",
        "Eyes-open rest has a higher dimension than eyes-closed rest",
        "eyes_open_rest",
        "eyes_closed_rest",
        False,
    ),
    Contrast(
        "Figure 2B",
        "Eyes-open rest has a higher dimension than eyes-closed tasks",
        "eyes_open_rest",
        "eyes_closed_tasks",
        False,
    ),
    Contrast(
        "Figure 2B",
        "With eyes closed, tasks and rest have the same dimension",
        "eyes_closed_rest",
        "eyes_closed_tasks",
        True,
    ),
    Contrast(
        "Figure 2C-E",
        "With eyes open, tasks and rest have the same dimension",
        "eyes_open_rest",
        "eyes_open_tasks",
        True,
    ),
)


def judge_contrast(
    contrast: Contrast, cell: pd.DataFrame, roles: dict[str, list[str]], alpha: float
) -> Judgement | None:
    """From the Wilcoxon rows of one dataset, estimator and k. None if they lack those conditions."""
    first, second = roles[contrast.first], roles[contrast.second]
    forward = cell["condition_a"].isin(first) & cell["condition_b"].isin(second)
    pairs = cell[forward | (cell["condition_a"].isin(second) & cell["condition_b"].isin(first))]
    if pairs.empty:
        return None
    if contrast.expects_equal:
        holds = pairs["p_equivalence"] < alpha
    else:
        holds = (pairs["p_bonferroni"] < alpha) & ((pairs["difference"] > 0) == forward[pairs.index])
    evidence = " ".join(map(wording.comparison, pairs.itertuples()))
    if not holds.all() and (pairs["verdict"][~holds] == TOO_FEW).all():
        return None, evidence
    return bool(holds.all()), evidence


def _cohort_claims(results: Results) -> Iterator[Claim]:
    roles = results.config["paper"]
    cohorts = [name for origin in roles["cohorts"] for name in results.names(origin=origin, band="")]
    tests = (
        results.table("wilcoxon")
        if results.has("wilcoxon")
        else pd.DataFrame(columns=["dataset", "estimator", "k"])
    )
    judged = {
        (contrast, *keys): judgement
        for keys, cell in tests[tests["dataset"].isin(cohorts)].groupby(
            ["dataset", "estimator", "k"], sort=False
        )
        for contrast in CONTRASTS
        if (judgement := judge_contrast(contrast, cell, roles, results.alpha))
    }
    for contrast in CONTRASTS:
        tested = [name for name in cohorts if (contrast, name, "mle", results.k) in judged]
        for name in tested:
            holds, evidence = judged[contrast, name, "mle", results.k]
            yield Claim(
                contrast.section, contrast.claim, name, results.protocol(name), verdict(holds), evidence
            )
        if not tested:
            yield Claim(
                contrast.section, contrast.claim, "", "", NOT_TESTED, "No cohort has those conditions."
            )

    repeats = {
        ("Figure 3", "The MLE gives the same verdicts at every k"): [
            ("mle", k) for k in results.config["k_values"] if k != results.k
        ],
        ("Figure 4", "MOM and TLE give the same verdicts as the MLE"): [
            ("mom", results.k),
            ("tle", results.k),
        ],
    }
    for (section, claim), cells in repeats.items():
        for name in cohorts or [""]:
            settled = [
                contrast
                for contrast in CONTRASTS
                if judged.get((contrast, name, "mle", results.k), (None,))[0] is not None
            ]
            checks = [(contrast, name, *cell) for contrast in settled for cell in cells]
            protocol = results.protocol(name) if name else ""
            if not checks or not all(check in judged for check in checks):
                yield Claim(
                    section,
                    claim,
                    name,
                    protocol,
                    NOT_TESTED,
                    "The study lacks those estimates, or a verdict to repeat.",
                )
                continue
            differing = [
                check for check in checks if judged[check][0] != judged[*check[:2], "mle", results.k][0]
            ]
            where = ", ".join(dict.fromkeys(f"{estimator} at k = {k}" for _, _, estimator, k in differing))
            evidence = (
                f"{len(checks) - len(differing)} of {len(checks)} verdicts agree with the MLE at k ="
                f" {results.k}."
            )
            yield Claim(
                section,
                claim,
                name,
                protocol,
                verdict(not differing),
                evidence + (f" They differ for {where}." if where else ""),
            )


def _theory_claims(results: Results) -> Iterator[Claim]:
    for section, claim, name, judge in THEORY:
        holds, evidence = (
            judge(results.table(name)) if results.has(name) else (None, "The study lacks that experiment.")
        )
        yield Claim(section, claim, "simulation" if results.has(name) else "", "", verdict(holds), evidence)
