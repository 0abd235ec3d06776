"""What in a prompt may be worth keeping. A mark only has a model read on, so this takes more than the extractor."""

import re
from collections.abc import Iterator

from hilo.consolidate.connections.extractive.clauses import clauses_of, has, is_question, is_request, plain, starts
from hilo.consolidate.connections.extractive.grammar import Kind, kind_of
from hilo.consolidate.connections.extractive.prose import sentences
from hilo.consolidate.connections.extractive.selection import (
    MAX_SENTENCE_CHARS,
    Statement,
    statements,
    typed_and_pasted,
)
from hilo.consolidate.connections.extractive.vocabulary import (
    DOUBT,
    HEARSAY,
    MOMENT,
    PASSING,
    PAST,
    POINTER,
    STANDING,
    TROUBLE,
    any_of,
)
from hilo.consolidate.formation.scoping import PRIVATE, ROLE, UNSAID_I, sign_of
from hilo.consolidate.formation.splitting import bare, pieces
from hilo.consolidate.formation.topics import KIN, LIFE, SENSITIVE, mentions

# Each costs a few milliseconds, and the hook has a second for everything.
_SENTENCES_AT_EACH_END = 12
_DECLINES = (
    r"\b(?:do not|no need to|do not (?:need|have) to) (?:remember|memori[sz]e|(?:save|store|note|keep)(?= \w+\W*$))"
    r" (?:any of )?(?:this|that|it)\b"
)
_THIS_TASK = any_of("""^next (?:up|step), ^(?:let us )?use (?:\\S+ ){1,4}for this\\W*$, option \\w\\W*$, you click,
    (?:have|got) (?:\\w+ ){1,3}here, i am (?:an idiot|a bit)""")
# Where a reason or an aside begins inside a request: "find a hotel, seeing as I use a wheelchair".
_ASIDE = re.compile(
    r"(?i)[(),:?]| [-—–] "
    r"|\b(?:since|because|(?<!root )(?<!the )cause|cuz|bc|given(?: that)?|seeing as"
    r"|considering|now that|as(?= i| we))\b"
)
_ABOUT_ME = any_of("""i am (?:an? (?!bit|little|lot|idiot|moron|dummy)\\w+|from|based|\\d\\d|left.handed|new to|not a
    \\w+ person), i (?:live|grew up|teach|study|always|never|usually|only (?:use|eat|speak)), i work
    (?:as|at|for|in|from|nights|remotely), i (?:just |recently )?(?:moved to|started (?:a new|working|at)|got (?:a new
    job|promoted|engaged)|retired), my (?:name|pronouns|time ?zone|\\w+ language) (?:is|are), i have been (?:an?|\\w+ing
    \\w+ for \\w+ years), i do not (?:eat|drink|drive|speak|own), ^as an? (?:\\w+ ){1,5}(?:i|who), i (?:can not
    stand|hate(?! this| that| it| to)), (?:always|never) (?:schedule|book)""")
_STATES = r"\b(?:is|are|am|has|have|was|turns|starts|goes|loves|hates|likes|can not|does not|do not|takes?|got)\b"
_CONDUCT = any_of("""you (?:should|must|are to) (?:always|never|only|not), you (?:are not allowed|have (?:my
    )?permission), you keep \\S+ing, i (?:want|need|expect|would like) you to (?:always|never|stop|be|act|only|push
    back|challenge), (?:stop|quit) (?:being|\\w+ing (?:me|every\\w*|so|all)), be (?:more|less) \\w+ with me,
    (?:whenever|any ?time|each time) (?:i|you) (?:ask|say|give|send|share|pitch|finish|make|write|change|are), when you
    (?:talk|speak|reply|answer|respond)""")
_PRACTICE = any_of("""we (?:always|never|only|do not (?:use|allow|support|do)|use|deploy|follow|require|target), we
    (?:have |are )?(?:decided|agreed|sticking with|going with|switched|standardi[sz]ed), (?:convention|policy|style
    guide|house style|rule) (?:is|here|says), (?:is|are) (?:deprecated|owned by|off.limits|the source of
    truth|auto.?generated|read.only), (?:is|are) (?:always|never) (?!\\w+ing)\\w+, ^(?:in|for) (?:this|our)
    (?:repo|project|codebase|team) (?:\\S+ ){1,4}(?:is|are|means?|use|go|must), ^(?!it |th\\w+ |i )(?:\\w+
    ){1,3}(?:follows?|lives? in|belongs? in|stands for), ^i (?:have )?(?:renamed|migrated) (?:the|our) \\S+ \\w+ to""")
