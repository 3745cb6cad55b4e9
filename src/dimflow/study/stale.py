"""The two moments at which the workflow removes its own outputs: as a run starts, and once one has failed."""

import json
import re
from contextlib import suppress
from pathlib import Path


def remove_stale_summaries(stamp: Path, summaries: list[str]) -> None:
    """So that old statistics cannot outlast a failure and pass for new.

    Users keep files of their own among them, so only those that this run or the last one declared are removed.
    """
    if stamp.exists():
        return
    results, earlier = stamp.parents[1], []
    with suppress(OSError, ValueError, KeyError):
        last = json.loads((results / "provenance.json").read_bytes())
        earlier += [f"stats/{name}.tsv" for name in last["tables"]]
        earlier += [
            f"figures/{name}.{suffix}" for name in last["figures"] for suffix in ("png", "pdf", "tsv")
        ]
    for path in [
        *(results / name for name in earlier),
        *map(Path, summaries),
        *stamp.parent.glob("[0-9a-f]" * len(stamp.name)),
    ]:
        path.unlink(missing_ok=True)


def remove_spoilt(logs: Path, since: float, declared: set[str]) -> None:
    """The outputs that this run's jobs found damaged or out of date, so that the next run rebuilds them."""
    for log in logs.rglob("*.log"):
        if log.stat().st_mtime >= since:
            for path in declared & set(re.findall(r"(?m)^spoilt: (.*)$", log.read_text("utf-8", "replace"))):
                Path(path).unlink(missing_ok=True)
