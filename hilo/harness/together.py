"""With no daemon, the hooks of one session's start share their imports, which are most of their work.

The first to bind the start's socket imports Hilo. It then forks once for each hook that has sent its pipes meanwhile.
"""

import _socket
import os
import sys
import zlib

# A hook's part, the pipe for its answer, and the one that brings its receipt.
Task = tuple[str, int, int]
_TAKEN = b"."
# A leader that is stuck must not keep the others for ever: their start has still to be recorded.
_PATIENCE_SECONDS = 10


def task_for(home: str, start: bytes, own: Task) -> Task | None:
    """What this process has to do, or None if the leader has taken it. Each fork returns with a task of its own."""
    address = f"{home}/locks/{zlib.crc32(start):08x}{zlib.adler32(start):08x}"
    link = _socket.socket(_socket.AF_UNIX)
    try:
        try:
            link.bind(address)
        except OSError:
            return None if _is_handed_over(link, address, own) else own
        link.listen()
        return _lead(link, address, own)
    except OSError:
        return own  # sharing only saves time
    finally:
        link.close()


def _is_handed_over(link: _socket.socket, address: str, task: Task) -> bool:
    link.settimeout(_PATIENCE_SECONDS)
    link.connect(address)
    descriptors = b"".join(it.to_bytes(4, sys.byteorder) for it in task[1:])
    link.sendmsg([os.fsencode(task[0])], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptors)])
    return link.recv(1) == _TAKEN


def _lead(link: _socket.socket, address: str, own: Task) -> Task:
    try:
        import select
        import socket

        import hilo.actions.sessions.hooks
        import hilo.harness.alone  # noqa: F401
    finally:
        os.unlink(address)
    with socket.socket(fileno=link.detach()) as listening:
        while select.select([listening], [], [], 0)[0]:
            with listening.accept()[0] as other:
                other.settimeout(_PATIENCE_SECONDS)
                part, pipes, _, _ = socket.recv_fds(other, 1_000, 2)
                if pipes and os.fork() == 0:
                    os.close(own[1])
                    os.close(own[2])
                    try:
                        other.sendall(_TAKEN)
                    except OSError:
                        os._exit(0)  # it has given up, and does the work itself
                    return os.fsdecode(part), pipes[0], pipes[1]
                for pipe in pipes:
                    os.close(pipe)
    return own
