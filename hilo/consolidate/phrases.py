"""Finding the same words in other text, and cutting out or masking the sentences that hold them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from hilo.index.words import stem, words
from hilo.memory import lines
from hilo.search.terms import content_words

MARK = "[forgotten]"
Key = tuple[str, ...]
Span = tuple[int, int]

# Far fewer than search ignores: "before" and "after", or "his" and "her", tell two facts apart.
_FILLER = frozenset({"a", "an", "the", "am", "is", "are", "was", "were", "be", "my", "our", "your"})
_DATE = r"\d{4}-\d\d-\d\d"
_LEAD = re.compile(rf"\s*(?:(?:[-*+>]|\d{{1,9}}[.)]|#{{1,6}})\s+)*(?:\[[ xX]\]\s+)?(?:[*(\[]*{_DATE}[*)\]:\s–—-]*\s)?")
_DATE_AT_END = re.compile(rf"[(\[]{_DATE}[)\]]\W*$")
_OPENS_BLOCK = re.compile(r"\s*(?:[-*+]|\d{1,9}[.)])\s")
_HEADING = re.compile(r" {0,3}(#{1,6})\s")
_STANDS_ALONE = re.compile(r"\s*(?:$|#{1,6}\s|\||```|~~~|---)")
_GAP = re.compile(
    r"(?<=[.!?;])(?<!\b[A-Za-z]\.)(?<!\b[A-Z][a-z]\.)(?<!\bMrs\.)[\"”’)*]*\s+|(?<=[。！？])\s*| (?=\(replaces )"
    r"|(?P<line>(?:\r\n|\r|\n)[ \t]*)"
)
# A shorter line was ended on purpose, not wrapped.
_WRAPPED_CHARS = 60
_FEW_WORDS = 2


def key(text: str) -> Key:
    """The words in order, whatever their case, accents, endings, punctuation and articles."""
    return tuple(word for chunk in text.split() for word in _stems(chunk))


def statement(line: str) -> str:
    """What a line says, without its list marker and the date on which it was noted."""
    return " ".join(_DATE_AT_END.sub("", _parts(line)[1]).split())


def names_a_fact(text: str) -> bool:
    """Whether the same words elsewhere would be about the same thing. "Status: done" would not."""
    content = len(content_words(text))
    return len(words(text)) > _FEW_WORDS and (content > 1 or (content > 0 and len(key(text)) > _FEW_WORDS))


def resembles(text: str, other: str) -> bool:
    """Whether `text` has most of the other's content words."""
    wanted = content_words(other)
    return len(wanted & content_words(text)) * 2 > len(wanted)


class Matcher:
    """`within` are found anywhere, `whole` only as a sentence of their own."""

    def __init__(self, within: Iterable[str], whole: Iterable[str] = ()) -> None:
        self._whole = set(filter(None, map(key, whole)))
        self._by_first_word: defaultdict[str, set[Key]] = defaultdict(set)
        for wanted in filter(None, map(key, within)):
            self._by_first_word[wanted[0]].add(wanted)
        self._first_words = {*self._by_first_word, *(wanted[0] for wanted in self._whole)}

    def spans(self, text: str) -> list[Span]:
        if self._first_words.isdisjoint(said := key(text)):
            return []
        starts = [
            (start, len(wanted))
            for start, word in enumerate(said)
            for wanted in self._by_first_word.get(word, ())
            if said[start : start + len(wanted)] == wanted
        ]
        chunks = [chunk for chunk in re.finditer(r"\S+", text) for _ in _stems(chunk[0])] if starts else []
        return [(chunks[start].start(), chunks[start + length - 1].end()) for start, length in starts]

    def masked_spans(self, text: str) -> list[Span]:
        """Each match, or its whole sentence where next to nothing would be left of that. In order, and apart."""
        spans = self.spans(text)
        for start, stop in _sentences(text) if spans else ():
            if inside := [span for span in spans if span[0] < stop and start < span[1]]:
                rest = f"{text[start : inside[0][0]]} {text[inside[0][1] : stop]}"
                if len(content_words(rest)) <= _FEW_WORDS:
                    spans.append((start, start + len(text[start:stop].rstrip())))
        merged: list[Span] = []
        for start, stop in sorted(spans):
            if merged and start <= merged[-1][1]:
                start, stop = merged[-1][0], max(stop, merged.pop()[1])
            merged.append((start, stop))
        return merged

    def cut(self, text: str, spare: Callable[[str], bool] = lambda sentence: False) -> tuple[str, list[str]]:
        """A note without the sentences that match, and those sentences. Everything else keeps its bytes."""
        if self._first_words.isdisjoint(key(text)):
            return text, []
        bom, kept, removed, below = lines.bom_of(text), list[str](), list[str](), ""
        for block in reversed(list(_blocks(text.removeprefix(bom)))):
            lead, body, end = _parts(block)
            spans, staying, leaving = self.spans(body), list[str](), list[str]()
            for start, stop in [(0, len(body))] if body.startswith("|") else _sentences(body):
                sentence = body[start:stop]
                found = any(start < span[1] and span[0] < stop for span in spans)
                found = found or (bool(self._whole) and key(statement(sentence)) in self._whole)
                (leaving if found and not spare(sentence) else staying).append(sentence)
            if not leaving:
                kept.append(block)
            elif key(rest := "".join(staying)):
                kept.append(lead + rest.rstrip().removesuffix(";") + end)
            else:
                kept.append(stand_in(block, below))
            below = kept[-1] if kept[-1].strip() else below
            removed += map(statement, reversed(leaving))
        return bom + "".join(reversed(kept)), removed[::-1]


def stand_in(block: str, below: str) -> str:
    """What stays of a heading or list item that goes. With nothing, the lines under it would join the one before."""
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
    pieces = (body[start:stop] for body in bodies for start, stop in _sentences(body))
    return [said for said in map(statement, pieces) if key(said)]


@lru_cache(maxsize=50_000)
def _stems(chunk: str) -> Key:
    return tuple(stem(word) for word in words(chunk) if word not in _FILLER)


def _blocks(text: str) -> Iterator[str]:
    """List items, paragraphs, and lines that stand alone. Together they are the text."""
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
    """Its marker and date, its words, and its line end."""
    content = block.rstrip()
    lead = match[0] if (match := _LEAD.match(content)) else ""
    return lead, content[len(lead) :], block[len(content) :]


def _sentences(text: str) -> Iterator[Span]:
    """Each with the space that follows it."""
    start = line_start = 0
    for gap in _GAP.finditer(text):
        wrapped = gap["line"] and (gap["line"][-1] in " \t" or gap.start() - line_start >= _WRAPPED_CHARS)
        if "\n" in gap[0] or "\r" in gap[0]:
            line_start = gap.end()
        if not wrapped:
            yield start, gap.end()
            start = gap.end()
    if start < len(text):
        yield start, len(text)
