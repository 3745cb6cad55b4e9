"""Have dimflow.warm_process run a script, and end as that does: SOCKET SCRIPT ARGUMENTS...

The bare _signal and _socket modules are used because their usual wrappers would double this script's time.
"""

import _signal
import _socket
import marshal
import os
import struct
import sys

server = _socket.socket(_socket.AF_UNIX)
if server.connect_ex(sys.argv[1]):
    # The warm process has been killed, so the job starts by itself.
    os.execv(sys.executable, [sys.executable, "-P", *sys.argv[2:]])
# Ctrl-C reaches the job too, which may have to tidy up.
_signal.signal(_signal.SIGINT, _signal.SIG_IGN)
server.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("3i", 0, 1, 2))])
server.sendall(marshal.dumps((sys.argv[2:], dict(os.environ), os.getcwd())))  # noqa: PTH109
if status := server.recv(1):
    os._exit(status[0])
sys.exit("dimflow: the job was killed, most likely for lack of memory.")
