"""A sign of life on the terminal, for any command that has been silent for a while."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from itertools import cycle
from typing import Any, TextIO, cast

SILENT_SECONDS = 1.5
_FRAME_SECONDS = 0.15
_ERASE_LINE = "\r\x1b[K"
# A progress bar's last act is to erase its line.
_LINE_ENDINGS = ("\n", "\x1b[2K")


class _Spinner:
    def __init__(self, terminal: TextIO) -> None:
        self.ended = threading.Event()
        self._terminal, self._lock, self._is_drawn = terminal, threading.RLock(), False
        self._began = self._last_output = time.monotonic()
        # An unfinished line is a question or a progress bar, which must not be drawn over.
        self._line_is_free = True

    def spin(self) -> None:
        for frame in cycle("|/-\\"):
            if self.ended.wait(_FRAME_SECONDS):
                return
            with self._lock:
                is_silent = (now := time.monotonic()) - self._last_output >= SILENT_SECONDS
                if is_silent and self._line_is_free and not self._is_in_background():
                    self._draw(f"{frame} Working, {now - self._began:.0f} s")

    @contextmanager
    def giving_way(self, *, frees_line: bool) -> Iterator[None]:
        with self._lock:
            if self._is_drawn:
                self._draw("")
            yield
            self._last_output, self._line_is_free = time.monotonic(), frees_line

    def _is_in_background(self) -> bool:
        """After `&` or `bg`, the line is the shell's prompt."""
        with suppress(OSError):
            return os.tcgetpgrp(self._terminal.fileno()) != os.getpgrp()
        return False

    def _draw(self, text: str) -> None:
        with suppress(OSError):
            self._terminal.write(_ERASE_LINE + text)
            self._terminal.flush()
        self._is_drawn = bool(text)


class _Stream:
    """A terminal stream that takes the spinner away before anything is written."""

    def __init__(self, stream: TextIO, spinner: _Spinner) -> None:
        self._stream, self.spinner = stream, spinner

    def write(self, text: str) -> int:
        if not text:
            return self._stream.write(text)
        with self.spinner.giving_way(frees_line=text.endswith(_LINE_ENDINGS)):
            written = self._stream.write(text)
            self._stream.flush()
        return written

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def spinning() -> Iterator[None]:
    spinner = _Spinner(sys.stderr)
    # What goes into a pipe may reach the same terminal, as through `| head`, so it too ends the silence.
    out, err = (cast(TextIO, _Stream(it, spinner)) for it in (sys.stdout, sys.stderr))
    (thread := threading.Thread(target=spinner.spin, daemon=True)).start()
    try:
        with redirect_stdout(out), redirect_stderr(err):
            yield
    finally:
        spinner.ended.set()
        thread.join()
        with spinner.giving_way(frees_line=False):
            pass


@contextmanager
def typing_expected() -> Iterator[None]:
    """No spinner while the owner types. Their Enter ends the line unseen, so it may come back afterwards."""
    if isinstance(stream := cast(object, sys.stderr), _Stream):
        with stream.spinner.giving_way(frees_line=True):
            yield
    else:
        yield
