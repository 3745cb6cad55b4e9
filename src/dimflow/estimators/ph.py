"""The dimension of persistent homology (Adams et al. 2020): a minimum spanning tree's length grows as n^(1 - 1/d)."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from dimflow.core.arrays import IntArray
from dimflow.core.errors import InputError
from dimflow.core.neighborhoods import Neighborhoods
from dimflow.search.again import reaching
from dimflow.search.exact import nearest
from dimflow.search.within import among_members

SIZES, SUBSAMPLES, NEIGHBORS, MOST_POINTS = 10, 5, 40, 1_000_000
# Of each subsample's own lists.
LISTED = 12


def tree_length(near: Neighborhoods, places: IntArray) -> float:
    """Exactly, by Boruvka's method. A point is searched again only if its list may hide its part's shortest way out."""
    rows, is_member, place_of = (
        near.rows[places],
        np.zeros(len(near.points), bool),
        np.zeros(len(near.points), int),
    )
    is_member[rows], place_of[rows], own = True, np.arange(n := len(rows)), np.arange(n)
    distances, indices, counts = among_members(near.distances, near.indices, places, is_member, LISTED)
    listed = np.arange(LISTED) < counts[:, None]
    others = np.where(listed, place_of[np.where(listed, indices, 0)], own[:, None])
    beyond = np.where(counts == LISTED, distances[:, -1], near.distances[places, -1])
    parts, edges, count = own, [], n
    while count > 1:
        first = (outside := parts[others] != parts[:, None]).argmax(axis=1)
        lengths, ends = np.where(outside[own, first], distances[own, first], np.inf), others[own, first]
        np.minimum.at(shortest := np.full(count, np.inf), parts, lengths)
        # The largest part need not choose, which spares most of the searching.
        choosing = parts != np.bincount(parts).argmax()
        if (unsure := choosing & (beyond < shortest[parts])).any():
            # With each part far from the next in time, a Theiler window bars a point's own.
            order = parts.argsort(kind="stable")
            asked = np.flatnonzero(unsure[order])
            times = own + 2 * n * parts[order].astype(np.int64)
            found = nearest(near.points[rows[order]], 1, queries=asked, times=times, window=n)
            lengths[order[asked]], ends[order[asked]] = found[0][:, 0], order[found[1][:, 0]]
            beyond[order[asked]] = found[0][:, 0]
            np.minimum.at(shortest, parts, lengths)
        chosen = np.flatnonzero(choosing & (lengths == shortest[parts]))
        # Of equal ways out, only one is sure to be in the tree.
        chosen = chosen[np.unique(parts[chosen], return_index=True)[1]]
        edges.append((lengths[chosen], chosen, ends[chosen]))
        count, merged = connected_components(
            coo_array((lengths[chosen], (parts[chosen], parts[ends[chosen]])), (count, count)), False
        )
        parts = merged[parts]
    lengths, starts, ends = map(np.concatenate, zip(*edges, strict=True))
    # Equal lengths may have closed a cycle.
    return minimum_spanning_tree(coo_array((lengths, (starts, ends)), (n, n))).sum()


def ph(near: Neighborhoods) -> float:
    near.require_coordinates()
    if near.window:
        raise InputError(
            "PH cannot leave out neighbours in time. Choose another estimator, or set temporal to none."
        )
    if (n := len(near.rows)) > MOST_POINTS:
        raise InputError(f"PH takes at most {MOST_POINTS:,} points, and there are {n:,}. Set 'samples'.")
    near = reaching(near, NEIGHBORS)
    near = near._replace(
        distances=np.array(near.distances, np.float64, order="C"),
        indices=np.array(near.indices, np.int32, order="C"),
    )
    sizes = np.repeat(np.ceil(np.linspace(np.ceil(n / 2), n, SIZES)).astype(int), SUBSAMPLES)
    # The very subsamples that scikit-dimension draws.
    random = np.random.RandomState(0)
    lengths = [tree_length(near, np.sort(random.choice(n, size, replace=False))) for size in sizes]
    return 1 / (1 - np.polyfit(np.log(sizes), np.log(lengths), 1)[0])
