"""Threads for kernels that release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from dimflow.core.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")


def thread_count(threads: int | None) -> int:
    """The count asked for, else OMP_NUM_THREADS (which Snakemake sets for each job), else every core."""
    if threads is not None:
        if threads < 1:
            raise InputError(f"threads must be at least 1, not {threads}.")
        return threads
    if (limit := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
        return max(1, int(limit))
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


_LIMITING = Lock()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep BLAS from starting threads of its own under ours.

    The limit is the whole process's. Only one thread sets it, or another would restore the limit that it found.
    """
    if not _LIMITING.acquire(blocking=False):
        yield
        return
    try:
        with _controller().limit(limits=1, user_api="blas"):
            yield
    finally:
        _LIMITING.release()


def map_threaded(work: Callable[[Task], Result], tasks: Iterable[Task], threads: int | None) -> list[Result]:
    """The caller works too, and each thread takes the next task itself: waking a thread for each costs too much."""
    waiting, results = deque(enumerate(tasks)), {}
    helpers = min(thread_count(threads), len(waiting)) - 1

    def take_tasks() -> None:
        try:
            while (entry := _next(waiting)) is not None:
                results[entry[0]] = work(entry[1])
        finally:
            # After an error or an interrupt, the others stop too.
            waiting.clear()

    with serial_blas(), ThreadPoolExecutor(max(helpers, 1)) as pool:
        helping = [pool.submit(take_tasks) for _ in range(helpers)]
        take_tasks()
        for helper in helping:
            helper.result()
    return [results[number] for number in range(len(results))]


def _next(waiting: deque[Task]) -> Task | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None
