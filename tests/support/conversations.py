"""Saying things to an agent, through a real `jsonl` source."""

import json
import uuid
from datetime import timedelta

from hilo import clock
from hilo.actions.conversations.sources import add_source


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
