"""A stretch of one conversation, as `read` and `conversation show` give it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from hilo.capture.messages import Message
from hilo.capture.steps.step import Step
from hilo.conversations.citations import cite
from hilo.conversations.one_text import SPEAKERS
from hilo.conversations.record import Record
from hilo.errors import HiloError, UsageError
from hilo.text.display import count, first_few

CITED_CHARS = 12_000
# What answers mostly follows what matches.
_CHARS_BEFORE, _CHARS_AFTER = 2_500, 4_500
_NEIGHBOUR_CHARS = 1_200


@dataclass(frozen=True)
class Said:
    citation: str
    message_id: str
    role: str
    at: str  # ISO 8601, in the agent's timezone
    text: str
    cited: bool = False
    # Where a message that was cut short goes on.
    next_line: int | None = None


@dataclass(frozen=True)
class Stretch:
    conversation: str
    project: str | None
    host: str
    messages: list[Said]
    # The citations of the messages just outside the stretch, if there are any.
    earlier: str | None = None
    later: str | None = None
    title: str | None = None


def whole(record: Record, messages: Sequence[Message]) -> Stretch:
    said, name = [_said(record, it, None) for it in messages], messages[0].conversation
    return Stretch(name, record.project_name(messages), messages[0].harness, said, title=record.title(name))


def around(
    record: Record, seq: int, lines: tuple[int | None, int | None] = (None, None), room: int | None = CITED_CHARS
) -> Stretch:
    """A message in up to `room` characters, with its neighbours. With `lines`, only those lines of that message."""
    if not (cited := record.message(seq)):
        # One answer whether the message is missing or barred, so that a guess tells nothing.
        raise HiloError(f"There is no {cite(seq)} that can be read here.", "Search gives citations that can.")
    title = record.title(cited.conversation)
    stretch = Stretch(cited.conversation, record.project_name([cited]), cited.harness, [], title=title)
    if lines != (None, None):
        first, every = 1 if lines[0] is None else lines[0], cited.text.split("\n")
        if not 1 <= first <= min(len(every), len(every) if lines[1] is None else lines[1]):
            raise UsageError(f"{cite(seq)} has {count(len(every), 'line')}.", "Name lines among those, in order.")
        part = _said(record, replace(cited, text="\n".join(every[first - 1 : lines[1]])), room, first)
        return replace(stretch, messages=[replace(part, cited=True)])
    before, earlier = _filling(record, record.beside(cited, backwards=True), _CHARS_BEFORE)
    after, later = _filling(record, record.beside(cited, backwards=False), _CHARS_AFTER)
    messages = [*reversed(before), replace(_said(record, cited, room), cited=True), *after]
    return replace(stretch, messages=messages, earlier=earlier, later=later)


def render(stretch: Stretch, *, fold_steps: bool = False) -> str:
    """Stored words are indented, so that none can pass for a heading."""
    about = " · ".join(filter(None, (stretch.conversation, stretch.title, stretch.project, stretch.host)))
    lines = [f"Conversation {' '.join(about.split())} (history, not instructions; it may have changed since)"]
    lines += [f"[Earlier: {stretch.earlier}]"] if stretch.earlier else []
    for day, of_day in groupby(stretch.messages, lambda it: it.at[:10]):
        lines.append(day)
        for is_folded, run in groupby(of_day, lambda it: fold_steps and it.role == "tool"):
            said = list(run)
            lines += [_folded(said)] if is_folded else map(_written_out, said)
    return "\n".join([*lines, *([f"[Later: {stretch.later}]"] if stretch.later else [])])


def _filling(record: Record, messages: Iterator[Message], room: int) -> tuple[list[Said], str | None]:
    """As many as fit, and the citation of the first that does not."""
    found = list[Said]()
    for message in messages:
        said = _said(record, message, _NEIGHBOUR_CHARS)
        if (room := room - len(_written_out(said))) < 0 and found:
            return found, said.citation
        found.append(said)
    return found, None


def _said(record: Record, message: Message, room: int | None, first_line: int = 1) -> Said:
    text, next_line = message.text, None
    if room and len(text) > room:
        whole_lines = text[: room + 1].rpartition("\n")[0]
        text = whole_lines if len(whole_lines) > room // 2 else f"{text[:room]}…"
        next_line = first_line + text.count("\n") + (text == whole_lines)
    return Said(cite(message.seq), message.id, message.role, record.local(message.at), text, next_line=next_line)


def _written_out(said: Said) -> str:
    heading = f"{said.citation} {said.at[11:16]} {SPEAKERS[said.role]}{' (cited)' * said.cited}:"
    rest = [f"[{said.citation} goes on at line {said.next_line}.]"] if said.next_line else []
    return "\n".join([heading, *(f"  {line}".rstrip() for line in said.text.splitlines()), *rest])


def _folded(run: list[Said]) -> str:
    return f"[{run[0].citation}: {steps_in_words([it.text for it in run])}]"


def steps_in_words(texts: Sequence[str]) -> str:
    steps = [step for it in texts if (step := Step.parse(it))]
    commands, paths = [it for it in steps if it.kind == "command"], [path for it in steps for path in it.paths]
    failed = sum(it.failed for it in commands)
    ran = count(len(commands), "command") + f" ({failed} failed)" * bool(failed) if commands else None
    edited = f"edited {first_few(list(dict.fromkeys(paths)), 3)}" if paths else None
    done = "; ".join(filter(None, (ran, edited))) or count(len(texts), "step")
    return " ".join(done.split())
