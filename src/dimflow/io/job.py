"""What every script in scripts/ shares: its arguments, its log, and one plain message on bad input."""

import argparse
import json
import logging
import os
import sys
import time
import warnings
from collections.abc import Callable, Mapping
from hashlib import file_digest
from pathlib import Path
from typing import Any

from dimflow.core.errors import DeviceWarning, InputError, SpoiltError
from dimflow.core.garbage import collect_rarely
from dimflow.core.points import Points
from dimflow.io.remarks import remarks
from dimflow.io.store import read_record, save_array, write_record

log = logging.getLogger("dimflow")
LIBRARIES = ("numpy", "scipy", "numba", "mne", "PIL", "soundfile", "torch", "transformers")
# How each type of argument is read. Any other is a named tuple of settings, given as JSON.
ARGUMENTS: dict[Any, dict[str, Any]] = {
    Path: {"type": Path, "required": True},
    Path | None: {"type": Path, "nargs": "?"},
    list[Path]: {"type": Path, "nargs": "*", "default": []},
    str: {"required": True},
    int: {"type": int, "required": True},
}


class Job:
    def __init__(self, settings: Any, fingerprint: str) -> None:
        self.settings, self.fingerprint, self.started = settings, fingerprint, time.perf_counter()
        # Of work that a GPU could not do.
        self.device_notes: list[str] = []

    @property
    def made(self) -> dict[str, Any]:
        """The hash shows later which settings, inputs and code made an output."""
        return {"seconds": round(time.perf_counter() - self.started, 3), "settings_hash": self.fingerprint}

    def record(self, path: Path, facts: Any) -> None:
        for remark in remarks(facts):
            log.info("%s", remark)
        notes = [*facts.get("notes", []), *self.device_notes]
        versions = {name: sys.modules[name].__version__ for name in LIBRARIES if name in sys.modules}
        write_record(
            path, {**facts, "notes": notes, "settings": self.settings, **self.made, "versions": versions}
        )

    def save_points(self, points: Points, array: Path, record: Path, **more: Any) -> None:
        save_array(array, points.values)
        rows, columns = points.values.shape
        self.record(record, {**points.facts, "rows": rows, "ambient_dim": columns, **more})


def files_given(files: list[Path], data: Path) -> dict[str, Path]:
    """Each by its name in the provenance. A list stands for its files; downloaded ones are named from `data`."""
    if not files or not files[0].name.endswith(".files.json"):
        return {str(file): file for file in files}
    listing = read_record(files[0])
    return {name: data / name if listing["downloaded"] else Path(name) for name in listing["files"]}


def checksums(paths: Mapping[str, Path]) -> dict[str, str]:
    sums = {}
    for name, path in paths.items():
        if path.is_file():
            with path.open("rb") as file:
                sums[name] = file_digest(file, "sha256").hexdigest()
    return sums


def run(main: Callable[..., None]) -> None:
    """Call a script's `main` with a Job, and with an option of the command for each of its other arguments."""
    collect_rarely()
    types = {name: kind for name, kind in main.__annotations__.items() if name not in ("job", "return")}
    parser = argparse.ArgumentParser(description=main.__globals__["__doc__"])
    for name, kind in (types | {"log": Path, "place": str, "fingerprint": str}).items():
        parser.add_argument(
            f"--{name.replace('_', '-')}", **ARGUMENTS.get(kind, {"type": json.loads, "required": True})
        )
    given = vars(parser.parse_args())
    job, log_path = Job(given.get("settings"), given.pop("fingerprint")), given.pop("log")
    log_path.parent.mkdir(parents=True, exist_ok=True)
    form = logging.Formatter(given.pop("place").replace("%", "%%") + ": %(message)s")
    log.setLevel(logging.INFO)
    on_screen: list[logging.Handler] = [] if os.environ.get("DIMFLOW_QUIET") else [logging.StreamHandler()]
    for handler in [*on_screen, logging.FileHandler(log_path, "w", encoding="utf-8")]:
        handler.setFormatter(form)
        log.addHandler(handler)

    def show(message: Warning | str, category: type[Warning], *_: object) -> None:
        log.warning("%s", message)
        if issubclass(category, DeviceWarning):
            job.device_notes.append(str(message))

    warnings.showwarning = show  # type: ignore[assignment]
    try:
        # Snakemake makes this folder too, but not for a pasted command.
        given["output"].parent.mkdir(parents=True, exist_ok=True)
        main(
            job,
            **given | {name: kind(**given[name]) for name, kind in types.items() if kind not in ARGUMENTS},
        )
    except InputError as error:
        log.error("%s", error)
        # A job removes nothing. The workflow reads these lines once the run has failed.
        with log_path.open("a", encoding="utf-8") as file:
            file.writelines(
                f"spoilt: {path}\n" for path in (error.paths if isinstance(error, SpoiltError) else ())
            )
    except OSError as error:
        log.error("%s. Check the path, its permissions and the free disk space, then run again.", error)
    except MemoryError:
        log.error("out of memory. Set 'samples' or 'duration' to use less data, or give the job more memory.")
    except Exception:
        log.exception("unexpected failure")
    else:
        return
    sys.exit(1)
