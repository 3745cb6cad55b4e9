"""When time courses differ across subjects: from one another, and from their own baseline before the event."""

from collections.abc import Iterator
from itertools import combinations

import mne
import pandas as pd

from dimflow.stats.results import Results

COLUMNS = [
    "dataset",
    "representation",
    "contrast",
    "subjects",
    "start",
    "stop",
    "difference",
    "p",
    "p_bonferroni",
]
PERMUTATIONS, FEWEST_SUBJECTS = 2000, 3


def _differences(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each is subjects x times."""
    courses = {
        str(name): own.pivot_table("id", "subject", "time").dropna(axis=1)
        for name, own in rows.groupby("condition", sort=False)
    }
    for a, b in combinations(courses, 2):
        yield f"{a} - {b}", (courses[a] - courses[b]).dropna(how="all").dropna(axis=1)
    for name, course in courses.items():
        before = course.columns + rows["length"].iloc[0] / 2 <= 0.01
        if before.any() and not before.all():
            yield (
                f"{name} - baseline".strip(),
                course.loc[:, ~before].sub(course.loc[:, before].mean(axis=1), axis=0),
            )


def table(results: Results) -> pd.DataFrame:
    """A row for each cluster, or one without times for a contrast that has none."""
    found = []
    for keys, rows in results.table("time_course").groupby(["dataset", "representation"], sort=False):
        tested = [
            (name, own)
            for name, own in _differences(rows)
            if len(own) >= FEWEST_SUBJECTS and own.shape[1] > 1
        ]
        for name, own in tested:
            with mne.use_log_level("error"):
                _, clusters, ps, _ = mne.stats.permutation_cluster_1samp_test(
                    own.to_numpy(), n_permutations=PERMUTATIONS, rng=results.config["seed"]
                )
            spans = [(own.iloc[:, places], p) for (places,), p in zip(clusters, ps, strict=True)]
            about = [
                (span.columns[0], span.columns[-1], span.mean(axis=None), p, min(1, p * len(tested)))
                for span, p in spans
            ]
            found += [(*keys, name, len(own), *one) for one in about or [(None,) * 5]]
    return pd.DataFrame(found, columns=COLUMNS)
