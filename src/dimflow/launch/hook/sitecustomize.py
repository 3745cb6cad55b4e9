"""Python imports this as it starts, during a warm run. It hands dimflow's scripts to the warm process.

The bare _signal and _socket modules are used because their usual wrappers would double this file's time.
"""

import _signal
import _socket
import marshal
import os
import struct
import sys

ADDRESS, _, SCRIPTS = os.environ.get("DIMFLOW_WARM", "").partition("\n")
server = _socket.socket(_socket.AF_UNIX)
if SCRIPTS and "".join(sys.orig_argv[1:3]).startswith(f"-P{SCRIPTS}/") and not server.connect_ex(ADDRESS):
    # Ctrl-C reaches the job too, which may have to tidy up.
    _signal.signal(_signal.SIGINT, _signal.SIG_IGN)
    server.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("3i", 0, 1, 2))])
    server.sendall(marshal.dumps((sys.orig_argv[2:], dict(os.environ), os.getcwd())))  # noqa: PTH109
    if status := server.recv(1):
        os._exit(status[0])
    # The job was killed, so this process is too.
    os.kill(os.getpid(), _signal.SIGKILL)

# Any other program starts as usual, with the sitecustomize that this one hides.
server.close()
sys.path.remove(__file__.rpartition("/")[0])
this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # noqa: F401
except ImportError:
    sys.modules["sitecustomize"] = this
