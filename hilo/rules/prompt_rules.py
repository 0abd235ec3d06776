"""The decision, taken locally.

What rests on the extractive rules is imported on first use: that connection imports this module, and "ok, go on"
should not wait for a grammar.
"""

from typing import TYPE_CHECKING

from hilo.memory.scopes import Scope
from hilo.rules.decision import Decision, Save
from hilo.rules.needs_memory import is_small_talk, may_need_memory

if TYPE_CHECKING:
    from hilo.rules.statements import Statement

MAX_JUDGED_CHARS = 4_000


def decide(prompt: str) -> Decision:
    text = ends_of(prompt)
    if is_small_talk(text):
        return Decision("none", recall=False, by="rules")
    return Decision(_where_to_save(text), may_need_memory(text), by="rules")


def scope_of(statement: "Statement", message: str = "") -> Scope:
    """The one tree that may hold all of it. `message` is what it was taken from, which may call it private."""
    found = {scope for scope, _ in by_scope(statement, message)}
    return found.pop() if len(found) == 1 else "agent"


def by_scope(statement: "Statement", message: str = "") -> list[tuple[Scope, "Statement"]]:
    """Its parts, word for word and in order, each with its tree."""
    from hilo.rules.tree_parts import parts

    return parts(statement, message)


def ends_of(prompt: str, limit: int = MAX_JUDGED_CHARS) -> str:
    """What is typed around a long paste stands at its start or its end."""
    if len(prompt) <= limit:
        return prompt
    head, tail = prompt[: limit // 2], prompt[-limit // 2 :]
    # A line that was cut could pass for a sentence.
    head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
    return f"{head}\n\n{tail}"


def _where_to_save(text: str) -> Save:
    from hilo.rules.worth_saving import worth_saving

    found = {scope for statement in worth_saving(text) for scope, _ in by_scope(statement, text)}
    return "mixed" if len(found) > 1 else found.pop() if found else "none"
