"""`hilo-hook`. It runs before every prompt, so it must exit 0 within a second, whatever is broken.

It imports only what the interpreter has already loaded or built in, and leaves the work to the daemon.
Failing that a forked child does it, which can hang or crash without holding up the host.
"""

import _socket
import os
import select
import sys
import time

USAGE = """\
Usage: hilo-hook session-start|prompt|pre-compact|session-end [--agent NAME] [--home DIR] [--harness NAME] [--part PART]

Reads the host's hook JSON on stdin, prints what its model should see, and always exits 0."""
_FLAGS = ("--agent", "--home", "--harness", "--part", "--conversation")
_MOST_INPUT_BYTES = 3_000_000
# Seconds from our start. The rest of the second is the interpreter's own.
_INPUT_BY, _DAEMON_BY, _ALL_BY = 0.2, 0.5, 0.85
_TOO_SLOW = b"<hilo-memory>\nPart of your memory did not load in time. `hilo context` prints it all.\n</hilo-memory>"


def main() -> None:
    try:
        if output := _output(sys.argv[1:], time.monotonic()):
            sys.stdout.buffer.write(output + b"\n")
            sys.stdout.flush()
    finally:
        os._exit(0)


def _output(words: list[str], start: float) -> bytes:
    if not words or "--help" in words or "-h" in words:
        print(USAGE, file=sys.stderr, flush=True)
        return b""
    event, flags = words[0], _flags(words[1:])
    # Hilo's own maintenance turn has no memory, and `hilo chat` brings hooks of its own.
    if "HILO_MAINTENANCE" in os.environ or ("HILO_CHAT" in os.environ and "--conversation" not in flags):
        return b""
    home = os.path.expanduser(flags.pop("--home", "") or os.environ.get("HILO_HOME") or "~/.hilo")
    arguments = [event, *(word for pair in flags.items() for word in pair)]
    payload, _ = _read(0, start + _INPUT_BY)
    if (reply := _ask_daemon(home, arguments, payload, start + _DAEMON_BY)) is None:
        reply = _ask_child(home, arguments, payload, start + _ALL_BY)
    is_missed = event == "session-start" and flags.get("--part") in (None, "handover", "profile", "contents", "carried")
    return (_TOO_SLOW if is_missed else b"") if reply is None else reply


def _flags(words: list[str]) -> dict[str, str]:
    """Unknown ones are passed over: they may come from another version's settings."""
    words = [piece for word in words for piece in (word.split("=", 1) if word.startswith("--") else [word])]
    given = dict(zip(["--agent" if word == "-a" else word for word in words], words[1:], strict=False))
    inherited = {"--agent": os.environ.get("HILO_AGENT"), "--folder": os.environ.get("CLAUDE_PROJECT_DIR")}
    found = inherited | {"--cwd": os.environ.get("PWD")} | {flag: given[flag] for flag in _FLAGS if flag in given}
    return {flag: value for flag, value in found.items() if value}


def _ask_daemon(home: str, arguments: list[str], payload: bytes, deadline: float) -> bytes | None:
    link = _socket.socket(_socket.AF_UNIX)
    try:
        address = f"{home}/daemon.sock"
        address = os.readlink(address) if os.path.islink(address) else address
        if os.stat(address).st_uid != os.getuid():
            return None
        link.settimeout(max(deadline - time.monotonic(), 0.01))
        link.connect(address)
        link.sendall(b"\0".join([b"", *map(os.fsencode, arguments), payload.replace(b"\0", b"")]))
        link.shutdown(_socket.SHUT_WR)
        return _reply(link.fileno(), deadline)
    except OSError:
        return None
    finally:
        link.close()


def _ask_child(home: str, arguments: list[str], payload: bytes, deadline: float) -> bytes | None:
    reading, writing = os.pipe()
    if os.fork() == 0:
        os.close(reading)
        # The host waits for whatever holds its pipes, and may end our process group.
        os.setsid()
        nothing = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nothing, descriptor)
        from hilo.harness.alone import answer_alone

        answer_alone(home, arguments, payload, writing)
        os._exit(0)
    os.close(writing)
    # What is left of such a hook's work is a capture, which nobody waits for.
    return b"" if arguments[0] in ("pre-compact", "session-end") else _reply(reading, deadline)


def _reply(descriptor: int, deadline: float) -> bytes | None:
    """A whole reply ends in a full stop, which tells an empty one from none."""
    reply, ended = _read(descriptor, deadline)
    return reply[:-1] if ended and reply.endswith(b".") else None


def _read(descriptor: int, deadline: float) -> tuple[bytes, bool]:
    data = b""
    while len(data) < _MOST_INPUT_BYTES and select.select([descriptor], [], [], max(deadline - time.monotonic(), 0))[0]:
        if not (more := os.read(descriptor, 1 << 20)):
            return data, True
        data += more
    return data, False


if __name__ == "__main__":
    main()
