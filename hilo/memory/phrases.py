"""Finding the same words in other text, and cutting out or masking the sentences that hold them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from hilo.text import lines, units
from hilo.text.patterns import regex
from hilo.text.sentences import SEMICOLONS, Span, sentence_spans
from hilo.text.terms import content_words
from hilo.text.units import Key, key

MARK = "[forgotten]"

_DATE = r"\d{4}-\d\d-\d\d"
_LEAD = regex(rf"\s*(?:(?:[-*+>]|\d{{1,9}}[.)]|#{{1,6}})\s+)*(?:\[[ xX]\]\s+)?(?:[*(\[]*{_DATE}[*)\]:：\s–—-]*[\s：])?")
_DATE_AT_END = regex(rf"[(\[]{_DATE}[)\]]\W*$")
_OPENS_BLOCK = regex(r"\s*(?:[-*+]|\d{1,9}[.)])\s")
_NEW_ITEM = regex(r"\n[ \t]*(?:[-*+#]+\s|\r?\n)")
_HEADING = regex(r" {0,3}(#{1,6})\s")
_STANDS_ALONE = regex(r"\s*(?:$|#{1,6}\s|\||```|~~~|---)")
_FEW_WORDS = 2


class Phrase(NamedTuple):
    """Forgotten words. Those too few to name a fact apply only to one note (`path`) or one `message`."""

    text: str
    # The note's path when it was forgotten.
    path: str | None = None
    message: int | None = None
    forgetting: int = 0


def statement(line: str) -> str:
    """What a line says, without its list marker and the date on which it was noted."""
    return " ".join(_DATE_AT_END.sub("", _parts(line)[1]).split())


def names_a_fact(text: str) -> bool:
    """Whether the same words elsewhere would state the same fact. "Status: done" would not."""
    content = len(content_words(text))
    enough = content > 1 or (content > 0 and len(key(text)) > _FEW_WORDS)
    return enough and units.word_count(text) > _FEW_WORDS


def resembles(text: str, other: str) -> bool:
    """Whether `text` has most of the other's content words."""
    wanted = content_words(other)
    return len(wanted & content_words(text)) * 2 > len(wanted)


class Matcher:
    """Finds phrases: those of `within` anywhere, those of `whole` only as a sentence of their own.

    The `within` phrases of `base` are found too, without being indexed again.
    """

    def __init__(self, within: Iterable[str], whole: Iterable[str] = (), base: "Matcher | None" = None) -> None:
        self._whole, self._base = set(filter(None, map(key, whole))), base
        self._phrases: defaultdict[Key, list[str]] = defaultdict(list)
        # By a phrase's first two units, so that the work at each word does not grow with the number of phrases.
        self._lengths: defaultdict[Key, set[int]] = defaultdict(set)
        for phrase in dict.fromkeys(within):
            if wanted := key(phrase):
                self._phrases[wanted].append(phrase)
                self._lengths[wanted[:2]].add(len(wanted))

    def matches(self, text: str) -> Iterator[tuple[Span, str]]:
        """Each span of the text that holds a phrase, with that phrase."""
        found = list(self._same_units(key(text)))
        places = units.places(text) if found else []
        for first, last, phrase in found:
            start, stop = places[first][0], places[last][1]
            if _means(phrase, text, start, stop):
                yield (start, stop), phrase

    def spans(self, text: str) -> list[Span]:
        """The spans that hold a phrase, in order and merged where they touch."""
        return merged(span for span, _ in self.matches(text))

    def masked_spans(self, text: str) -> list[Span]:
        """Like `spans`, but a match takes its whole sentence where next to nothing would be left of it."""
        spans, widened = self.spans(text), []
        for start, stop in sentence_spans(text) if spans else ():
            if inside := _overlapping(spans, start, stop):
                rest = f"{text[start : inside[0][0]]} {text[inside[0][1] : stop]}"
                if len(content_words(rest)) <= _FEW_WORDS:
                    widened.append((start, start + len(text[start:stop].rstrip())))
        return merged([*spans, *widened])

    def cut(self, text: str, spare: Callable[[str], bool] = lambda sentence: False) -> tuple[str, list[str]]:
        """A note without the sentences that match, and those sentences. Everything else keeps its bytes."""
        if not self._whole and not any(self._same_units(key(text))):
            return text, []
        bom, kept, removed, below = lines.bom_of(text), list[str](), list[str](), ""
        for block in reversed(list(_blocks(text.removeprefix(bom)))):
            lead, body, end = _parts(block)
            spans, staying, leaving = self.spans(body), list[str](), list[str]()
            for start, stop in [(0, len(body))] if body.startswith("|") else sentence_spans(body):
                sentence = body[start:stop]
                found = bool(_overlapping(spans, start, stop))
                found = found or (bool(self._whole) and key(statement(sentence)) in self._whole)
                (leaving if found and not spare(sentence) else staying).append(sentence)
            if not leaving:
                kept.append(block)
            elif key(rest := "".join(staying)):
                kept.append(lead + rest.rstrip().rstrip(SEMICOLONS) + end)
            else:
                kept.append(stand_in(block, below))
            below = kept[-1] if kept[-1].strip() else below
            removed += map(statement, reversed(leaving))
        return bom + "".join(reversed(kept)), removed[::-1]

    def _same_units(self, said: Key) -> Iterator[tuple[int, int, str]]:
        """The first and last unit of each stretch that has a phrase's key, and that phrase."""
        if self._base:
            yield from self._base._same_units(said)
        for start in range(len(said) if self._lengths else 0):
            for length in (*self._lengths.get(said[start : start + 2], ()), 1):
                if start + length <= len(said):
                    for phrase in self._phrases.get(said[start : start + length], ()):
                        yield start, start + length - 1, phrase


