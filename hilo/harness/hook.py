"""`hilo-hook`. It exits 0 whatever is broken, and holds up a prompt or a session's start for at most 0.85 s.

It imports only what the interpreter has already loaded or built in, and leaves the work to the daemon.
If that is absent or slow, a forked child does the work too, and can hang or crash without holding up the host.
"""

import _socket
import os
import select
import sys
import time

USAGE = """\
Usage: hilo-hook EVENT [--agent NAME] [--home DIR] [--host NAME] [--part PART]

EVENT is session-start, prompt, tool-failure, pre-compact or session-end.
With --connected HOST in place of --agent, it serves whichever agent `hilo connect` gave the session's folder.
--workspace NAME and --user NAME choose the shared trees, in place of the folder and the agent's `user` setting.
--harness is another name for --host.
Reads the host's hook JSON on stdin, prints what its model should see, and always exits 0."""
_FLAGS = ("--agent", "--home", "--harness", "--connected", "--part", "--conversation", "--workspace", "--user")
_ALIASES = {"-a": "--agent", "--host": "--harness"}
_VARIABLES = {
    "--agent": "HILO_AGENT",
    "--workspace": "HILO_WORKSPACE",
    "--user": "HILO_USER",
    "--folder": "CLAUDE_PROJECT_DIR",
    "--cwd": "PWD",
}
_MOST_INPUT_BYTES = 3_000_000
# Seconds from our start. The rest of the second is the interpreter's own.
_INPUT_BY, _DAEMON_BY, _ALL_BY = 0.2, 0.4, 0.85
# Nobody's prompt waits for the hint after a failure, and it costs the most to find. Hosts are told to allow 3 s.
_HINT_BY = 2.0
_TOO_SLOW = "<hilo-memory>\nPart of your memory did not load in time. `hilo context{}` prints it all.\n</hilo-memory>"
# Only the reply that is printed may count as shown, so its sender gets a receipt: one byte through a pipe.
# These are the pipes by each reply's descriptor, and the ones to write to once the output is flushed.
_receipts: dict[int, int] = {}
_owed: list[int] = []


def main() -> None:
    try:
        if output := _output(sys.argv[1:], time.monotonic()):
            sys.stdout.buffer.write(output + b"\n")
            sys.stdout.flush()
            for receipt in _owed:
                os.write(receipt, b".")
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
    if (reply := _answer(home, arguments, payload, start)) is not None:
        return reply
    if event != "session-start" or flags.get("--part") not in (None, "handover", "profile", "contents", "carried"):
        return b""
    return os.fsencode(_TOO_SLOW.format(f" -a {flags['--agent']}" if "--agent" in flags else ""))


def _answer(home: str, arguments: list[str], payload: bytes, start: float) -> bytes | None:
    waiting = _ask_daemon(home, arguments, payload, start + _DAEMON_BY)
    if (reply := _first_reply(waiting, start + _DAEMON_BY)) is not None:
        return reply
    # A daemon that is only busy may still be the first to answer.
    waiting.append(_ask_child(home, arguments, payload, waiting))
    if arguments[0] in ("pre-compact", "session-end"):
        return b""  # what is left of such a hook's work is a capture, which nobody waits for
    return _first_reply(waiting, start + max(_ALL_BY, _HINT_BY if arguments[0] == "tool-failure" else 0))


def _flags(words: list[str]) -> dict[str, str]:
    """The known flags. Unknown flags are ignored: they may come from another version's settings."""
    words = [piece for word in words for piece in (word.split("=", 1) if word.startswith("--") else [word])]
    given = dict(zip([_ALIASES.get(word, word) for word in words], words[1:], strict=False))
    inherited = {flag: os.environ.get(variable) for flag, variable in _VARIABLES.items()}
    found = inherited | {flag: given[flag] for flag in _FLAGS if flag in given}
    return {flag: value for flag, value in found.items() if value or (flag == "--user" and value is not None)}


def _ask_daemon(home: str, arguments: list[str], payload: bytes, deadline: float) -> list[int]:
    """The descriptor on which the daemon will answer, or none if no daemon listens."""
    link = _socket.socket(_socket.AF_UNIX)
    try:
        address = f"{home}/daemon.sock"
        address = os.readlink(address) if os.path.islink(address) else address
        if os.stat(address).st_uid != os.getuid():
            return []
        link.settimeout(max(deadline - time.monotonic(), 0.01))
        link.connect(address)
        receipt, _receipts[link.fileno()] = os.pipe()
        link.sendmsg([b"\0"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, receipt.to_bytes(4, sys.byteorder))])
        link.sendall(b"\0".join([*map(os.fsencode, arguments), payload.replace(b"\0", b"")]))
        link.shutdown(_socket.SHUT_WR)
        return [link.detach()]
    except OSError:
        return []
    finally:
        link.close()


def _ask_child(home: str, arguments: list[str], payload: bytes, not_its_own: list[int]) -> int:
    reading, writing = os.pipe()
    receipt, _receipts[reading] = os.pipe()
    if os.fork() == 0:
        for descriptor in (reading, *not_its_own, *_receipts.values()):
            os.close(descriptor)
        # The host waits for whatever holds its pipes, and may end our process group.
        os.setsid()
        nothing = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nothing, descriptor)
        _work_alone(home, arguments, payload, writing, receipt)
        os._exit(0)
    os.close(writing)
    return reading


def _work_alone(home: str, arguments: list[str], payload: bytes, pipe: int, receipt: int) -> None:
    import gc

    gc.set_threshold(100_000)  # importing makes many objects and no garbage
    if "--part" in arguments:
        from hilo.harness.together import task_for

        at = arguments.index("--part") + 1
        start = repr((arguments[:at], arguments[at + 1 :], payload)).encode()
        if not (task := task_for(home, start, (arguments[at], pipe, receipt))):
            return
        arguments[at], pipe, receipt = task

    from hilo.harness.alone import answer_alone

    answer_alone(home, arguments, payload, pipe, receipt)


def _first_reply(waiting: list[int], deadline: float) -> bytes | None:
    """The first whole reply, known by its closing full stop. A sender that fails is removed from `waiting`."""
    while waiting and (ready := _readable(waiting, deadline)):
        reply, ended = _read(ready[0], deadline)
        if ended and reply.endswith(b"."):
            _owed.append(_receipts[ready[0]])
            return reply[:-1]
        waiting.remove(ready[0])
        os.close(ready[0])
    return None


def _read(descriptor: int, deadline: float) -> tuple[bytes, bool]:
    """What came in time, and whether that is all."""
    data = b""
    while len(data) < _MOST_INPUT_BYTES and _readable([descriptor], deadline):
        try:
            more = os.read(descriptor, 1 << 20)
        except OSError:
            break  # a daemon that dies resets the connection
        if not more:
            return data, True
        data += more
    return data, False


def _readable(descriptors: list[int], deadline: float) -> list[int]:
    return select.select(descriptors, [], [], max(deadline - time.monotonic(), 0))[0]


if __name__ == "__main__":
    main()
