"""One running `claude`: messages in, events out, within time limits."""

import json
import threading
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from typing import IO, Any, Self

from hilo.consolidate.connections.claude_code import failures, program
from hilo.consolidate.connections.claude_code.relay import Relay
from hilo.consolidate.connections.deadlines import Deadlines
from hilo.consolidate.halts import HaltError
from hilo.home import processes
from hilo.home.settings import AgentSettings

START_SECONDS = 90.0

Event = dict[str, Any]


class Session:
    """Starts the program at the first `say`, and ends its whole tree on leaving the block."""

    def __init__(self, claude: str, settings: AgentSettings) -> None:
        self._claude, self._settings, self.model = claude, settings, settings.model
        self._deadlines = Deadlines()
        self._stack = ExitStack()
        self._incoming: SimpleQueue[Event | HaltError | None] = SimpleQueue()
        self._outgoing: SimpleQueue[bytes | None] = SimpleQueue()
        self._reader: threading.Thread | None = None
        self._heard = False
        self.relay = Relay(lambda: self._incoming.put(failures.unexpected("calls tools without naming the call")))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def say(self, text: str, max_output: int) -> None:
        if self._reader is None:
            self._start(max_output)
        # client_composed: `@file` and `/command` in the text stay text.
        message = {"type": "user", "message": {"role": "user", "content": text}, "client_composed": True}
        self._outgoing.put(json.dumps(message).encode() + b"\n")

    def next_event(self) -> Event:
        event = self._next_incoming()
        if event is None:
            raise failures.exited(self._stderr.read_text(encoding="utf-8", errors="replace"), started=self._heard)
        if isinstance(event, HaltError):
            raise event
        if not self._heard or _is_progress(event):
            self._deadlines.note_progress()
        self._heard = True
        return event

    def unread_events(self) -> Iterator[Event]:
        """The events that the program still sent before it ended. Call this after the `with` block."""
        if self._reader:
            self._reader.join(1)
        while not self._incoming.empty():
            if isinstance(event := self._incoming.get(), dict):
                yield event

    def _next_incoming(self) -> Event | HaltError | None:
        while True:
            try:
                return self._incoming.get(timeout=self._deadlines.seconds_left() if self._heard else START_SECONDS)
            except Empty:
                if not self._heard:
                    raise failures.never_started(START_SECONDS) from None

    def _start(self, max_output: int) -> None:
        enter = self._stack.enter_context
        scratch = enter(processes.scratch_folder())
        self._stderr, tool_socket = scratch / "stderr", scratch / "tools.sock"
        enter(self.relay.listening(tool_socket))
        self._stack.callback(self._outgoing.put, None)
        command = program.turn_command(self._claude, self._settings.model, tool_socket)
        environment = program.environment(self._settings) | {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(max_output)}
        child = enter(processes.guarded(command, environment, scratch, enter(self._stderr.open("wb"))))
        # On threads, so that a program that stops reading or writing cannot hold the turn past its limits.
        threading.Thread(target=self._write, args=(child.stdin,), daemon=True).start()
        self._reader = threading.Thread(target=self._read, args=(child.stdout,), daemon=True)
        self._reader.start()

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(BrokenPipeError), pipe:  # the reader reports an exit
            while line := self._outgoing.get():
                pipe.write(line)
                pipe.flush()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            for line in pipe:
                with suppress(ValueError):  # a wrapper script may print lines of its own
                    if isinstance(event := json.loads(line), dict):
                        self._incoming.put(event)
        self._incoming.put(None)


def _is_progress(event: Event) -> bool:
    """Whether an event shows the model at work. The server's pings and Claude Code's own signs of life do not."""
    if event.get("type") == "stream_event":
        return bool(event.get("event", {}).get("type") != "ping")
    return event.get("type") in ("assistant", "user") or event.get("status") == "requesting"
