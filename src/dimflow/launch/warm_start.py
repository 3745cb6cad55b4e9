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
from pathlib import Path

LONGEST_ADDRESS = 100


def use(scripts: Path) -> None:
    """Start the warm process for a folder's scripts. It ends with this one, and only this user can reach it."""
    if sys.platform != "linux":
        return
    folder = Path(tempfile.mkdtemp(prefix="dimflow"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    if len(os.fsencode(address := folder / "socket")) > LONGEST_ADDRESS:
        return
    with socket.create_server(str(address), family=socket.AF_UNIX, backlog=socket.SOMAXCONN) as listener:
        # Thread pools do not survive a fork, so each job raises these limits for itself.
        serial = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", "dimflow.launch.warm_process", str(listener.fileno())],
            env=os.environ | serial,
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
        )
    atexit.register(server.communicate)
    os.environ["DIMFLOW_WARM"] = f"{address}\n{scripts}"
    hook = str(Path(__file__).with_name("hook"))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [hook, os.environ.get("PYTHONPATH")]))
