"""Codex's hooks, which are Claude Code's but take no plain text."""

from hilo.hosts.dialect import Dialect, as_hook_output


class CodexDialect(Dialect):
    def render(self, event: str, text: str, payload: bytes) -> str:
        return as_hook_output(event, text)
