"""A map of the dimension of each sensor's neighbourhood."""

from dataclasses import replace
from typing import Any, Unpack

import mne
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from dimflow.analyses.measure import cells, measure, refuse_endless
from dimflow.analyses.shown import Figured
from dimflow.core.errors import InputError, count, listed, located
from dimflow.inputs import Sampling, as_sample, warn
from dimflow.kinds.recordings.channels import plain_name

QUERIES = 2000


def _positions(names: list[str], stored: dict[str, list[float]]) -> dict[str, Any]:
    """The file's own, or else those of the 10-05 system."""
    if len(own := {name: stored[name] for name in names if name in stored}) > len(names) / 2:
        return own
    standard = {
        name.lower(): place
        for name, place in (
            mne.channels.make_standard_montage("spherical_1005").get_positions()["ch_pos"].items()
        )
    }
    standard |= {old: standard[new] for old, new in {"t3": "t7", "t4": "t8", "t5": "p7", "t6": "p8"}.items()}
    return {name: standard[plain_name(name)] for name in names if plain_name(name) in standard}


def scalp_dimensions(
    X: Any, estimator: str = "mle", k: int = 20, *, sensors: int = 9, **sampling: Unpack[Sampling]
) -> pd.DataFrame:
    """For each sensor of an MNE object, the estimate on it and its nearest others: `sensors` in all.

    `x` and `y` place it on a flat map, with the nose up. Each estimate averages over at most 2,000 points.
    """
    sample, wanted = as_sample(X, **sampling), cells(estimator, k)
    names = sample.facts.get("channels", [])
    places = _positions(names, sample.facts.get("positions", {}))
    if sample.facts.get("intracranial") or len(places) <= count("sensors", sensors, 2):
        raise InputError(
            f"a scalp map needs over {sensors} scalp sensors, with positions or with 10-05 names. Leave it out."
        )
    if unplaced := [name for name in names if name not in places]:
        warn([f"{listed(unplaced)} have no position, and are not on the scalp map"])
    refuse_endless(sample, len(places))
    points, columns = np.array(list(places.values())), np.array([names.index(name) for name in places])
    across, rows = np.hypot(points[:, 0], points[:, 1]), []
    flat = points[:, :2] * (np.arctan2(across, points[:, 2]) / (np.pi / 2) / across.clip(1e-12))[:, None]
    for name, (x, y), apart in zip(places, flat, cdist(points, points).round(9), strict=True):
        own = np.ascontiguousarray(sample.points[:, columns[apart.argsort(kind="stable")[:sensors]]])
        with located(name):
            [value] = measure(
                replace(sample.with_points(own), queries=min(sample.queries or QUERIES, QUERIES)), wanted
            )
        rows.append(
            {"sensor": name, "x": x, "y": y, "id": value, "sensors": sensors, "unplaced": len(unplaced)}
        )
    return Figured.of(pd.DataFrame(rows), "scalp")
