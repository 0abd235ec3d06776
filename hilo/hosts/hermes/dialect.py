"""Hermes's hooks. None adds text at a session's start, so the context goes with the first prompt."""

import json

from hilo.hosts.dialect import Dialect, Fields, HookInput, text_at
from hilo.text.private import without_private


class HermesDialect(Dialect):
    def understand(self, fields: Fields) -> HookInput:
        if not isinstance(extra := fields.get("extra"), dict):
            return super().understand(fields)
        prompt, is_first = without_private(text_at(extra, "user_message")), extra.get("is_first_turn") is True
        return HookInput(text_at(fields, "session_id"), text_at(fields, "cwd"), prompt, "", is_first)

    def render(self, event: str, text: str, payload: bytes) -> str:
        return json.dumps({"context": text})
