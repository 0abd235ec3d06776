"""One running `claude`: messages in, events out, within time limits."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from typing import IO, Any, Self

from hilo.consolidate.connections.claude_code import failures, program
from hilo.consolidate.connections.claude_code.relay import Relay
from hilo.consolidate.halts import HaltError
from hilo.home import processes
from hilo.home.settings import AgentSettings

START_SECONDS = 90.0
SILENCE_SECONDS = 360.0
TURN_SECONDS = 3600.0

Event = dict[str, Any]


class Session:
    """Starts the program at the first `say`, and ends its whole tree on leaving the block."""

    def __init__(self, claude: str, settings: AgentSettings) -> None:
        self._claude, self._settings = claude, settings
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
        patience = min(SILENCE_SECONDS if self._heard else START_SECONDS, self._deadline - time.monotonic())
        try:
            if patience <= 0:
                raise Empty
            event = self._incoming.get(timeout=patience)
        except Empty:
            raise (failures.hung() if self._heard else failures.never_started(START_SECONDS)) from None
        if event is None:
            raise failures.exited(self._stderr.read_text(encoding="utf-8", errors="replace"), started=self._heard)
        if isinstance(event, HaltError):
            raise event
        self._heard = True
        return event

    def unread_events(self) -> Iterator[Event]:
        """After the block: what the program still said before it was gone."""
        if self._reader:
            self._reader.join(1)
        while not self._incoming.empty():
            if isinstance(event := self._incoming.get(), dict):
                yield event

    def _start(self, max_output: int) -> None:
        enter = self._stack.enter_context
        scratch = enter(processes.scratch_folder())
        self._stderr, tool_socket = scratch / "stderr", scratch / "tools.sock"
        enter(self.relay.listening(tool_socket))
        self._stack.callback(self._outgoing.put, None)
        command = program.turn_command(self._claude, self._settings.model, tool_socket)
        environment = program.environment(self._settings) | {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(max_output)}
        child = enter(processes.guarded(command, environment, scratch, enter(self._stderr.open("wb"))))
        self._deadline = time.monotonic() + TURN_SECONDS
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
