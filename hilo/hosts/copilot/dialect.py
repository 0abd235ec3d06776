"""Copilot CLI's hooks."""

import json

from hilo.hosts.copilot import shell
from hilo.hosts.dialect import FOREIGN, Dialect, Fields, HookInput, fields_of, text_at
from hilo.text.private import without_private


class CopilotDialect(Dialect):
    loses_start_at_compaction = True

    def understand(self, fields: Fields) -> HookInput:
        if fields.get("agentId"):
            return FOREIGN
        session, folder = text_at(fields, "sessionId"), text_at(fields, "cwd")
        if fields.get("toolName") in shell.SHELLS:
            # A command that fails counts as a tool that succeeded.
            printed, code = shell.ending(text_at(fields.get("toolResult"), "textResultForLlm"))
            command = text_at(fields.get("toolArgs"), "command") if code else ""
            return HookInput(session, folder, "", "", command=command, error=printed)
        source = text_at(fields, "source")
        prompt = without_private(text_at(fields, "prompt"))
        return HookInput(session, folder, prompt, "startup" if source == "new" else source)

    def render(self, event: str, text: str, payload: bytes) -> str:
        if event != "prompt":
            return json.dumps({"additionalContext": text})
        # The answer replaces the whole prompt, so there is none for a payload that was cut short.
        prompt = fields_of(payload).get("transformedPrompt")
        return json.dumps({"modifiedTransformedPrompt": f"{prompt}\n\n{text}"}) if isinstance(prompt, str) else ""
