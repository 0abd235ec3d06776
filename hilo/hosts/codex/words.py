"""Who said what in one of Codex's messages, without what Codex and its apps added."""

import re

from hilo.capture.readers import calls
from hilo.capture.readers.injected import MEMORY_TAGS, inside, tagged
from hilo.capture.readers.records import parsed

_INJECTED = tagged(
    *MEMORY_TAGS,
    "environment_context",
    "user_instructions",
    "user_shell_command",
    "user_action",
    "turn_aborted",
    "subagent_notification",
    "hook_prompt",
    "codex_internal_context",
    "recommended_plugins",
    "system_instruction",
)
_EDITOR_CONTEXT = re.compile(
    r"\A# (Context from my IDE setup|Files mentioned by the user):.*## My request( for Codex)?:", re.DOTALL
)
_ANSWERS = "send_user_message_question_reply"
_AUTOMATION = re.compile(r"<heartbeat>\s*<automation_id>|Automation: [^\n]*\nAutomation ID: ")
_PLAN = re.compile(r"PLEASE IMPLEMENT THIS PLAN:|A previous agent produced the plan below[^\n]*")


def own_words(text: str) -> str:
    text = _EDITOR_CONTEXT.sub("", _INJECTED.sub("", text).strip()).strip()
    if text.startswith(f"<{_ANSWERS}>"):
        replies = parsed(inside(_ANSWERS, text))
        listed = replies if isinstance(replies, list) else [replies]
        return calls.answered((it.get("question"), it.get("answer")) for it in listed if isinstance(it, dict))
    return "" if text.startswith("# AGENTS.md instructions for ") else text


def is_automation(prompt: str) -> bool:
    return bool(_AUTOMATION.match(prompt))


def notice_in(reply: str) -> str:
    """What the reply to a heartbeat has to tell the owner, which is nothing unless it decides to notify."""
    before, _, envelope = reply.rpartition("<heartbeat>")
    notifies = inside("decision", envelope) == "NOTIFY"
    return f"{before.partition('```')[0].strip()}\n\n{inside('message', envelope)}".strip() if notifies else ""


def plan_in(prompt: str) -> str | None:
    """The agent's own plan, where Codex sends it back as a prompt once the owner has approved it."""
    return calls.approved(prompt[lead.end() :]) if (lead := _PLAN.match(prompt)) else None
