"""What in a prompt may be worth keeping. A model checks the result later, so this accepts more than `statements`."""

import re
from collections.abc import Iterator

from hilo.rules.clauses import clauses_of, has, is_question, is_request, plain, starts
from hilo.rules.grammar import Kind, kind_of
from hilo.rules.prose import sentences
from hilo.rules.statements import MAX_SENTENCE_CHARS, Statement, statements, typed_and_pasted
from hilo.rules.topics import ABOUT_ME, HABIT, HOLDS, KIN, LIFE, PRACTICE, SENSITIVE, UNSAID_I, mentions
from hilo.rules.tree_parts import bare, pieces
from hilo.rules.tree_signs import PRIVATE, ROLE, sign_of
from hilo.rules.vocabulary import (
    DOUBT,
    FROM_NOW_ON,
    HEARSAY,
    MOMENT,
    ORDER,
    PASSING,
    PAST,
    POINTER,
    REACH,
    RECURRING,
    TROUBLE,
    any_of,
)

# A sentence costs a few milliseconds, and the hook has a second for everything.
_SENTENCES_AT_EACH_END = 12
_DECLINES = (
    r"\b(?:do not|no need to|do not (?:need|have) to) (?:remember|memori[sz]e|(?:save|store|note|keep)(?= \w+\W*$))"
    r" (?:any of )?(?:this|that|it)\b"
)
_THIS_TASK = any_of("""^next (?:up|step), ^(?:let us )?use (?:\\S+ ){1,4}for this\\W*$, option \\w\\W*$, you click,
    (?:have|got) (?:\\w+ ){1,3}here, i am (?:an idiot|a bit), ^next one, i (?:prefer|like) the
    (?:first|second|third|other|last)""")
_SYMPTOM = any_of("nothing happens, (?:no|not a) (?:clue|idea) why, still (?:has|have|is) not")
_PUZZLED = any_of("""bug(?=\\?), take a look, (?:dig|look) into (?:it|this|that), investigate, can you
    (?:look|check)\\W*$, any idea why""")
# "Remember to" sets a task and "remember that place?" asks, unless something makes it last.
_NOT_TO_KEEP = r"(?:remember|do not forget) to |(?:do you )?remember (?:the|that|my|our) [^.?:]*\?"
# Where a reason or an aside begins inside a request: "find a hotel, seeing as I use a wheelchair".
_ASIDE = re.compile(
    r"(?i)[(),:?]| [-—–] "
    r"|\b(?:since(?= (?:i|i'?m|we|my|our|the|it)\b)|because|(?<!root )(?<!the )cause|cuz|bc|given(?: that)?|seeing as"
    r"|considering|now that|as(?= i| we)|so(?! much| many| far)|but|and(?= i\b| i'?m\b| we\b))\b"
)
_QUOTATION = re.compile(r'"[^"]{1,600}"|“[^“”]{1,600}”')
_STATES = any_of("""\\w+'s, is, are, am, has, have, was, turns, starts, goes, loves, hates, likes, only, drinks, eats,
    lives, works, can not, does not, do not, takes?, got""")
_CONDUCT = any_of("""you (?:should|must|are to) (?:always|never|only|not), you (?:are not allowed|have (?:my
    )?permission), you keep \\S+ing, i (?:want|need|expect|would like) you to (?:always|never|stop|be|act|only|push
    back|challenge), (?:stop|quit) (?:being|\\w+ing (?:me|every\\w*|so|all)), be (?:more|less) \\w+ with me,
    (?:whenever|any ?time|each time) (?:i|you) (?:ask|say|give|send|share|pitch|finish|make|write|change|are), when you
    (?:talk|speak|reply|answer|respond)""")
_EACH_TIME = (
    r"(?:when|after|before) you (?:\w+ ){1,2}(?:an?|any\w*|something) |(?:every|each) \w+,? \w+ me "
    r"|(?:when|if) you (?:are (?:unsure|not sure|stuck|wrong)|do not know|disagree)"
)
# A subject that is neither a speaker, a thing in view nor the start of an order or a question.
_A_SUBJECT = (
    rf"(?!(?!they live){POINTER}|(?:i|you|my|if|when|wh\w+|how|let|can|need|want)\b"
    rf"|{ORDER} (?:the|a|an|me|it|th\w+|all|my)\b)"
)
_FOR_ANYONE = r"no (?:\w+ ){1,2}\w+s(?: here| allowed|$)|you (?:need (?:the|an?) .+|have) to (?!\w+ (?:it|th\w+)\b)"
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
    found = [it for it in found if not _is_for_this_task(it, prompt)]
    if not found and _is_confided(left):
        return [Statement(Kind.FACT, bare(it)) for it in left]
    # Someone who has begun to tell things goes on telling, so the other sentences need less to show for it.
    rest = [it for it in left if not any(kept.text in it for kept in found)]
    return found + [Statement(Kind.FACT, bare(it)) for it in rest if _only_informs(it, [it] if found else left)]


