"""The timeline: each conversation's time, project and subject."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, islice

from hilo.capture.messages import Message
from hilo.capture.steps.step import Step
from hilo.conversations.citations import cite
from hilo.conversations.record import Record
from hilo.conversations.subjects import commits_of, subject_of
from hilo.conversations.window import Window
from hilo.text.patterns import regex

_RANDOM_ID = regex(r"[0-9a-f]{8}-[0-9a-f-]{27}")
_SHORT_ID_CHARS = 8


@dataclass(frozen=True)
class Summary:
    """One conversation. In a timeline with a window or a project, all of this describes only that part of it."""

    conversation: str
    subject: str
    project: str | None
    host: str
    started_at: str  # ISO 8601, in the agent's timezone
    last_at: str
    messages: int  # prompts and replies
    steps: int
    commits: list[str]
    edited: list[str]
    citation: str  # of its first message


@dataclass(frozen=True)
class Timeline:
    conversations: list[Summary]
    more: bool  # earlier ones were left out


def timeline(record: Record, window: Window, project: int | None, limit: int, after: str | None = None) -> Timeline:
    """The latest conversations first. `project` is a project's id, or 0 for what belongs to none.

    `after` names the last conversation of the page before.
    """

    def is_wanted(message: Message) -> bool:
        its = record.projects.get(message.project)
        return project is None or project == (its.id if its else 0)

    def summaries() -> Iterator[Summary]:
        names = record.names(window, project)
        for name in names if after is None else islice(dropwhile(lambda it: it != after, names), 1, None):
            if messages := list(filter(is_wanted, record.during(name, window))):
                yield summary_of(record, messages)

    found = list(islice(summaries(), limit + 1))
    return Timeline(sorted(found[:limit], key=lambda it: it.last_at, reverse=True), len(found) > limit)


def summary_of(record: Record, messages: Sequence[Message]) -> Summary:
    roles, steps = Counter(it.role for it in messages), (Step.parse(it.text) for it in messages if it.role == "tool")
    return Summary(
        conversation=messages[0].conversation,
        subject=subject_of(messages, record.title(messages[0].conversation)),
        project=record.project_name(messages),
        host=messages[0].harness,
        started_at=record.local(messages[0].at),
        last_at=record.local(messages[-1].at),
        messages=len(messages) - roles["tool"],
        steps=roles["tool"],
        commits=commits_of(messages),
        edited=list(dict.fromkeys(path for it in steps if it for path in it.paths)),
        citation=cite(messages[0].seq),
    )


def short_ids(names: Sequence[str]) -> list[str]:
    """The start of each random id, where that tells it from the others. An id that a person chose stays whole."""
    starts = [it[:_SHORT_ID_CHARS] if _RANDOM_ID.fullmatch(it) else it for it in names]
    uses = Counter(starts)
    return [start if uses[start] == 1 else name for start, name in zip(starts, names, strict=True)]
