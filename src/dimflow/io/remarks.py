"""What a user is told of how one item was read."""

from collections import defaultdict

from dimflow.core.errors import listed
from dimflow.core.points import Facts


def remarks(facts: Facts) -> list[str]:
    """How the data was taken, what was dropped or left out, and then its notes."""
    by_reason = defaultdict(list)
    for name, why in facts.get("dropped_channels", {}).items():
        by_reason[why].append(name)
    dropped = "; ".join(f"{listed(names, 40)} ({why})" for why, names in by_reason.items())
    excluded = facts.get("excluded_seconds", {}) | {"over 'reject'": facts.get("rejected_seconds", 0)}
    return [
        *filter(None, [facts.get("taken"), dropped and f"dropped {dropped}"]),
        *(f"left out {seconds:.3g} s ({why})" for why, seconds in excluded.items() if seconds),
        *facts.get("notes", []),
    ]
