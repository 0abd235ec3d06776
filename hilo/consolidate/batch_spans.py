"""Cutting pending messages, oldest first, into bounded batches."""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from hilo.capture.messages import Message
from hilo.consolidate.batch import LABEL_CHARS, MAX_CONVERSATIONS, Conversation, Part, escape
from hilo.consolidate.shown.brief_steps import brief

HANDOVER_TARGET_CHARS = 8_000
_BATCH_TAG_CHARS = 60
_PROJECT_ATTRIBUTE_CHARS = 50
_SMALLEST_PIECE = 100
_QUESTION_CHARS = 300
_LONGEST_LABEL = "9" * LABEL_CHARS


@dataclass(frozen=True)
class Span:
    """The characters of one message that a batch holds. A step that the batch covers without showing it has none."""

    message: Message
    start: int
    stop: int
    reference: str = ""

    @property
    def text(self) -> str:
        held = self.message.text[self.start : self.stop]
        return brief(held) if self.is_step else self.reference + held

    @property
    def is_step(self) -> bool:
        return self.message.role == "tool"

    @property
    def xml(self) -> str:
        """The span's XML at its longest, for measuring. A real batch gives it its own part number and timezone."""
        message = self.message
        is_whole = self.is_step or ((not self.start or self.reference) and self.stop == len(message.text))
        part = Part(message.seq, _LONGEST_LABEL, message.role, message.at, self.text, None if is_whole else 99)
        return part.xml(part.shown, timed=message.role == "user") if part.shown or not is_whole else ""

    @cached_property
    def size(self) -> int:
        return len(self.xml)


@dataclass
class _Filling:
    spans: list[Span] = field(default_factory=list)
    conversations: set[str] = field(default_factory=set)
    size: int = _BATCH_TAG_CHARS


def cut(spans: Iterable[Span], batch_chars: int, handover_of: Callable[[str], str]) -> Iterator[list[Span]]:
    """Yield batches as they fill; a caller that wants only the first few stops there."""
    batch, earlier = _Filling(), set[str]()

    def opening_size(message: Message) -> int:
        if message.conversation in batch.conversations:
            return 0
        handover = handover_of(message.conversation)
        if message.conversation in earlier:
            # The earlier batch's handover is not written yet, so leave room for it.
            handover = handover.ljust(min(HANDOVER_TARGET_CHARS, batch_chars // 8))
        size = len(Conversation(message.conversation, message.workspace, handover, (), True).xml())
        size += _PROJECT_ATTRIBUTE_CHARS if message.project else 0
        size += len("+00:00" if message.role == "user" else ' at="2026-03-09T10:00+00:00"')
        # A handover is never cut, and however long it is, messages must still get through.
        return min(size, batch_chars * 3 // 4)

    for whole in spans:
        waiting = deque([whole])
        while waiting:
            opening = opening_size((rest := waiting[0]).message)
            room = batch_chars - batch.size - opening
            crowded = opening > 0 and len(batch.conversations) == MAX_CONVERSATIONS
            if batch.spans and (crowded or rest.size > max(room, 0)):
                kept = _clean_end(batch.spans, rest, batch_chars * 2 // 3)
                waiting.extendleft(reversed(batch.spans[kept:]))
                yield batch.spans[:kept]
                earlier |= {span.message.conversation for span in batch.spans[:kept]}
                batch = _Filling()
                continue
            span, left = (rest, None) if rest.size <= max(room, 0) or rest.is_step else divide(rest, room)
            waiting.popleft()
            waiting.extendleft([left] if left else [])
            batch.spans.append(span)
            batch.conversations.add(span.message.conversation)
            batch.size += opening + span.size
    if batch.spans:
        yield batch.spans


def _clean_end(spans: list[Span], following: Span, most_moved: int) -> int:
    """How many spans a full batch keeps, so that no question, the owner's or the agent's, is parted from its answer."""
    between_turns, moved = None, 0
    for count in range(len(spans), 0, -1):
        before, after = spans[count - 1].message, spans[count] if count < len(spans) else following
        if (moved := moved + after.size) > most_moved or before.seq == after.message.seq:
            break
        if before.conversation != after.message.conversation:
            return count
        if after.message.role == "user":
            if before.role != "assistant" or "?" not in before.text[-_QUESTION_CHARS:]:
                return count
            between_turns = between_turns or count
    return between_turns or len(spans)


def divide(span: Span, room: int) -> tuple[Span, Span | None]:
    """The longest start of a span that fits, ending between lines or words where it can, and the rest."""
    text = span.message.text[span.start : min(span.stop, span.start + max(room, _SMALLEST_PIECE))]
    room_for_text = room - replace(span, stop=span.start).size
    fitting = bisect_right(range(1, len(text) + 1), room_for_text, key=lambda length: len(escape(text[:length])))
    length = max(fitting, _SMALLEST_PIECE)
    if span.start + length >= span.stop:
        return span, None
    breaks = (text.rfind(ending, length * 3 // 4, length) + len(ending) for ending in ("\n", ". ", " "))
    middle = span.start + next((place for place in breaks if place > 1), length)
    return replace(span, stop=middle), replace(span, start=middle, reference="")


def halves(spans: list[Span]) -> tuple[list[Span], list[Span]] | None:
    """Two batches for one that proved too large; None if it is already as small as is worth trying."""
    half = sum(span.size for span in spans) // 2
    if len(spans) == 1:
        first, rest = divide(spans[0], half)
        return ([first], [rest]) if rest and len(spans[0].text) > 10 * _SMALLEST_PIECE else None
    count, size = 1, spans[0].size
    while count < len(spans) - 1 and size + spans[count].size <= half:
        size += spans[count].size
        count += 1
    return spans[:count], spans[count:]


def by_conversation(spans: list[Span]) -> tuple[list[Span], list[Span]] | None:
    """Two batches with half of the conversations each; None if there is only one."""
    conversations = list(dict.fromkeys(span.message.conversation for span in spans))
    if not (first := conversations[: len(conversations) // 2]):
        return None
    return (
        [span for span in spans if span.message.conversation in first],
        [span for span in spans if span.message.conversation not in first],
    )
