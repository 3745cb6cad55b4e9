"""The claim of the paper's title, judged on one axis."""

import pandas as pd

from dimflow.paper.evidence import extent
from dimflow.paper.theorems import Judgement

CLAIM = "Brains and networks share a uniform, low dimension"
LOW, UNIFORM = 0.5, 1.5


def judge_title(rows: pd.DataFrame) -> Judgement:
    """From stats/one_axis.tsv. A network counts by its embedding, and simulated recordings do not count."""
    brains, networks = (
        rows[(rows["origin"] == origin) & (rows["layer"] == "")] for origin in ("brain", "network")
    )
    if brains.empty or networks.empty:
        return None, "The axis lacks recorded brains, or networks."
    both = pd.concat([brains, networks])
    low, ratio = both["id"] < LOW * both["shuffled"], both["id"].max() / both["id"].min()
    meet = both["low"].max() <= both["high"].min()
    return (
        bool(low.all() and meet and ratio <= UNIFORM),
        (
            f"At n = {both['n'].iloc[0]:,}, brains read {extent(brains['id'])} and networks"
            f" {extent(networks['id'])}: a ratio of {ratio:.2f}, where {UNIFORM} would be uniform. Their ranges"
            f" {'share a' if meet else 'share no'} value, and {low.sum()} of {len(low)} are below half of their"
            " shuffled null."
        ),
    )
