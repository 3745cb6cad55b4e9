"""The process that warm_start launches: it keeps libraries loaded, and forks once for each job.

A fork takes over the arguments, environment, folder and streams of the Python that Snakemake started
(see hook/), and sends back how the job ended.
"""

import gc
import marshal
import os
import pickle
import runpy
import select
import signal
import socket
import sys
import threading
import traceback
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from dimflow.core.garbage import collect_rarely

# Ctrl-C reaches every process of the run. This one waits for its jobs, which take it as usual.
ON_INTERRUPT = signal.getsignal(signal.SIGINT)


def _load_the_engine() -> None:
    import numpy as np

    from dimflow.core.parallel import serial_blas
    from dimflow.search.distinct import signatures

    for module in "sampling.stored", "estimators.run", "estimators.tle":
        import_module(f"dimflow.{module}")
    # Numba and the limit on threads both do most of their start-up at their first use.
    with serial_blas():
        signatures(np.eye(1), np.arange(1))


def _serve(listener: socket.socket) -> None:
    # Jobs that arrive between these steps do not wait for the later ones.
    steps = [_load_the_engine, lambda: import_module("dimflow.io.job")]
    while sys.stdin not in (ready := select.select([listener, sys.stdin], [], [], 0 if steps else None)[0]):
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        if not ready:
            steps.pop()()
            continue
        with listener.accept()[0] as connection:
            _, streams, *_ = socket.recv_fds(connection, 1, 3)
            with suppress(EOFError), connection.makefile("rb") as request:
                arguments, environment, folder = marshal.load(request)
                notes = Path(listener.getsockname()).with_name(Path(arguments[0]).stem)
                _catch_up(notes)
                gc.freeze()
                if os.fork() == 0:
                    listener.close()
                    _become_job(connection, streams, arguments, environment, folder, notes)
            for stream in streams:
                os.close(stream)
    with suppress(ChildProcessError):
        while True:
            os.wait()


def _loaded() -> set[tuple[Any, ...]]:
    """Each module's name, and each kernel's module, name and argument types."""
    kernels = (
        sys.modules["dimflow.kernels.compiled"].KERNELS if "dimflow.kernels.compiled" in sys.modules else []
    )
    return {(name,) for name in sys.modules} | {
        (kernel.__module__, kernel.__name__, signature)
        for kernel in kernels
        for signature in kernel.signatures
    }


def _leave_note(notes: Path, loaded: set[tuple[Any, ...]]) -> None:
    # A fork cannot share a GPU, and torch starts threads.
    if loaded and "torch" not in sys.modules:
        note = notes.with_suffix(f".{os.getpid()}")
        with suppress(OSError):
            note.write_bytes(pickle.dumps(sorted(loaded, key=lambda entry: entry[0])))
            note.rename(f"{note}.loaded")


def _catch_up(notes: Path) -> None:
    """Load what earlier jobs of a script had to load for themselves."""
    for note in notes.parent.glob(f"{notes.name}.*.loaded"):
        for name, *kernel in pickle.loads(note.read_bytes()):
            # Not everything in sys.modules can be imported by its name. The next job will then load it as usual.
            with suppress(Exception):
                module = import_module(name)
                if kernel:
                    getattr(module, kernel[0]).compile(kernel[1])
        note.unlink()


def _become_job(
    connection: socket.socket,
    streams: list[int],
    arguments: list[str],
    environment: dict[str, str],
    folder: str,
    notes: Path,
) -> NoReturn:
    status: Any = 1
    try:
        signal.signal(signal.SIGINT, ON_INTERRUPT)
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        # The connection closes if that Python is killed.
        threading.Thread(target=lambda: (connection.recv(1), os._exit(1)), daemon=True).start()
        if (threads := int(environment.get("OMP_NUM_THREADS", 1))) > 1:
            import_module("threadpoolctl").threadpool_limits(threads)
        inherited, sys.argv = _loaded(), arguments
        runpy.run_path(arguments[0], run_name="__main__")
        status = 0
        _leave_note(notes, _loaded() - inherited)
    except SystemExit as end:
        status = end.code or 0
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stdout.flush()
            connection.sendall(bytes([status % 256 if isinstance(status, int) else 1]))
        os._exit(0)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_rarely()
    # Arrow's allocator keeps a thread, and prepares for forks itself.
    warnings.filterwarnings("ignore", ".*multi-threaded, use of fork", DeprecationWarning)
    _serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)
