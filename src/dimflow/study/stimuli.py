"""Which datasets hold the same stimuli, and so draw the same `samples`."""

from collections import Counter

from dimflow.study.views import View


def leaders(views: dict[str, View]) -> dict[str, str]:
    """For each that shares a file with another, or is compared with one: the first of them, which seeds the draw."""
    first: dict[tuple[object, ...], str] = {}
    leader = {}
    for name, view in views.items():
        if (own := view.dataset).kind in ("images", "text", "matrix") and not view.planned:
            leader[name] = first.setdefault(
                (own.kind, own.path, own.source, getattr(own, "split", None)), name
            )
    for name, view in views.items():
        linked = [
            name,
            *(entry.partition("/")[0] for entry in view.analyses.get("compare", {}).get("against", ())),
        ]
        joined = {leader[one] for one in linked if one in leader}
        earliest = next((one for one in views if one in joined), "")
        leader = {one: earliest if own in joined else own for one, own in leader.items()}
    sizes = Counter(leader.values())
    return {name: own for name, own in leader.items() if sizes[own] > 1}
