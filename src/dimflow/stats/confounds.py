"""Each nuisance measure across each contrast, and whether it could explain a difference in dimension."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from dimflow.stats.contrasts import contrast_tests
from dimflow.stats.nuisances import NUISANCES
from dimflow.stats.results import Results

COLUMNS = [
    "dataset",
    "term",
    "contrast",
    "measure",
    "mean_a",
    "mean_b",
    "difference",
    "p",
    "could_explain",
    "could_shift",
    "remedy",
]
# Generous, since a missed nuisance costs more than a needless check.
SYSTEMATIC = 0.2
# An estimate of this share of the rank fills it.
FILLS = 0.5


def table(results: Results) -> pd.DataFrame:
    tables = [one for name in results.names(compared=True) for one in _of_dataset(results, name)]
    return pd.concat(tables)[COLUMNS] if tables else pd.DataFrame(columns=COLUMNS)


def _of_dataset(results: Results, dataset: str) -> Iterator[pd.DataFrame]:
    items = results.table("items")
    if not len(items := items[items["dataset"] == results.datasets[dataset]["owner"]]):
        return

    def tests(name: str, logs: bool) -> pd.DataFrame:
        values = np.log(items[name].clip(1e-3 * items[name].max() or 1)) if logs else items[name]
        return contrast_tests(results, dataset, items.assign(value=values), "value")

    for name, about in NUISANCES.items():
        if items[[name, about.second or name]].isna().any(axis=None):
            continue
        plain = tests(name, False)
        judged = tests(name, True) if about.relative else plain
        size = (
            judged["size"].abs()
            * ~(judged["p"] >= SYSTEMATIC)
            * (not _is_harmless(results, dataset, name, items))
        )
        if about.second:
            size = np.minimum(size, (tests(about.second, True)["size"] * np.sign(judged["size"])).clip(0))
        yield plain.assign(
            dataset=dataset,
            measure=name,
            difference=plain["size"],
            p=judged["p"],
            could_explain=size >= about.least,
            could_shift=size * about.slope,
            remedy=_remedy(
                name,
                items,
                plain,
                results.datasets[dataset]["kind"],
                results.datasets[dataset]["design"]["within"],
            ),
        )


def _is_harmless(results: Results, dataset: str, name: str, items: pd.DataFrame) -> bool:
    """Whether the pipeline has evened it out already, or it is the signal itself."""
    if name == "bursts":
        return results.ran(dataset, "neighbors")[0]["screening"] == "drop"
    if name in ("units", "channels_lost"):
        return name == "units" or results.ran(dataset, "plan")[0]["channels"] == "same"
    if name not in ("rank", "reference", "noise_floor") or items["rank"].isna().any():
        return False
    # A few sources without noise have their number for a rank, and no floor.
    own = (
        results.estimates.query("dataset == @dataset and representation == 'raw'")
        .groupby("item")["id"]
        .median()
    )
    rank = items.set_index("item")["rank"]
    deficit = items.set_index("item")["ambient_dim"] - rank
    return bool(
        (own / rank).median() > FILLS and (deficit.min() > 0 or rank.min() <= items["ambient_dim"].max() / 2)
    )


def _remedy(name: str, items: pd.DataFrame, tests: pd.DataFrame, kind: str, within: list[str]) -> Any:
    values = items[name]
    usual = items.loc[values.idxmax(), "mains_hz"] if name == "mains" else values.median()
    line = NUISANCES[name].remedy.format(lowest=values.min(), highest=values.max(), usual=usual)
    if name not in ("rank", "recorded_rank"):
        return line
    paired = tests["term"].map(lambda term: not term or any(part in within for part in term.split(":")))
    return np.where(paired, "rank: common", line) if kind == "recordings" else ""


def with_confounds(
    results: Results, tests: pd.DataFrame, terms: Any, contrasts: Any, sizes: Any
) -> pd.DataFrame:
    """The tests with a `note`. A difference is `confounded` where a nuisance differs enough, and the right way."""
    found: dict[tuple[str, ...], list[Any]] = {}
    for row in results.table("confounds").itertuples():
        if row.could_explain or row.could_shift > 0:
            found.setdefault((row.dataset, row.term, row.contrast), []).append(row)
    notes, usual = [], results.estimates.groupby(["dataset", "estimator"])["id"].mean()
    for row in tests.assign(term=terms, contrast=contrasts, size=sizes).itertuples():
        own = (
            found.get((row.dataset, row.term, row.contrast), [])
            if str(row.verdict).startswith("different")
            else []
        )
        # What is left of the difference at the near end of its interval.
        surely = max(row.ci_low, -row.ci_high) if row.contrast else row.size / 2
        own = [
            one
            for one in own
            if one.could_explain or one.could_shift * usual[row.dataset, row.estimator] >= surely
        ]
        signed = bool(row.contrast)
        notes.append(
            _note(
                [
                    one
                    for one in own
                    if not signed or NUISANCES[one.measure].way * one.difference * row.size >= 0
                ]
            )
        )
    return tests.assign(
        verdict=tests["verdict"].where([not note for note in notes], "confounded"), note=notes
    )


def _note(causes: list[Any]) -> str:
    parts = []
    for one in causes:
        values = f" ({one.mean_a:.3g} against {one.mean_b:.3g})" * bool(pd.notna(one.mean_b))
        remedy = f"set `{one.remedy}`" if one.remedy else "preprocess every recording alike"
        parts.append(f"The {NUISANCES[one.measure].title} differs{values}. To even it out, {remedy}.")
    return " ".join(parts)
