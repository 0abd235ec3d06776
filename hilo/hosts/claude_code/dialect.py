"""Claude Code's hooks. Cursor and Copilot run them too, and are served by their own or not at all."""

from collections.abc import Mapping

from hilo.hosts.dialect import FOREIGN, Dialect, Fields, HookInput, text_at


class ClaudeCodeDialect(Dialect):
    sets_project_variable = True

    def understand(self, fields: Fields) -> HookInput:
        return FOREIGN if "cursor_version" in fields or _is_copilots(fields) else super().understand(fields)

    def place_of_server(self, variables: Mapping[str, str]) -> tuple[str, str]:
        folder = variables.get("CLAUDE_PROJECT_DIR") or super().place_of_server(variables)[0]
        return folder, variables.get("CLAUDE_CODE_SESSION_ID", "")


def _is_copilots(fields: Fields) -> bool:
    """Its variables would not tell, since a Claude Code that Copilot has started inherits them."""
    transcript = text_at(fields, "transcript_path")
    return {"hook_event_name", "timestamp"} <= fields.keys() and (not transcript or transcript.endswith("events.jsonl"))
