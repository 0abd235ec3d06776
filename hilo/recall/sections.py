"""Sections of session context, and fitting them into a limit. What does not fit is pointed to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hilo.recall.frames import FRAME_LENGTH, clipped, length

SMALLEST_LIMIT = 200
_LONG_LINE = 1_000
_GAP = "\n\n"


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    text: str
    # How the agent gets the whole section. It completes "The rest: ...".
    rest: str

    @property
    def whole(self) -> str:
        return f"{self.title}\n{self.text}".strip()


@dataclass(frozen=True)
class Fitted:
    name: str
    text: str
    is_whole: bool


def fit(sections: Sequence[Section], total: int | None, limits: Mapping[str, int]) -> list[Fitted]:
    """Small sections come whole, and large ones share what is left, so that none crowds out another."""
    wanted = {it.name: min(length(it.whole), limits.get(it.name, length(it.whole))) for it in sections}
    if total is not None and sum(wanted.values()) > (room := total - FRAME_LENGTH - len(_GAP) * (len(sections) - 1)):
        kept = list(sections)
        while kept and sum(min(wanted[it.name], SMALLEST_LIMIT) for it in kept) > room:
            kept.pop()
            room = total - FRAME_LENGTH - len(_GAP) * len(kept) - length(_left_out(sections[len(kept) :]))
        for place, name in enumerate(sorted((it.name for it in kept), key=wanted.__getitem__)):
            wanted[name] = min(wanted[name], room // (len(kept) - place))
            room -= wanted[name]
        closing = [Fitted("left_out", _left_out(sections[len(kept) :]), False)] if len(kept) < len(sections) else []
        return [_within(it, wanted[it.name]) for it in kept] + closing
    return [_within(it, wanted[it.name]) for it in sections]


def joined(fitted: Sequence[Fitted]) -> str:
    return _GAP.join(section.text for section in fitted)


def leading_lines(text: str, room: int) -> str:
    """As many whole lines as fit. A long line is broken rather than leave much of the room empty."""
    if length(text) <= room:
        return text
    lines, _, _ = clipped(text, room + 1).rpartition("\n")
    return lines if length(lines) > max(room // 2, room - _LONG_LINE) else clipped(text, room)


def _within(section: Section, room: int) -> Fitted:
    if length(section.whole) <= room:
        return Fitted(section.name, section.whole, True)
    pointer = f"[Cut short. The rest: {section.rest}]"
    if length(pointer) > room // 2:
        pointer = f"[Cut short. The rest: `hilo context --sections {section.name}`]"
    return Fitted(section.name, f"{leading_lines(section.whole, room - length(pointer) - 1)}\n{pointer}", False)


def _left_out(sections: Sequence[Section]) -> str:
    return f"[No room for the rest: `hilo context --sections {','.join(it.name for it in sections)}`]"
