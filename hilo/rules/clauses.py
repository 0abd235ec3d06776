"""A sentence as plain clauses: lower case, contractions written out, lead-ins taken off."""

import re
from dataclasses import dataclass

from hilo.rules.vocabulary import CORRECTING, FILLER, ORDER, TELLING

_SPELLED_OUT = (
    (r"`[^`]*`|(?<!\w)[\"“][^\"“”]*[\"”]", "x_x"),  # what is quoted is a name, whatever words it holds
    (r"[*\u2600-\u27bf\ufe0f\U0001f000-\U0001faff]", ""),  # emphasis and emoji
    (r"\b(?:can'?t|cannot)\b", "can not"),
    (r"\bwon'?t\b", "will not"),
    (r"\b(do|does|did|is|are|was|were|has|have|should|would|could|must)n'?t\b", r"\1 not"),
    (r"\blet'?s\b", "let us"),
    (r"\bi'?m\b", "i am"),
    (r"\b(it|that|there|here|what|who|he|she|name|birthday)'s\b|\b(that|what|there)s\b", r"\1\2 is"),
    (r"\bits(?= (?:a|an|the|not|on|in|at|called|\d+)\b)", "it is"),
    (r"'re\b|(?<=\byou)re\b", " are"),
    (r"'ve\b|(?<=\bi)ve\b|(?<=\bwe)ve\b", " have"),
    (r"'ll\b", " will"),
    (r"'d\b", " would"),
    (r"\bgonna\b", "going to"),
    (r"\bnever,? ever\b", "never"),
    (r"\bu\b", "you"),
)
_JOINT = (
    r"[,;] | [-—–]+ |—| (?:but|because|since|so(?= i| we| you(?! know)| please| do| always| never)|and(?= i | we | my "
    r"| always| never)) "
)
_ASKING = (
    r"(?:what|why|how|where|who|which|when)(?: \w+)? (?:is|are|do|does|did|was|were|can|should|would|will|has|have"
    r"|about)\b"
    r"|(?:is|are|does|did|was|were|can|could|should|would|will|shall|am|has)(?: not)? "
    r"(?:i|you|we|it|this|that|there|the|my|our|they|he|she)\b|(?:do|have)(?: not)? (?:i|you|we|they)\b|any (?:idea"
    r"|chance|thought)"
    r"|(?:why|how|wdyt|thoughts)\b"
)


@dataclass(frozen=True)
class Clause:
    text: str
    told: bool  # after "fyi" or the like
    corrects: bool  # after "no", "actually" or the like
    names: frozenset[str]  # the words that had a capital in mid-sentence


def has(pattern: str, text: str) -> bool:
    return re.search(pattern, text) is not None


def starts(pattern: str, text: str) -> bool:
    return re.match(pattern, text) is not None


def clauses_of(sentence: str) -> list[Clause]:
    names = frozenset(name.lower() for name in re.findall(r"(?<=[\w,] )[A-Z][\w-]+", sentence))
    text = plain(sentence)
    told = corrects = False
    pieces = re.split(f"({_JOINT})", text)
    clauses = []
    for piece, joint in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        # A lead-in may be known only by the comma after it.
        rest = piece + ("," if joint else "")
        while lead := re.match(rf"(?:({TELLING})|({CORRECTING})|{FILLER})[\s,.:!-]*", rest):
            told, corrects, rest = told or bool(lead[1]), corrects or bool(lead[2]), rest[lead.end() :]
        if rest := rest.strip(" ,.!?()"):
            clauses.append(Clause(rest, told, corrects, names))
            label, _, after = rest.partition(": ")
            if after and len(label.split()) <= 8:
                clauses.append(Clause(after, told, corrects, names))
    return clauses


def plain(sentence: str) -> str:
    text = sentence.lower().replace("’", "'")
    for pattern, replacement in _SPELLED_OUT:
        text = re.sub(pattern, replacement, text)
    return " ".join(text.split())


def is_question(sentence: str) -> bool:
    clauses = clauses_of(sentence)
    return has(r"\?\W*$", sentence) or (bool(clauses) and starts(_ASKING, clauses[0].text))


def is_request(sentence: str) -> bool:
    """Whether a sentence asks for work or for an answer."""
    wish = r"(?:i|we) (?:still )?(?:need|want|would like|have) (?:you )?to |let us |todo\b|(?:we|you) should "
    order = rf"{wish}|{ORDER}(?! (?:is|are|was|were|you|it is)\b) \S"
    return is_question(sentence) or any(starts(order, clause.text) for clause in clauses_of(sentence)[:2])
