"""One reader for each host, imported when it is needed."""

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


def reader_for(host: str, zone: ZoneInfo) -> Reader:
    """The reader of a host's transcripts. `zone` is for times that the host wrote without one."""
    if host not in _READERS:
        raise UsageError(f"There is no host named {host!r}.", f"Use one of {', '.join(_READERS)}.")
    reader: Reader = resolve_name(f"{__name__}.{_READERS[host]}")(zone)
    return reader
