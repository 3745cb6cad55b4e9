"""Clocks, memory and tables for the benchmarks."""

import platform
import subprocess
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from dimflow.core.parallel import thread_count

ROOT = Path(__file__).parent.parent
THREADS = thread_count(None)
Rows = list[dict[str, Any]]


def timed(work: Callable[[], Any], patience: float = 3, most: int = 15) -> tuple[float, Any]:
    """The best of several runs, as many as fit in `patience` seconds; at least two, unless one outlasts it."""
    times: list[float] = []
    while len(times) < most and (
        not times or sum(times) < patience or (len(times) < 2 and times[0] < 2 * patience)
    ):
        # Other libraries' idle threads keep spinning for a moment.
        time.sleep(0.15 * (not times))
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return min(times), result


def in_child(code: str) -> tuple[float, float, str]:
    """Seconds, peak resident gigabytes and output of a fresh Python process."""
    report = "\nimport re; print(re.search(r'VmHWM:\\s+(\\d+)', open('/proc/self/status').read())[1])"
    started = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", code + report], capture_output=True, text=True, check=True)
    *printed, peak = done.stdout.splitlines()
    return time.perf_counter() - started, int(peak) * 1024 / 1e9, "\n".join(printed)


def seconds(value: float) -> str:
    return (
        f"{value:,.0f} s"
        if value >= 100
        else f"{value:.3g} s"
        if value >= 0.0995
        else f"{value * 1000:.2g} ms"
    )


def against(ratio: float) -> dict[str, str]:
    return {"Ratio": f"{ratio:,.0f}x" if ratio >= 100 else f"{ratio:.3g}x"}


def machine(*packages: str) -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines() if Path("/proc/cpuinfo").exists() else []
    processor = next(
        (line.partition(": ")[2] for line in lines if line.startswith("model name")), platform.processor()
    )
    return "; ".join([f"{processor}, {THREADS} threads", *(f"{name} {version(name)}" for name in packages)])


def markdown(rows: Rows) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [
        columns,
        ["---"] * len(columns),
        *([str(row.get(column, "")) for column in columns] for row in rows),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
