"""Deciding by rules, with no model, where to save a prompt and whether to recall for it."""

from hilo.rules.decision import Decision, Save
from hilo.rules.needs_memory import is_small_talk, may_need_memory
from hilo.text.lines import ends_of


def decide(prompt: str) -> Decision:
    text = ends_of(prompt)
    if is_small_talk(text):
        return Decision("none", recall=False, by="rules")
    # Imported only now, so that "ok, go on" does not wait for the grammar to load.
    from hilo.rules.tree_parts import by_scope
    from hilo.rules.worth_saving import worth_saving

    found = {scope for statement in worth_saving(text) for scope, _ in by_scope(statement, text)}
    save: Save = "mixed" if len(found) > 1 else found.pop() if found else "none"
    return Decision(save, may_need_memory(text), by="rules")
