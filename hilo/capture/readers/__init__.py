"""One reader for each harness."""

from zoneinfo import ZoneInfo

from hilo.capture.reader import Reader
from hilo.capture.readers.claude_code import ClaudeCodeReader
from hilo.capture.readers.jsonl import JsonlReader
from hilo.errors import UsageError

_NOT_YET = ("codex", "openclaw", "hermes")


def reader_for(harness: str, zone: ZoneInfo) -> Reader:
    """`zone` is for times that a host wrote without one."""
    if harness == "claude-code":
        return ClaudeCodeReader(zone)
    if harness == "jsonl":
        return JsonlReader(zone)
    if harness in _NOT_YET:
        raise UsageError(
            f"The {harness} harness is not supported yet.",
            "Export its conversations as one {conversation, id, role, text, at} a line and add that as `jsonl`.",
        )
    raise UsageError(f"There is no harness named {harness!r}.", "Use claude-code or jsonl.")