def _is_for_this_task(statement: Statement, prompt: str) -> bool:
    text = plain(statement.text)
    if statement.kind is Kind.REQUEST:
        return starts(_NOT_TO_KEEP, text) and not has(rf"{RECURRING}|{FROM_NOW_ON}|{REACH}|\w+ing\b(?!.*\?)", text)
    if has(rf"{_THIS_TASK}|{_SYMPTOM}", text) or starts(_NOT_TO_KEEP, text):
        return True
    # Beside a plea to look into it, how a thing behaves is the fault and not the rule.
    return has(_PUZZLED, plain(prompt)) and not has(r"\b(?:i|my|we|our|you|your|must|never|always)\b", text)


def _is_confided(said: list[str]) -> bool:
    """Whether the sentences hold a plea for privacy, which shows that the others matter, whatever they say."""
    return any(has(PRIVATE, plain(it)) and not is_question(it) for it in said) and len(" ".join(said).split()) > 5


def _only_informs(sentence: str, said: list[str]) -> bool:
    """Whether a sentence says how things stand in the project, in a message with no request and no trouble."""
    text = ", ".join(clause.text for clause in clauses_of(sentence))
    if len(said) > 3 or len(text.split()) < 3 or starts(rf"{POINTER}|{PAST}|i\b|we (?:should|need)", text):
        return False
    passing = rf"{MOMENT}|{TROUBLE}|{DOUBT}|{PASSING}|\b(?:still|looks?|seems?|should|not \w+ing|thanks?|just \w+ed)\b"
    if any(is_request(it) or has(passing, plain(it)) for it in said):
        return False
    return has(r"\w's |, not |\b(?:is|are|we|you (?:need|have) to|must)\b", text) and sign_of(sentence) == "workspace"


def _in_passing(sentence: str) -> Iterator[Statement]:
    """What a question or request tells in passing, and statements that are too uncertain for `statements`."""
    if has(r"^\W*(?:if(?! you)|what if|suppose|imagine|pretend|let us say|hypothetically)\b", plain(sentence)):
        return
    if starts(_EACH_TIME, plain(sentence)) and "?" not in sentence:
        yield Statement(Kind.PREFERENCE, bare(sentence))
        return
    asks = is_request(sentence)
    for piece in pieces(sentence):
        if has(PRIVATE, plain(piece)) and (not asks or starts(PRIVATE, plain(piece))) and len(piece.split()) > 4:
            yield Statement(Kind.FACT, bare(piece))
            continue
        asides = [it for it in map(bare, _ASIDE.split(_QUOTATION.sub("x_x", piece))) if it]
        for aside in asides:
            may_tell = asks and aside != sentence.strip(" ?") and not has(MOMENT, plain(aside))
            if kind := _hinted(aside) or (may_tell and sign_of(aside) and kind_of(aside)):
                # Cut from its reason, "so reviews go to Tom" would lose what makes it personal.
                whole = not asks or "x_x" in aside or mentions(SENSITIVE, plain(piece))
                yield Statement(kind, bare(piece) if whole else aside)


def _hinted(aside: str) -> Kind | None:
    text = " ".join(clause.text for clause in clauses_of(aside))
    if has(rf"{DOUBT}|{HEARSAY}", text) and not starts(ROLE, text):
        return None
    if starts(_CAUSE, text):
        return Kind.LESSON
    if has(r"\bmy (?:\w+ )?\w+ [A-Z][a-z]|\bmy \d+.(?:year|month)|^our \w+$", aside) and mentions(KIN, text):
        return Kind.FACT
    if is_question(aside):
        return None
    if has(rf"{ROLE}|{_CONDUCT}", text) or (has(FROM_NOW_ON, text) and len(text.split()) > 4):
        return Kind.PREFERENCE
    if has(rf"{MOMENT}|{TROUBLE}", text):
        return None
    if starts(HABIT, text) or _is_general(text):
        return Kind.FACT
    about_life = any(mentions(topic, text) for topic in (KIN, LIFE, SENSITIVE))
    told = about_life and starts(r"(?:i|my|we|our)\b", text) and has(_STATES, text)
    describes_self = starts(UNSAID_I, text) or starts(UNSAID_I, plain(aside))
    return Kind.FACT if told or describes_self or has(rf"{ABOUT_ME}|{PRACTICE}", text) else None


def _is_general(text: str) -> bool:
    """Whether the text says how things always are at work: "the staging box reboots nightly"."""
    lasts = has(rf"{RECURRING}|{REACH}", text) and len(text.split()) > 3 and not starts(ORDER, text)
    holds = starts(_FOR_ANYONE, text) or (starts(_A_SUBJECT, text) and (lasts or has(HOLDS, text)))
    return holds and sign_of(text) == "workspace"
