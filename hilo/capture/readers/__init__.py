"""One reader for each harness, imported when it is needed."""

from pkgutil import resolve_name
from zoneinfo import ZoneInfo

from hilo.capture.reader import Reader
from hilo.errors import UsageError

_READERS = {
    "claude-code": "claude_code:ClaudeCodeReader",
    "codex": "codex:CodexReader",
    "openclaw": "openclaw:OpenClawReader",
    "hermes": "hermes:HermesReader",
    "jsonl": "jsonl:JsonlReader",
}


def reader_for(harness: str, zone: ZoneInfo) -> Reader:
    """`zone` is for times that a host wrote without one."""
    if harness not in _READERS:
        raise UsageError(f"There is no host named {harness!r}.", f"Use one of {', '.join(_READERS)}.")
    reader: Reader = resolve_name(f"{__name__}.{_READERS[harness]}")(zone)
    return reader
