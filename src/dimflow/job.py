"""What every script in scripts/ shares: its arguments, its log, and one plain message on bad input."""

import json
import logging
import os
import shutil
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any

from dimflow.arrays import FloatArray
from dimflow.errors import DeviceWarning, InputError
from dimflow.remarks import remarks
from dimflow.store import Record, read_record, save_arrays, write_record

log = logging.getLogger("dimflow")
LIBRARIES = ("numpy", "scipy", "numba", "mne", "PIL", "soundfile", "torch", "transformers")


@dataclass
class Job:
    settings: dict[str, Any]
    # Recorded beside the outputs, to show later which settings and code made them.
    settings_hash: str
    output: Path
    threads: int
    started: float = field(default_factory=time.perf_counter)
    # Of work that a GPU could not do.
    device_notes: list[str] = field(default_factory=list)

    def __getitem__(self, key: str) -> Any:
        return self.settings[key]

    @property
    def seconds(self) -> float:
        return round(time.perf_counter() - self.started, 3)

    @property
    def files(self) -> list[Path]:
        """Input files. Downloaded ones are named from the data folder, so that moving it reruns nothing."""
        folder = data_folder() if self.settings.get("downloaded") else Path()
        return [folder / name for name in self["files"]]

    def checksums(self) -> dict[str, str]:
        return _checksums(dict(zip(self["files"], self.files, strict=True)))

    def model(self) -> tuple[Path, str | None]:
        """The model's folder and, if it came from the hub, its commit."""
        if self["receipt"] is None:
            return Path(self["source"]), None
        receipt = read_record(self["receipt"])
        return data_folder() / receipt["folder"], receipt["commit"]

    def model_checksums(self) -> dict[str, str]:
        """A model from the hub is known by its commit, and a local one by its files."""
        return _checksums(
            {str(path): path for path in Path(self["source"]).glob("*")} if self["receipt"] is None else {}
        )

    @contextmanager
    def gpu_alone(self, device: str) -> Iterator[None]:
        """Local jobs take turns at a GPU, since each sizes its batches for the whole of it. SLURM sees to its own."""
        from filelock import FileLock

        with (
            nullcontext()
            if device == "cpu" or "SLURM_JOB_ID" in os.environ
            else FileLock(".snakemake/gpu.lock")
        ):
            yield

    @contextmanager
    def resumable(self, source: str, *conditions: Any) -> Iterator[Path]:
        """A folder for partial results. It outlasts a failure, but no change in the settings, source or conditions."""
        home = self.output.parent / "unfinished"
        folder = (
            home
            / sha256(
                repr((self.settings_hash, read_record(source)["settings_hash"], conditions)).encode()
            ).hexdigest()[:16]
        )
        folder.mkdir(parents=True, exist_ok=True)
        yield folder
        shutil.rmtree(home)

    def finish(self, facts: Record) -> None:
        for remark in remarks(facts):
            log.info("%s", remark)
        facts = facts | {"notes": [*facts.get("notes", []), *self.device_notes]}
        versions = {name: sys.modules[name].__version__ for name in LIBRARIES if name in sys.modules}
        made = {"settings": self.settings, "settings_hash": self.settings_hash, "seconds": self.seconds}
        write_record(self.output, {**facts, **made, "versions": versions})

    def finish_points(self, points: FloatArray, facts: Record) -> None:
        save_arrays(self.output.parent, points=points)
        self.finish({"rows": len(points), "ambient_dim": points.shape[1], **facts})


def _checksums(paths: dict[str, Path]) -> dict[str, str]:
    sums = {}
    for name, path in paths.items():
        if path.is_file():
            with path.open("rb") as file:
                sums[name] = file_digest(file, "sha256").hexdigest()
    return sums


def data_folder() -> Path:
    return Path(os.environ["DIMFLOW_DATA"])


def run(main: Callable[[Job], None]) -> None:
    """Call a stage with the arguments SETTINGS_JSON OUTPUT LOG THREADS."""
    text, output, log_path, threads = sys.argv[1:]
    job = Job(json.loads(text), sha256(text.encode()).hexdigest()[:16], Path(output), int(threads))
    place = job["place"].replace("%", "%%")
    log.setLevel(logging.INFO)
    for handler in logging.StreamHandler(), logging.FileHandler(log_path, "w", encoding="utf-8"):
        handler.setFormatter(logging.Formatter(f"{place}: %(message)s"))
        log.addHandler(handler)

    def show(message: Warning | str, category: type[Warning], *_: object) -> None:
        log.warning("%s", message)
        if issubclass(category, DeviceWarning):
            job.device_notes.append(str(message))

    warnings.showwarning = show  # type: ignore[assignment]
    try:
        main(job)
    except InputError as error:
        log.error("%s", error)
    except OSError as error:
        log.error("%s. Check the path, its permissions and the free disk space, then run again.", error)
    except MemoryError:
        log.error("out of memory. Set 'samples' or 'duration' to use less data, or give the job more memory.")
    except Exception:
        log.exception("unexpected failure")
    else:
        return
    sys.exit(1)
