"""Tidying the profile by rule: a bullet that repeats an earlier one of its section goes."""

from hilo.consolidate.turn.protocol import Turn
from hilo.memory.history.origins import wording
from hilo.memory.tree import PROFILE
from hilo.text.display import count


def drop_repeats(turn: Turn) -> None:
    toolbox = turn.toolbox
    path = toolbox.trees["agent"].root_note_path(PROFILE)
    lines = (text := toolbox.call("read_note", {"path": path}).text).split("\n")
    kept, seen = [], set[str]()
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if line.startswith("#"):
            seen.clear()
        elif line.startswith(("- ", "* ")) and not following.startswith((" ", "\t")):
            if (said := wording(line).casefold().rstrip(".")) in seen:
                continue
            seen.add(said)
        kept.append(line)
    edit = {"path": path, "old": text, "new": "\n".join(kept)}
    dropped = 0 if toolbox.call("edit_note", edit).is_error else len(lines) - len(kept)
    summary = f"Extractive (rules, no model): took {count(dropped, 'repeat')} out of the profile."
    toolbox.call("submit_receipt", {"batch_id": turn.batch.id, "summary": summary})
