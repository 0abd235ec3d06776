"""Claude Code's hooks. Cursor and Copilot run them too, and are served by their own or not at all."""

from collections.abc import Mapping
from dataclasses import replace

from hilo.hosts.dialect import Dialect, Fields, HookInput, text_at


class ClaudeCodeDialect(Dialect):
    sets_project_variable = True

    def understand(self, fields: Fields) -> HookInput:
        return replace(super().understand(fields), is_borrowed="cursor_version" in fields or _is_copilots(fields))

    def place_of_server(self, variables: Mapping[str, str]) -> tuple[str, str]:
        folder = variables.get("CLAUDE_PROJECT_DIR") or super().place_of_server(variables)[0]
        return folder, variables.get("CLAUDE_CODE_SESSION_ID", "")


def _is_copilots(fields: Fields) -> bool:
    """In its CLI or in VS Code. Its variables would not tell, since a Claude Code that it starts inherits them."""
    transcript = text_at(fields, "transcript_path")
    is_its_transcript = transcript.endswith("/events.jsonl") or "/github.copilot-chat/" in transcript.lower()
    return is_its_transcript or (not transcript and {"hook_event_name", "timestamp"} <= fields.keys())
