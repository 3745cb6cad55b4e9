"""Compile kernels once, however many jobs start together.

Numba keeps one entry for each signature and processor, beside the source or else in the user's cache folder.
But it numbers those entries without a lock, so two jobs on different nodes could swap their machine code.
"""

import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock

# Every kernel that is cached, for warm_process to load ahead of the jobs.
KERNELS: list[Any] = []


@cache
def _lock(folder: str, process: int) -> Any:
    """One for each process: a fork must not use its parent's."""
    from filelock import FileLock

    return FileLock(Path(folder) / "compile.lock")


@cache
def _shared_code() -> str:
    """Numba watches only a kernel's own file, and these are compiled into kernels elsewhere."""
    files = (
        Path(__file__).parents[1] / name
        for name in ("kernels/lanes.py", "kernels/panels.py", "search/layout.py", "analyses/hidalgo/model.py")
    )
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


class _LockedCache(FunctionCache):
    """After a miss, holds the folder's lock until the compilation ends. Jobs that waited then find the result."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self.held = ExitStack()

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return *super()._index_key(signature, codegen), _shared_code()

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (found := super().load_overload(signature, context)) is None:
            self.held.enter_context(_lock(self.cache_path, os.getpid()))
            found = super().load_overload(signature, context)
        return found

    def save_overload(self, signature: Any, data: Any) -> None:
        # A full disk should cost a compilation, not the run.
        with suppress(OSError):
            super().save_overload(signature, data)


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Numba's njit, cached and without the GIL."""

    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher = njit(nogil=True, **options)(function)
        try:
            dispatcher._cache = locked = _LockedCache(function)
        except RuntimeError:
            # There is nowhere to write, so each process compiles for itself.
            return dispatcher
        unlocked = dispatcher.compile

        def compile_and_release(signature: Any) -> Any:
            with global_compiler_lock, locked.held:
                return unlocked(signature)

        dispatcher.compile = compile_and_release
        KERNELS.append(dispatcher)
        return dispatcher

    return decorate
