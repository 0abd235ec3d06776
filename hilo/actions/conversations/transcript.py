"""One conversation as its owner reads it: turns with their speakers, runs of steps, and the lines learnt from it."""

from dataclasses import dataclass
from itertools import groupby

from hilo.capture.evidence import ROLES, speaker_of
from hilo.capture.messages import Message
from hilo.conversations import citations
from hilo.conversations.audience import why_none
from hilo.conversations.record import Record
from hilo.conversations.timeline import Summary, summary_of
from hilo.conversations.window import Window
from hilo.home import database
from hilo.home.shares import load_shares
from hilo.memory.history import origins
from hilo.memory.history.origins import RestingLine
from hilo.memory.view import View


@dataclass(frozen=True)
class Turn:
    """One thing that was said, or all the steps between two such."""

    speaker: str
    messages: list[Message]
    learnt: list[RestingLine]  # the lines of the view's trees that quote it

    @property
    def role(self) -> str:
        return self.messages[0].role

    def holds(self, message: str) -> bool:
        """`message` is a citation, or the host's id."""
        return any(message in (it.id, citations.cite(it.seq)) for it in self.messages)


@dataclass(frozen=True)
class Transcript:
    summary: Summary
    turns: list[Turn]

    @property
    def learnt(self) -> list[RestingLine]:
        return sorted({line for turn in self.turns for line in turn.learnt})


def transcript(view: View, name: str) -> Transcript:
    if reason := why_none(view):
        raise reason
    shares, turns = load_shares(view.home), []
    with database.connect(view.home) as db:
        record = Record(db, view)
        said = list(record.during(record.named(name), Window()))
        quoted = set(origins.quoted_among(db, (it.seq for it in said)))
        for _, run in groupby(said, lambda it: it.role == "tool" or -it.seq):
            messages = list(run)
            seqs = quoted.intersection(it.seq for it in messages)
            learnt = [it for it in origins.resting_on(db, view.home, seqs) if it.tree in view.tree_ids] if seqs else []
            speaker = speaker_of(db, view.agent, shares, messages[0]) or ROLES[messages[0].role]
            turns.append(Turn(speaker, messages, learnt))
        return Transcript(summary_of(record, said), turns)