def stand_in(block: str, below: str) -> str:
    """The placeholder for a removed heading or list item, so that its children do not join the one above."""
    if not below.strip():
        return ""
    if heading := _HEADING.match(block):
        is_parent = not (following := _HEADING.match(below)) or len(following[1]) > len(heading[1])
    else:
        is_parent = bool(_OPENS_BLOCK.match(block)) and _indent(below) > _indent(block)
    lead, _, end = _parts(block)
    return lead + MARK + end if is_parent else ""


def sentences(text: str) -> list[str]:
    """The statements of some lines of a note, headings and comments aside."""
    bodies = (_parts(block)[1] for block in _blocks(text) if not block.lstrip().startswith(("#", "<!--")))
    pieces = (body[start:stop] for body in bodies for start, stop in sentence_spans(body))
    return [said for said in map(statement, pieces) if key(said)]


def _means(phrase: str, text: str, start: int, stop: int) -> bool:
    """Whether a stretch with the phrase's key really is the phrase, and not its words meeting by chance."""
    if not units.is_whole(text, start, stop):
        return False
    # At its end, an article is a name: "Plan A" is not "Plan B".
    tail = list(takewhile(units.FILLER.__contains__, reversed(units.spelled(phrase))))[::-1]
    if tail and units.spelled(text, stop, 100)[: len(tail)] != tail:
        return False
    return not _is_broken(text[start:stop]) or _is_broken(phrase) or names_a_fact(phrase)


def _is_broken(text: str) -> bool:
    """Whether the text crosses a sentence or list item. A mere line end does not count: a name may be wrapped."""
    first = next(sentence_spans(one_line := " ".join(text.split())))
    return first[1] < len(one_line) or units.parts_characters(text) or bool(_NEW_ITEM.search(text))


def merged(spans: Iterable[Span]) -> list[Span]:
    found: list[Span] = []
    for start, stop in sorted(spans):
        if found and start <= found[-1][1]:
            start, stop = found[-1][0], max(stop, found.pop()[1])
        found.append((start, stop))
    return found


def _overlapping(spans: Sequence[Span], start: int, stop: int) -> Sequence[Span]:
    return spans[bisect_right(spans, start, key=lambda it: it[1]) : bisect_left(spans, stop, key=lambda it: it[0])]


def _blocks(text: str) -> Iterator[str]:
    """Split a text into list items, paragraphs and lines that stand alone. Joined, they are the text again."""
    block: list[str] = []
    for line in lines.split(text):
        if block and (_OPENS_BLOCK.match(line) or _STANDS_ALONE.match(line) or _STANDS_ALONE.match(block[-1])):
            yield "".join(block)
            block = []
        block.append(line)
    yield "".join(block)


def _indent(block: str) -> int:
    return len(expanded := block.expandtabs(4)) - len(expanded.lstrip())


def _parts(block: str) -> tuple[str, str, str]:
    """Split a block into its marker and date, its words, and its line end."""
    content = block.rstrip()
    lead = match[0] if (match := _LEAD.match(content)) else ""
    return lead, content[len(lead) :], block[len(content) :]
