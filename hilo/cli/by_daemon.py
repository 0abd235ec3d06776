"""Having the daemon's standby run a command line. Like the hook, this imports only what is built in.

The standby gets this process's streams, folder and environment, so it prints what this process would have printed.
"""

import _socket
import marshal
import os
import sys

# An older daemon answers that it does not know this request.
_REQUEST = b'{"request": "command"}\n'
# A daemon that is slower than this to greet would be no quicker than doing the work here.
_GREETING_SECONDS = 0.3
STREAMS = (0, 1, 2)


def greeting() -> bytes:
    """Equal in two processes only if they run the same installation on the same Python."""
    file = os.stat(__file__)
    return repr((__file__, file.st_ino, file.st_mtime_ns, sys.version, sys.getfilesystemencoding())).encode()


def run(words: list[str]) -> int | None:
    """The command's exit code, or None if it is still to be run: the daemon is absent, hung or another version."""
    if not (sys.stdin and sys.stdout and sys.stderr):
        return None
    link = _socket.socket(_socket.AF_UNIX)
    try:
        address = os.path.realpath(f"{_home(words)}/daemon.sock")
        if os.stat(address).st_uid != os.getuid():
            return None
        link.settimeout(_GREETING_SECONDS)
        link.connect(address)
        link.sendall(_REQUEST)
        # The streams are handed over only after this, since a hung daemon would keep a pipe open for ever.
        if link.recv(1 << 16) != greeting():
            return None
        encodings = [(it.encoding, it.errors) for it in (sys.stdin, sys.stdout, sys.stderr)]
        call = marshal.dumps((words, os.getcwd(), dict(os.environ), encodings))
        descriptors = b"".join(it.to_bytes(4, sys.byteorder) for it in STREAMS)
        link.settimeout(None)
        link.sendmsg([b"\0"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptors)])
        link.sendall(call)
        return ending[0] if (ending := link.recv(1)) else None
    except OSError:
        return None
    except KeyboardInterrupt:
        return 130
    finally:
        link.close()


def _home(words: list[str]) -> str:
    """This only picks the daemon. The command finds its home by itself."""
    pieces = [piece for word in words for piece in word.split("=", 1)]
    given = [value for name, value in zip(pieces, pieces[1:], strict=False) if name == "--home"]  # noqa: RUF007
    return os.path.expanduser(given[-1] if given else os.environ.get("HILO_HOME") or "~/.hilo")
