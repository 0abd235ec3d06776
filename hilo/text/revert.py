"""Taking one change back out of a text that has been edited since."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from hilo.text import lines
from hilo.text.line_matcher import LineMatcher
from hilo.text.lines import plain, without_ends
from hilo.text.outline import outline
from hilo.text.reworded_lines import WordIndex, shared_share

# A line's earlier wording is looked for this many lines around where it would be.
_NEARBY = 25


@dataclass(frozen=True)
class Reverted:
    text: str | None
    # What had to stay because a later edit touched it. Each completes "the note …".
    clashes: list[str] = field(default_factory=list)


def take_back(
    before: str | None,
    after: str | None,
    current: str | None,
    *,
    keep: Collection[str] = (),
    insist: bool = False,
) -> Reverted:
    """`current` without the change from `before` to `after`, as far as later edits allow; None is no file.

    Unlike a three-way merge, this takes a line out from between later ones. Added lines that hold one of `keep`
    stay. With `insist` there is no clash: what was removed comes back beside whatever stands there now.
    """
    if current == before or before == after:
        return Reverted(current)
    if current == after and not any(words in (after or "") for words in keep):
        return Reverted(before)
    if after is None and not insist:
        return Reverted(current, ["has been made again since"])
    if current is None and not insist:
        only_added = set(without_ends(before or "")) <= set(without_ends(after or ""))
        return Reverted(None, [] if only_added else ["has been deleted since"])
    reversal = _Reversal(before or "", after or "", current or "", insist)
    text = reversal.result(keep)
    return Reverted(None if before is None and not plain(text).strip() else text, reversal.clashes)


def revert(before: str, after: str, current: str) -> str:
    """`take_back` for a text that is not a file. Clashes are overridden, since there is nobody to ask."""
    return take_back(before, after, current, insist=True).text or ""


class _Reversal:
    """One change being taken back. `old` indexes the text before it, `line` the text after it, `at` today's text."""

    def __init__(self, before: str, after: str, current: str, insist: bool) -> None:
        self._before, self._after, self._current, self._insist = before, after, current, insist
        self._old, self._then, self._now = without_ends(before), without_ends(after), without_ends(current)
        self._old_nodes, self._then_nodes, self._nodes = outline(self._old), outline(self._then), outline(self._now)
        self._place: dict[int, int] = {}
        self._rewritten: set[int] = set()
        self._fresh: set[int] = set()
        for tag, start, stop, new_start, new_stop in LineMatcher(None, self._then, self._now).get_opcodes():
            if tag == "equal":
                self._place.update(zip(range(start, stop), range(new_start, new_stop), strict=True))
            else:
                self._rewritten.update(range(start, stop) if tag == "replace" else ())
                self._fresh.update(at for at in range(new_start, new_stop) if self._now[at].strip())
        self._unmoved = list(self._place)
        opcodes = LineMatcher(None, self._then, self._old).get_opcodes()
        # The lines that the change wrote, each time with those that they replaced.
        self._hunks = [(range(*it[1:3]), range(*it[3:])) for it in opcodes if it[0] != "equal"]
        self._written = {line for written, _ in self._hunks for line in written}
        self._find_moved()
        self._fresh_words = WordIndex([self._now[at] for at in sorted(self._fresh)])
        self._leaned_on = self._ancestors_of(self._fresh)
        self._had_children = {it.parent for line, it in enumerate(self._then_nodes) if line not in self._written}
        self._staying: set[int] = set()
        self._clear_places: dict[tuple[int, int], int] = {}
        self.clashes: list[str] = []

    def result(self, keep: Collection[str]) -> str:
        old_lines, restored = _lines(self._before), defaultdict[int, list[str]](list)
        retyped = {self._now[at] for at in self._fresh}
        for written, replaced in self._hunks:
            for at, back in self._restorations(written, replaced):
                restored[at] += [old_lines[old] for old in back if self._old[old] not in retyped]
        linked = {
            line for new, old in self._hunks if not old for line in new if any(it in self._then[line] for it in keep)
        }
        dropped = {self._place[line] for line in self._written - self._staying - linked if line in self._place}
        beside = {near for line in self._staying for near in (line - 1, line + 1)}
        spacers = {self._place[line] for line in beside if line in self._place and not self._then[line].strip()}
        result, gap = list[str](), ""
        for at, line in enumerate([*_lines(self._current), ""]):
            for text in [*restored.get(at, ()), *([line] if line and at not in dropped else [])]:
                result += [gap, text] if gap and text.strip() else [text]
                gap = ""
            # A blank line beside one that stays is kept if it still parts two others.
            if at in dropped and at in spacers and result and result[-1].strip():
                gap = line
        return self._in_style(result)

    def _find_moved(self) -> None:
        fresh = defaultdict[str, deque[int]](deque)
        for at in sorted(self._fresh):
            fresh[self._now[at].strip()].append(at)
        for line in sorted(self._written - self._place.keys()):
            if places := fresh.get(self._then[line].strip()):
                self._place[line] = places.popleft()
                self._fresh.remove(self._place[line])

    def _ancestors_of(self, places: set[int]) -> set[int]:
        found: set[int] = set()
        for at in places:
            parent = self._nodes[at].parent
            while parent is not None and parent not in found:
                found.add(parent)
                parent = self._nodes[parent].parent
        return found

    def _restorations(self, written: range, replaced: range) -> Iterator[tuple[int, range]]:
        """Where the replaced lines go back. A line whose successor has to stay is not restored."""
        start, old_start = written.start, replaced.start
        for line in written:
            clash, is_parent = self._edit_of(line, bool(replaced)), self._is_needed(line)
            node = self._then_nodes[line]
            if not (clash or is_parent or (node.continues and node.parent in self._staying)):
                continue
            expected = replaced.start + (line - written.start) * len(replaced) // len(written)
            old = self._earlier_wording(line, expected, range(old_start, replaced.stop))
            # Later lines may as well hang on the earlier wording of a heading, or of a bullet that had children then.
            swapped = old is not None and is_parent and (node.is_frame or line in self._had_children)
            if is_parent and not (swapped or node.is_frame):
                clash = f"has had text added under the line {self._quoted(line)} since"
            self.clashes += [clash] if clash else []
            if not swapped:
                self._staying.add(line)
            if old is not None:
                yield self._where(range(start, line), range(old_start, old), written), range(old_start, old)
                start, old_start = (line, old) if swapped else (line + 1, old + 1)
        back = range(old_start, replaced.stop)
        yield self._where(range(start, written.stop), back, written), back

    def _edit_of(self, line: int, replaced_another: bool) -> str | None:
        """The clash, if a line that the change wrote is not there as it was written."""
        if line in self._place or not self._then[line].strip() or self._insist:
            return None
        if line in self._rewritten or self._fresh_words.has_one_like(self._then[line]):
            return f"has had the line {self._quoted(line)} edited since"
        return f"has had the line {self._quoted(line)} removed since" if replaced_another else None

    def _is_needed(self, line: int) -> bool:
        """Whether lines that were added since hang on this one."""
        return self._place.get(line) in self._leaned_on and (self._then_nodes[line].is_frame or not self._insist)

    def _earlier_wording(self, line: int, expected: int, replaced: range) -> int | None:
        node = self._then_nodes[line]
        nearby = range(max(replaced.start, expected - _NEARBY), min(replaced.stop, expected + _NEARBY))
        scored = [
            (shared_share(self._then[line], self._old[old]), -abs(old - expected), old)
            for old in nearby
            if self._old[old].strip() and self._old_nodes[old].is_frame == node.is_frame
        ]
        share, _, old = max(scored, default=(0, 0, None))
        is_renamed_heading = old is not None and node.depth == self._old_nodes[old].depth < 0
        return old if share >= 0.5 or is_renamed_heading else None

    def _where(self, successors: range, back: range, written: range) -> int:
        """Restored lines go in place of their successors, or else beside the nearest line that is still there."""
        if (at := next((self._place[line] for line in successors if line in self._place), None)) is not None:
            return at
        following = bisect_left(self._unmoved, successors.start)
        if successors.start > written.start or not self._then:
            return self._place[self._unmoved[following]] if following < len(self._unmoved) else len(self._now)
        depth = next((self._old_nodes[old].depth for old in back if self._old[old].strip()), None)
        at = self._place[self._unmoved[following - 1]] + 1 if following else 0
        return self._past_children(at, depth) if at and depth is not None else at

    def _past_children(self, start: int, depth: int) -> int:
        """The first place from `start` where a line of this depth would not separate later lines from their parent."""
        if (start, depth) not in self._clear_places:
            place = start
            for at in (at for at in range(start, len(self._now)) if self._now[at].strip()):
                if at not in self._fresh or (self._nodes[at].depth <= depth and not self._nodes[at].continues):
                    break
                place = at + 1
            self._clear_places[start, depth] = place
        return self._clear_places[start, depth]

    def _quoted(self, line: int) -> str:
        return repr(self._then[line].strip()[:80])

    def _in_style(self, result: list[str]) -> str:
        before = self._before
        end = lines.usual_end(self._current or before)
        ended = [line if line.endswith(("\r", "\n")) else line + end for line in result[:-1]]
        text = lines.bom_of(self._current or before) + "".join([*ended, *result[-1:]])
        styles = [(lines.bom_of(it), lines.usual_end(it)) for it in (before, self._after, self._current)]
        if "\n" in self._after and styles[1] != styles[2]:
            text = lines.in_style_of(self._current, plain(text))
        elif "\n" in self._after and "\n" in before and styles[0] != styles[1]:
            text = lines.in_style_of(before, plain(text))
        last_line_is_back = bool(result) and result[-1].rstrip("\r\n") == "".join(_lines(before)[-1:]) != ""
        return text.rstrip("\r\n") if last_line_is_back and self._then[-1:] != self._old[-1:] else text


def _lines(text: str) -> list[str]:
    return lines.split(text.removeprefix(lines.bom_of(text)))
