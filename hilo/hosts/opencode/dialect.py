"""OpenCode has no hooks. Hilo's plugin calls ours in Claude Code's shape, and takes plain text."""

from dataclasses import replace

from hilo.capture.readers.injected import without_memory
from hilo.hosts.dialect import Dialect, Fields, HookInput


class OpenCodeDialect(Dialect):
    def understand(self, fields: Fields) -> HookInput:
        # The instructions of /learn arrive as part of the prompt.
        said = super().understand(fields)
        return replace(said, prompt=without_memory(said.prompt))

    def render(self, event: str, text: str, payload: bytes) -> str:
        return text
