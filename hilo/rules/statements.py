"""Choosing the words of one message that are worth keeping."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from hilo.rules.clauses import has, is_question, is_request, plain, starts
from hilo.rules.grammar import Kind, kind_of
from hilo.rules.prose import Block, blocks, sentences
from hilo.rules.vocabulary import DOUBT, MOMENT, TROUBLE
from hilo.text.terms import content_words

MAX_SENTENCE_CHARS = 600
MAX_STATEMENT_CHARS = 1_500
# Nobody types more than this. A longer message is a document with a few words of the owner's at either end.
MAX_TYPED_CHARS = 6_000
_COMMAND = re.compile(r"\s*/(?:learn|remember|memori[sz]e)\b:?\s*", re.IGNORECASE)
_BY_A_HOST = re.compile(r"\s*(?:\[cron:|\[The same [\d,]+ characters|Base directory for this skill)")
_OTHER_COMMAND = re.compile(rf"\s*(?:/[a-z][\w:-]*(?:\s|$)|!)|{_BY_A_HOST.pattern}")
_UNSAVABLE = re.compile(r"\[redacted|\[(?:forgotten|purged)\]|\[(?:Image|Pasted text) #", re.IGNORECASE)
_LEANS_BACK = r"(?:it|its|they|their|he|she|his|her|because|otherwise|the reason|too)\b"
_ONLY_ASKS = content_words("""remember memorize memorise keep bear mind forget don't never note notes take make write
    jot save store add put commit memory future reference later next time list thing things few couple important always
    want need ok okay thanks pls btw following one sure rule rules down""")


@dataclass(frozen=True)
class Statement:
    kind: Kind
    text: str  # as it was said; only pasted text holds line breaks


def statements(text: str) -> list[Statement]:
    """The decisions, preferences, facts, lessons and requests to remember in one message of the owner's."""
    if command := _COMMAND.match(text):
        found = list(_kept_whole(text[command.end() :]))
    elif _OTHER_COMMAND.match(text):
        return []
    else:
        parts = typed_and_pasted(text)
        reports_trouble = any(block.pasted or has(TROUBLE, plain(block.text)) for block in parts)
        found = [it for it in _from_blocks(parts) if not (reports_trouble and _is_symptom(it))]
    return [it for it in dict.fromkeys(found) if not _UNSAVABLE.search(it.text) and content_words(it.text)]


def typed_and_pasted(text: str) -> list[Block]:
    found = blocks(text)
    if sum(len(block.text) for block in found if not block.pasted) <= MAX_TYPED_CHARS:
        return found
    return [block for block in (found[0], found[-1]) if not block.pasted and len(block.text) <= MAX_STATEMENT_CHARS]


def typed_words(text: str) -> str:
    """One message of the owner's, less whatever may have been pasted into it or written by a host."""
    return "" if _BY_A_HOST.match(text) else "\n".join(it.text for it in typed_and_pasted(text) if not it.pasted)


def _from_blocks(found: list[Block]) -> Iterator[Statement]:
    listed: Kind | None = None
    for place, block in enumerate(found):
        if block.pasted:
            continue
        if listed and block.item:
            yield from _kept_whole(block.text, kind_of(block.text[:MAX_SENTENCE_CHARS]) or listed)
            continue
        said = sentences(block.text)
        listed = _kind_of_list(said[-1])
        if len(said[-1]) <= MAX_SENTENCE_CHARS and kind_of(said[-1]) is Kind.REQUEST and _points_away(said[-1]):
            following, preceding = found[place + 1 : place + 2], found[max(place - 1, 0) : place]
            forward = said[-1].rstrip().endswith(":") or not (preceding or said[:-1])
            for other in following if forward else [] if said[:-1] else preceding:
                if other.pasted or not (other.item or _from_sentences(sentences(other.text))):
                    yield from _kept_whole(other.text)
        yield from _from_sentences(said)


def _from_sentences(said: list[str]) -> list[Statement]:
    kinds = [kind_of(it) if len(it) <= MAX_SENTENCE_CHARS and not _UNSAVABLE.search(it) else None for it in said]
    for place, sentence in enumerate(said):
        if kinds[place] is Kind.REQUEST and _only_asks(sentence):
            # "Remember that." is about its neighbour.
            kinds[place] = None
            neighbour = place - 1 if place else 1
            if neighbour < len(said) and not is_question(said[neighbour]):
                kinds[neighbour] = kinds[neighbour] or Kind.REQUEST

    found, place = [], 0
    while place < len(said):
        start, kind = place, kinds[place]
        place += 1
        if not kind or said[start].rstrip().endswith(":"):
            continue
        while place < len(said) and place - start < 3 and not kinds[place] and _continues(said[place]):
            place += 1
        found.append(Statement(kind, "".join(said[start:place]).rstrip(" ,;-—–")))
    return found


def _continues(sentence: str) -> bool:
    """Whether a sentence gives the reason for the one before, or says more of its subject."""
    if len(sentence) > MAX_SENTENCE_CHARS // 2 or _UNSAVABLE.search(sentence) or is_request(sentence):
        return False
    return starts(_LEANS_BACK, plain(sentence)) and not has(rf"{MOMENT}|{DOUBT}", plain(sentence))


def _is_symptom(statement: Statement) -> bool:
    """Whether a statement beside an error or a paste may only describe the fault."""
    return statement.kind is Kind.FACT and not has(r"\b(?:i|my|we|our)\b", " ".join(plain(statement.text).split()[:4]))


def _points_away(request: str) -> bool:
    return request.endswith(":") or _only_asks(request)


def _only_asks(sentence: str) -> bool:
    return content_words(sentence) <= _ONLY_ASKS


def _kind_of_list(lead: str) -> Kind | None:
    """The kind of the items under a lead-in such as "House rules:", or None if nothing says that they last."""
    if not lead.endswith(":") or len(lead) > MAX_SENTENCE_CHARS:
        return None
    for kind, pattern in (
        (Kind.REQUEST, r"\b(?:remember|keep in mind|for (?:future )?reference|about me)\b"),
        (Kind.PREFERENCE, r"\b(?:rules|conventions|preferences|from now on|going forward)\b"),
        (Kind.DECISION, r"\b(?:decided|decisions|agreed)\b"),
        (Kind.LESSON, r"\b(?:lessons|takeaways|gotchas)\b"),
    ):
        if has(pattern, plain(lead)):
            return kind
    return None


def _kept_whole(text: str, kind: Kind = Kind.REQUEST) -> Iterator[Statement]:
    """The whole text as statements that each fit a bullet. A line that held a credential is left out."""
    for run in re.split(r"(?im)^.*\[redacted.*$", text):
        for piece in re.findall(rf"(?s)\S.{{0,{MAX_STATEMENT_CHARS - 1}}}(?=\s|\Z)|\S{{1,{MAX_STATEMENT_CHARS}}}", run):
            yield Statement(kind, piece.strip())