_EACH_TIME = r"(?:when|after|before) you (?:\w+ ){1,2}(?:an?|any\w*|something) "
_CAUSE = r"(?:the )?root cause (?:is|was) \w"


def worth_saving(prompt: str) -> list[Statement]:
    if has(_DECLINES, plain(prompt)):
        return []
    typed = [it for block in typed_and_pasted(prompt) if not block.pasted for it in sentences(block.text)]
    if len(typed) > 2 * _SENTENCES_AT_EACH_END:
        typed = [*typed[:_SENTENCES_AT_EACH_END], *typed[-_SENTENCES_AT_EACH_END:]]
        prompt = "\n".join(typed)
    found = statements(prompt)
    if starts(r"\s*(?:/[a-z][\w:-]*(?:\s|$)|!)", prompt):
        return found
    left = [it for it in typed if len(it) <= MAX_SENTENCE_CHARS and not any(bare(it) in kept.text for kept in found)]
    found += [statement for sentence in left for statement in _in_passing(sentence)]
    found = [it for it in found if it.kind is Kind.REQUEST or not has(_THIS_TASK, plain(it.text))]
    return found or [Statement(Kind.FACT, bare(it)) for it in left if _is_confided(left) or _only_informs(it, left)]


def _is_confided(said: list[str]) -> bool:
    """A plea for privacy says that its neighbour matters, whatever that is."""
    return any(has(PRIVATE, plain(it)) and not is_question(it) for it in said) and len(" ".join(said).split()) > 6


def _only_informs(sentence: str, said: list[str]) -> bool:
    """People who ask for nothing and report no trouble are telling how things stand in their project."""
    text = ", ".join(clause.text for clause in clauses_of(sentence))
    if len(said) > 3 or len(text.split()) < 4 or starts(rf"{POINTER}|{PAST}|i\b|we (?:should|need)", text):
        return False
    passing = rf"{MOMENT}|{TROUBLE}|{DOUBT}|{PASSING}|\b(?:still|looks?|seems?|should|not \w+ing|thanks?|just \w+ed)\b"
    if any(is_request(it) or has(passing, plain(it)) for it in said):
        return False
    return has(r"\b(?:is|are|we|you (?:need|have) to|must)\b", text) and sign_of(sentence) == "workspace"


def _in_passing(sentence: str) -> Iterator[Statement]:
    """What a question or a request tells on the way, and statements that the extractor is not sure enough of."""
    if has(r"^\W*(?:if|what if|suppose|imagine|pretend|let us say|hypothetically)\b", plain(sentence)):
        return
    if starts(_EACH_TIME, plain(sentence)) and not is_question(sentence):
        yield Statement(Kind.PREFERENCE, bare(sentence))
        return
    asks = is_request(sentence)
    for piece in pieces(sentence):
        if has(PRIVATE, plain(piece)) and not asks and len(piece.split()) > 6:
            yield Statement(Kind.FACT, bare(piece))
            continue
        for aside in filter(None, map(bare, _ASIDE.split(piece))):
            if kind := _hinted(aside) or (asks and not has(MOMENT, plain(aside)) and kind_of(aside)):
                yield Statement(kind, aside)


def _hinted(aside: str) -> Kind | None:
    text = " ".join(clause.text for clause in clauses_of(aside))
    if has(rf"{DOUBT}|{HEARSAY}", text) and not starts(ROLE, text):
        return None
    if starts(_CAUSE, text):
        return Kind.LESSON
    if has(r"\bmy (?:\w+ )?\w+ [A-Z][a-z]|\bmy \d+.(?:year|month)", aside) and mentions(KIN, text):
        return Kind.FACT
    if is_question(aside):
        return None
    if has(rf"{ROLE}|{_CONDUCT}", text) or (has(STANDING, text) and len(text.split()) > 4):
        return Kind.PREFERENCE
    if has(rf"{MOMENT}|{TROUBLE}", text):
        return None
    about_life = any(mentions(topic, text) for topic in (KIN, LIFE, SENSITIVE))
    told = about_life and starts(r"(?:i|my|we|our)\b", text) and has(_STATES, text)
    return Kind.FACT if told or starts(UNSAID_I, text) or has(rf"{_ABOUT_ME}|{_PRACTICE}", text) else None
