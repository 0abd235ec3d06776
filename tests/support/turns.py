"""One batch through the real pipeline, with a scripted model."""

from hilo.actions.runs.consolidate import start
from hilo.consolidate import handovers
from hilo.home import database
from tests.support.anthropic_server import Reply, batch_of, receipt
from tests.support.conversations import say

SAID = "The shop deploys on Tuesdays."
LINE = f"- 2026-03-09: {SAID}"


def write(path, content):
    return "write_note", {"path": path, "content": content}


def edit(path, old, new):
    return "edit_note", {"path": path, "old": old, "new": new}


def delete(path):
    return "delete_note", {"path": path}


def claim(path="shop.md", text=SAID, quote=SAID, **fields):
    return {"path": path, "text": text, "quote": quote} | fields


def stubborn(*calls, claims=(), **fields):
    """A model that makes these calls and sends this receipt, and only the same receipt when it is rejected."""

    def reply(request):
        batch = batch_of(request)
        cited = [{"message_id": batch.find(".//message").get("id")} | it for it in claims]
        first = len(request.body["messages"]) == 1
        return Reply([*(calls if first else ()), receipt(batch, claims=cited, **fields)])

    return reply


def take_turn(agent, claude, *calls, said=SAID, **fields):
    say(agent, said)
    claude.default = stubborn(*calls, **fields)
    return start(agent)


def notes_of(tree):
    return {path: tree.file(path).read_bytes() for path in tree.list().notes}


def live_handover(agent, conversation="c1"):
    with database.connect(agent.home) as db:
        return handovers.latest(db, agent.name, conversation)


def distinct_lines(subject, count):
    """Lines that share too few words to stand in for each other."""
    return "".join(f"- {subject}{n}a {subject}{n}b {subject}{n}c\n" for n in range(count))
