"""Start a local run's jobs from a process that has their libraries loaded. Most jobs are shorter than their imports.

Each job is still a process of its own: a fork, which takes over the arguments, environment, folder and streams of
the stand-in that Snakemake started (scripts/stand_in.py). Linux only, since macOS's libraries do not survive a fork.
"""

import atexit
import gc
import marshal
import os
import pickle
import runpy
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
import warnings
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from dimflow.garbage import collect_rarely

VARIABLE = "DIMFLOW_WARM"
LONGEST_ADDRESS = 100


def use() -> None:
    """Have this process's jobs start from the warm one."""
    if address := launch():
        os.environ[VARIABLE] = address


@cache
def launch() -> str | None:
    """Start the warm process, to end with this one, and return its socket. Only this user can reach that."""
    if sys.platform != "linux":
        return None
    folder = Path(tempfile.mkdtemp(prefix="dimflow"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    if len(os.fsencode(address := folder / "socket")) > LONGEST_ADDRESS:
        return None
    with socket.create_server(str(address), family=socket.AF_UNIX, backlog=socket.SOMAXCONN) as listener:
        # Thread pools do not survive a fork, so each job raises these limits for itself.
        serial = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
            env=os.environ | serial,
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
        )
    atexit.register(server.communicate)
    return str(address)


def _load_the_engine() -> None:
    import numpy as np

    from dimflow.search.distinct import signatures

    for module in "search.stored", "estimators.run", "estimators.tle":
        import_module(f"dimflow.{module}")
    # Numba does most of its own start-up at the first call of any kernel.
    signatures(np.eye(1), np.arange(1))


def _serve(listener: socket.socket) -> None:
    # Jobs that arrive between these steps do not wait for the later ones.
    steps = [_load_the_engine, lambda: import_module("dimflow.job")]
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
    kernels = sys.modules["dimflow.compiled"].KERNELS if "dimflow.compiled" in sys.modules else []
    return {(name,) for name in sys.modules} | {
        (kernel.__module__, kernel.__name__, signature)
        for kernel in kernels
        for signature in kernel.signatures
    }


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
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        # The connection closes if the stand-in is killed.
        threading.Thread(target=lambda: (connection.recv(1), os._exit(1)), daemon=True).start()
        if (threads := int(environment.get("OMP_NUM_THREADS", 1))) > 1:
            import_module("threadpoolctl").threadpool_limits(threads)
        inherited, sys.argv = _loaded(), arguments
        runpy.run_path(arguments[0], run_name="__main__")
        status = 0
        # A fork cannot share a GPU, and torch starts threads.
        if "torch" not in sys.modules and (new := _loaded() - inherited):
            with suppress(OSError):
                (note := notes.with_suffix(f".{os.getpid()}")).write_bytes(
                    pickle.dumps(sorted(new, key=lambda entry: entry[0]))
                )
                note.rename(f"{note}.loaded")
    except SystemExit as end:
        status = end.code
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stdout.flush()
            connection.sendall(bytes([bool(status)]))
        os._exit(0)


if __name__ == "__main__":
    # Ctrl-C ends this process and its forks at once, as it does the stand-ins.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    collect_rarely()
    # Arrow's allocator keeps a thread, and prepares for forks itself.
    warnings.filterwarnings("ignore", ".*multi-threaded, use of fork", DeprecationWarning)
    _serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)
