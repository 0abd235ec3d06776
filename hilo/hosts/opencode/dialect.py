"""OpenCode has no hooks. Hilo's plugin calls ours in Claude Code's shape, and takes plain text."""

from dataclasses import replace

from hilo.hosts.dialect import Dialect, Fields, HookInput
from hilo.hosts.opencode.prompts import typed_in


class OpenCodeDialect(Dialect):
    def understand(self, fields: Fields) -> HookInput:
        said = super().understand(fields)
        return replace(said, prompt=typed_in(said.prompt))

    def render(self, event: str, text: str, payload: bytes) -> str:
        return text
