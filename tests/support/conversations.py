"""Saying things to an agent, through a real `jsonl` source."""

import json
import uuid
from datetime import datetime, timedelta

from hilo import clock
from hilo.actions.conversations.sources import add_source
from hilo.capture import messages
from hilo.home import database


def transcript_of(agent):
    file = agent.home.root.parent / f"{agent.name}-transcripts" / "said.jsonl"
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        file.touch()
        add_source(agent, "jsonl", file.parent, since="all")
    return file


def say(agent, *texts, conversation="c1", role="user", at=None, **fields):
    """Append messages to the agent's transcript, and return their ids."""
    ids = [uuid.uuid4().hex[:12] for _ in texts]
    with transcript_of(agent).open("a", encoding="utf-8") as stream:
        for message, text in zip(ids, texts, strict=True):
            moment = at or (clock.now() - timedelta(minutes=5)).isoformat()
            record = {"conversation": conversation, "id": message, "role": role, "text": text, "at": moment}
            stream.write(json.dumps(record | fields) + "\n")
    return ids


def say_batches(agent, batches):
    """Enough for this many batches of an agent with batch_chars=600."""
    for number in range(1, batches + 1):
        say(agent, f"Topic{number} matters. " + "It has details. " * 18, conversation=f"c{number}")


def talk(agent, *turns, conversation="c1", at=None, project=None):
    """Store `(role, text)` turns a second apart, with no transcript, so that they can be steps too."""
    start = datetime.fromisoformat(at) if at else clock.now() - timedelta(hours=1)
    with database.connect(agent.home) as db, database.transaction(db):
        for role, text in turns:
            its_id, moment = uuid.uuid4().hex, clock.stamp(start + timedelta(seconds=messages.newest(db) % 3_000))
            entry = messages.Entry(its_id, its_id, conversation, role, text, moment, None, None, project)
            messages.add(db, agent.name, "jsonl", entry, moment)
