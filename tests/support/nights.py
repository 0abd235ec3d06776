"""Scripted nights through the CLI, and looking at what they leave."""

import json

from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.turns import claim, stubborn, write


def night(agent, claude, said, notes, handover="## Open\n- Nothing.", **fields):
    """The owner says it, the model writes these notes whole, and those that hold the words cite them."""
    say(agent, said)
    claude.default = stubborn(
        *(write(path, content) for path, content in notes.items()),
        **{
            "notes": list(notes),
            "claims": [claim(path, said, said) for path, content in notes.items() if said in content],
            "handovers": [{"conversation_id": "c1", "text": handover}],
        }
        | fields,
    )
    return hilo("consolidate", "-a", agent.name, "--json").json["run"]


def sent_to(server):
    return json.dumps([request.body for request in server.requests], ensure_ascii=False)


def files_holding(folder, *words):
    """By their raw bytes, in any letter case, names included. Backups are left out."""
    files = (it for it in folder.rglob("*") if it.is_file() and "backups" not in it.relative_to(folder).parts)
    contents = {str(it.relative_to(folder)): it.read_bytes() for it in files}
    wanted = [word.lower().encode() for word in words]
    return sorted(name for name, it in contents.items() if any(w in (name.encode() + it).lower() for w in wanted))
