"""Taking one change back out of a text that has been edited since."""

import re
from collections import defaultdict
from collections.abc import Collection
from difflib import SequenceMatcher

from hilo.memory import lines
from hilo.memory.lines import without_ends
from hilo.memory.tree import plain

_HEADING = re.compile(r"#{1,6}\s")
_SAME_SHARE = 0.6


class ClashError(Exception):
    """A later edit touched what the change did. Its argument completes "the note …"."""


def revert(
    before: str | None,
    after: str | None,
    current: str | None,
    *,
    keep: Collection[str] = (),
    insist: bool = False,
) -> str | None:
    """`current` without the change from `before` to `after`; None is no file.

    Unlike a three-way merge, this takes a line out from between later ones. Added lines that hold one of `keep`
    stay. With `insist` there is no clash: what was removed comes back beside whatever stands there now.
    """
    if current == before or before == after:
        return current
    if current == after and not any(words in (after or "") for words in keep):
        return before
    if after is None and not insist:
        raise ClashError("has been made again since")
    if current is None and not insist:
        if set(without_ends(before or "")) <= set(without_ends(after or "")):
            return None
        raise ClashError("has been deleted since")
    result = _Reversal(after or "", current or "", insist).to(before or "", keep)
    return None if before is None and not plain(result).strip() else result


class _Reversal:
    def __init__(self, after: str, current: str, insist: bool) -> None:
        self._after, self._current, self._insist = after, current, insist
        self._then, self._now = without_ends(after), without_ends(current)
        self._place: dict[int, int] = {}
        self._rewritten: set[int] = set()
        self._fresh: set[int] = set()
        for tag, start, stop, new_start, new_stop in SequenceMatcher(None, self._then, self._now).get_opcodes():
            if tag == "equal":
                self._place.update(zip(range(start, stop), range(new_start, new_stop), strict=True))
            else:
                self._rewritten.update(range(start, stop) if tag == "replace" else ())
                self._fresh.update(range(new_start, new_stop))

    def to(self, before: str, keep: Collection[str]) -> str:
        old, dropped, restored = _lines(before), set[int](), defaultdict[int, list[str]](list)
        for tag, start, stop, old_start, old_stop in SequenceMatcher(
            None, self._then, without_ends(before)
        ).get_opcodes():
            if tag == "equal":
                continue
            places = [at for line in range(start, stop) if (at := self._find(line, tag == "replace")) is not None]
            dropped.update(at for at in places if tag == "replace" or not any(it in self._now[at] for it in keep))
            if tag == "delete":
                dropped -= self._headings_in_use(places)
            retyped = {self._now[at] for at in self._fresh if self._now[at].strip()}
            back = [line for line in old[old_start:old_stop] if line.rstrip("\r\n") not in retyped]
            restored[places[0] if places else self._anchor(start)] += back
        result = []
        for at, line in enumerate([*_lines(self._current), ""]):
            result += [*restored[at], *([line] if line and at not in dropped else [])]
        return self._in_style(result, before)

    def _find(self, line: int, replaced_another: bool) -> int | None:
        """Where a line that the change added is now; None if it is gone already."""
        text = self._then[line]
        if line in self._place or not text.strip():
            return self._place.get(line)
        if (
            moved := next((at for at in sorted(self._fresh) if self._now[at].strip() == text.strip()), None)
        ) is not None:
            self._fresh.remove(moved)
            return moved
        edited = line in self._rewritten or any(_alike(text, self._now[at]) for at in self._fresh)
        if (edited or replaced_another) and not self._insist:
            raise ClashError(f"has had the line {text.strip()[:80]!r} {'edited' if edited else 'removed'} since")
        return None

    def _anchor(self, line: int) -> int:
        """Just after the nearest earlier line that is still there."""
        if not self._then:
            return len(self._now)
        return next((self._place[earlier] + 1 for earlier in reversed(range(line)) if earlier in self._place), 0)

    def _headings_in_use(self, places: list[int]) -> set[int]:
        """A heading stays, with the blank lines around it, if later lines stand under it."""
        staying = set()
        for at in (at for at in places if _HEADING.match(self._now[at])):
            under = range(at + 1, len(self._now))
            end = next((line for line in under if _HEADING.match(self._now[line])), len(self._now))
            if any(line in self._fresh and self._now[line].strip() for line in range(at, end)):
                staying |= {at, *(line for line in (at - 1, at + 1) if line in places and not self._now[line].strip())}
        return staying

    def _in_style(self, result: list[str], before: str) -> str:
        end = lines.usual_end(self._current or before)
        ended = [line if line.endswith(("\r", "\n")) else line + end for line in result[:-1]]
        text = lines.bom_of(self._current or before) + "".join([*ended, *result[-1:]])
        styles = [(lines.bom_of(it), lines.usual_end(it)) for it in (before, self._after, self._current)]
        if "\n" in self._after and styles[1] != styles[2]:
            text = lines.in_style_of(self._current, plain(text))
        elif "\n" in self._after and "\n" in before and styles[0] != styles[1]:
            text = lines.in_style_of(before, plain(text))
        last_line_is_back = bool(result) and result[-1].rstrip("\r\n") == "".join(_lines(before)[-1:]) != ""
        return text.rstrip("\r\n") if last_line_is_back and self._then[-1:] != without_ends(before)[-1:] else text


def _lines(text: str) -> list[str]:
    return lines.split(text.removeprefix(lines.bom_of(text)))


def _alike(line: str, other: str) -> bool:
    words, others = (set(re.findall(r"[^\W\d]+", text.casefold())) for text in (line, other))
    return len(words) > 1 and len(words & others) >= len(words) * _SAME_SHARE
