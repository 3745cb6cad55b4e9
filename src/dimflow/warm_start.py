"""Start a local run's jobs from a process that has their libraries loaded. Most jobs are shorter than their imports.

Each job is still a process of its own. Linux only, since macOS's libraries do not survive a fork.
"""

import atexit
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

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
            [sys.executable, "-P", "-m", "dimflow.warm_process", str(listener.fileno())],
            env=os.environ | serial,
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
        )
    atexit.register(server.communicate)
    return str(address)
