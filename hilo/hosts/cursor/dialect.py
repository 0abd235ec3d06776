"""Cursor's hooks, and how it starts a server."""

import json
import os
from collections.abc import Mapping

from hilo.hosts.cursor.prompts import typed_in
from hilo.hosts.dialect import FOREIGN, Dialect, Fields, HookInput, text_at
from hilo.text.private import without_private

FOLDER_VARIABLE = "HILO_SESSION_FOLDER"
SHELL = "Shell"


class CursorDialect(Dialect):
    # Cursor joins the texts of all hooks, and takes 10,000 characters in all.
    context_limit = 9_900

    def understand(self, fields: Fields) -> HookInput:
        if fields.get("parent_tool_call_id"):
            return FOREIGN
        roots, session = fields.get("workspace_roots"), text_at(fields, "conversation_id")
        folder = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
        if fields.get("tool_name") == SHELL and fields.get("is_interrupt") is not True:
            command, error = text_at(fields.get("tool_input"), "command"), text_at(fields, "error_message")
            return HookInput(session, folder, "", "", command=command, error=error)
        return HookInput(session, folder, without_private(typed_in(text_at(fields, "prompt"))), "startup")

    def render(self, event: str, text: str, payload: bytes) -> str:
        return json.dumps({"additional_context": text} | ({"continue": True} if event == "prompt" else {}))

    def place_of_server(self, variables: Mapping[str, str]) -> tuple[str, str]:
        """In a window without a folder, the variable is not filled in."""
        folder = os.path.expanduser(variables.get(FOLDER_VARIABLE, ""))  # noqa: PTH111 (this never raises)
        return (folder, "") if folder.startswith("/") else super().place_of_server(variables)
