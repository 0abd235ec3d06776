"""Cutting a statement into parts where they belong in different trees."""

import re
from dataclasses import replace
from itertools import pairwise

from hilo.memory.scopes import WritableScope
from hilo.rules.clauses import has, plain, starts
from hilo.rules.prose import sentences
from hilo.rules.statements import Statement
from hilo.rules.tree_signs import PRIVATE, sign_of
from hilo.rules.vocabulary import PREPOSITION

_OPENS = (
    r"(?:i|i'?m|we|my|our|you|your|the|this (?:repo|project)|(?:in|for) this|always|never|please|call me"
    r"|personally|from now on|(?:just )?between)"
)
_JOINT = re.compile(
    rf"(?i)\n|; |, (?=(?:and|but|also|plus|oh and|whereas|though) )|(?:,| [-—–]) (?={_OPENS}\b)"
    rf"| (?=(?:and|but)(?: also)? {_OPENS}\b)"
)
_QUOTED = re.compile(r"`[^`]{1,300}`|\"[^\"]{1,600}\"|“[^“”]{1,600}”|\([^()]{1,300}\)")
_CONJUNCTION = re.compile(r"(?i)^(?:(?:oh,? )?and|but|also|plus|whereas|though)(?: also)?,? ")
_INCOMPLETE = rf"(?:{PREPOSITION}|if|when|whenever|unless|since|because|although|from now on|going forward)[^,]*,?$"
_LEANS_BACK = r"(?:it|its|they|them|he|she|his|her|that|which|so|because|otherwise)\b"


def by_scope(statement: Statement, message: str = "") -> list[tuple[WritableScope, Statement]]:
    """The parts of a statement, word for word and in order, each with its tree.

    `message` is what the statement was taken from, which may call it private.
    """
    if _is_confided(statement.text, message):
        return [("agent", statement)]
    groups: list[tuple[WritableScope | None, str]] = []
    private = False
    for piece in pieces(statement.text):
        private = private or has(PRIVATE, plain(piece))
        scope = "agent" if private else sign_of(piece)
        if groups and (None in (scope, groups[-1][0]) or scope == groups[-1][0] or starts(_LEANS_BACK, plain(piece))):
            earlier, text = groups.pop()
            scope, piece = _narrower(earlier, scope), text + piece
        groups.append((scope, piece))
    if len({scope for scope, _ in groups}) <= 1:
        return [((groups and groups[0][0]) or "agent", statement)]
    return [(scope or "agent", replace(statement, text=bare(text))) for scope, text in groups]


def pieces(text: str) -> list[str]:
    """Sentences, and clauses that could be sentences. Joined, they are the text again."""
    found: list[str] = []
    held = ""
    for sentence in sentences(text):
        hidden = _QUOTED.sub(lambda quoted: "x" * len(quoted[0]), sentence)
        for start, stop in pairwise([0, *(joint.end() for joint in _JOINT.finditer(hidden)), len(sentence)]):
            held += sentence[start:stop]
            if _stands_alone(bare(held), ends_sentence=stop == len(sentence)):
                found.append(held)
                held = ""
    if held and found and len(bare(held).split()) < 2:
        return [*found[:-1], found[-1] + held]
    return [*found, held] if held else found


def bare(piece: str) -> str:
    return _CONJUNCTION.sub("", piece.strip()).rstrip(" ,;-—–")


def _stands_alone(words: str, ends_sentence: bool) -> bool:
    length = len(words.replace("'", " ").split())
    return length >= 3 and (ends_sentence or not starts(_INCOMPLETE, words.lower()))


def _narrower(one: WritableScope | None, other: WritableScope | None) -> WritableScope | None:
    """The more private of two trees, for words that cannot be separated."""
    if one and other and one != other:
        return "agent" if "agent" in (one, other) else "user"
    return one or other


def _is_confided(text: str, message: str) -> bool:
    """Whether the message asks to keep the text private.

    Such a plea covers what follows. It also covers what precedes, unless it introduces something of its own.
    """
    whole = plain(message if text in message else text)
    place = whole.find(plain(text)[:40])
    for plea in re.finditer(PRIVATE, whole):
        rest = re.split(r"[.!?] ", whole[plea.end() : plea.end() + 100])[0]
        points_back = len(rest.split()) < 5 or has(r"\b(?:that|it)\b", plea[0])
        if points_back or place >= plea.start():
            return True
    return False
