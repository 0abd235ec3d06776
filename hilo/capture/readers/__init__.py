"""One reader for each harness."""

from collections.abc import Callable
from zoneinfo import ZoneInfo

from hilo.capture.reader import Reader
from hilo.capture.readers.claude_code import ClaudeCodeReader
from hilo.capture.readers.codex import CodexReader
from hilo.capture.readers.hermes import HermesReader
from hilo.capture.readers.jsonl import JsonlReader
from hilo.capture.readers.openclaw import OpenClawReader
from hilo.errors import UsageError

_READERS: dict[str, Callable[[ZoneInfo], Reader]] = {
    "claude-code": ClaudeCodeReader,
    "codex": CodexReader,
    "openclaw": OpenClawReader,
    "hermes": HermesReader,
    "jsonl": JsonlReader,
}


def reader_for(harness: str, zone: ZoneInfo) -> Reader:
    """`zone` is for times that a host wrote without one."""
    if harness not in _READERS:
        raise UsageError(f"There is no harness named {harness!r}.", f"Use one of {', '.join(_READERS)}.")
    return _READERS[harness](zone)
