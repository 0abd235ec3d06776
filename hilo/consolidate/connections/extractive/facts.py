"""Whether a clause states a lasting fact: a subject that is named, and a verb of state or habit."""

import re

from hilo.consolidate.connections.extractive.clauses import Clause, has, starts
from hilo.consolidate.connections.extractive.vocabulary import (
    ADVERB,
    DETERMINER,
    LASTING,
    LASTING_S,
    MENTAL,
    MONTH,
    NUMBER,
    ORDER,
    PASSING,
    PAST,
    POINTER,
    PREPOSITION,
    RECURRING,
    SCOPE,
    TROUBLE,
    WEEKDAY,
    any_of,
)

_SO = rf"(?:{ADVERB} )*"
_VALUE = rf"\d|\w[./@_:]\w|[~/#$€£]\w|\b{WEEKDAY}|{MONTH}|{NUMBER}"
_CHANGED = any_of(
    """(?:has |have )?(?:been |was |were |got )?(?:moved|changed|renamed|switched|migrated|replaced|pushed|
    rescheduled|raised|lowered|promoted|deprecated|retired)(?= to| from| by| with| back| in), went (?:up|down) to,
    (?:has )?(?:taken|took) over, (?:has )?left the (?:company|team), joined, was born, replaced, replaces""".replace(
        "|\n    ", "|"
    )
)
_VERB = (
    rf"(?:(?P<be>is|are)|(?P<have>has|have)(?! been| \w+ed\b)|(?P<changed>{_CHANGED})|(?P<not>(?:does|do|can) not"
    rf"|can only)|{LASTING_S}|(?P<base>{LASTING}))"
)
_NO_SUBJECT = any_of("""you, your, what, which, who, how, why, where, when, if, whether, once, while, something,
    nothing, none, not, let, me, i, we, is, are, was, were, to, please, thanks, thank, that, looks?, sounds?, seems?,
    says?, said, can, will, should, did, do, does, x_x x_x""")
_AT_HAND = any_of("""output, results?, diff, patch, screenshot, logs?(?= is| say| show), answer, response, function,
    method, variable, button, line, loop, paragraph, sentence, rest, weather, last \\w+, (?:first|second|other) one,
    one, idea, question, thing, point, goal, task, next step""")


def is_fact(clause: Clause, whole: str) -> bool:
    text = re.sub(r"^(?:on|in|at|for|as of|starting|since) (?:\S+ ){1,3}?(?=(?:i|we|the|my|our) )", "", clause.text)
    if first_person := re.match(rf"(i|we) {_SO}(.+)", text):
        return _about_us(first_person[1], first_person[2], clause)
    text = re.sub(
        r"^this (?=(?:repo|repository|project|codebase|service|app|machine|laptop|team|company) )", "our ", text
    )
    if has(TROUBLE, text) and not has(rf"{RECURRING}|\b(?:go|goes|tracked|tracker|reports?)\b", text):
        return False
    # Many verbs are nouns too ("the release freeze starts…"), so each place where the verb could stand is tried.
    for verb in re.finditer(rf" {_SO}{_VERB}(?= |$)", text):
        subject, rest = text[: verb.start()], text[verb.end() :].strip()
        if not _is_subject(subject, finite=not verb["base"] and len(subject.split()) <= 3):
            return False
        if verb["be"]:
            return _describes(subject, rest, clause, whole)
        if not verb["base"] or has(r"(?:[^s]s|\band \w+|people|children|staff)$", subject):
            if starts(r"(?:is|are|was|were|has|looks?|seems?)\b", rest):
                continue
            return _does(subject, verb, rest, clause)
    return False


def _about_us(person: str, rest: str, clause: Clause) -> bool:
    if has(TROUBLE, rest) and not has(r"\b(?:track|use|file|log|report)\b", rest):
        return False
    if being := re.match(rf"(?:am|are) {_SO}(?:not )?(.+)", rest):
        state = being[1]
        if starts(r"\w+ing\b", state):
            return starts(
                r"(?:using|learning|studying|training for|moving to|getting married|building a|allergic)", state
            )
        return not starts(rf"{PASSING}|(?:all )?set|just|out\W*$|off\W*$|done|close|there|afraid|an? \w+ bit", state)
    if had := re.match(r"have (?:got )?(.+)", rest):
        passing = (
            r"to |been (?!at|a |an |with|using)|no (?:idea|clue)|(?:a|an|one|another|some"
            r"|a few) (?:\w+ )?(?:question|idea|feeling|meeting|call|minute|thought|request|task|look|favou?r|thing)"
        )
        return not starts(rf"{passing}|{PAST}|\w+(?:en|ne)\b(?<!\bone)(?<!\bten)|{POINTER}", had[1])
    if starts(r"(?:was born|grew up|(?:got )?married|joined|graduated|founded|hired|quit|no longer) ", rest):
        return True
    if starts(r"can not (?:eat|drink|drive|use|have|do \w+s|afford|take|ship|store)\b", rest):
        return True
    verb = re.sub(rf"^do not {_SO}", "", rest)
    if starts(rf"{MENTAL}|{PAST}|(?:will|can|should|must|shall|would|just|have (?:time|the|it))\b", verb):
        return False
    known = starts(rf"{LASTING}|{ORDER}", verb) or person == "we" or has(RECURRING, clause.text)
    return (
        known
        and len(verb.split()) > 1
        and not starts(r"\w+ (?:it|this|that|these|those|you)\b|click|open the|run x_x", verb)
    )


def _is_subject(subject: str, finite: bool) -> bool:
    if len(subject.split()) > 8 or starts(POINTER, subject) or has(rf"{_NO_SUBJECT}|\b(?:it|this)\b|:", subject):
        return False
    # "Deploy window is…" has a noun where "Check the port is…" has an order.
    ordered = starts(ORDER, subject) and (
        not finite or has(rf"^\w+ (?:{DETERMINER}|{PREPOSITION}|sure|all|up|out)", subject)
    )
    return not ordered and not starts(rf"(?:the |my )?{_AT_HAND}$|{PAST} {DETERMINER}|{PREPOSITION}", subject)


def _describes(subject: str, rest: str, clause: Clause, whole: str) -> bool:
    state = re.sub(rf"^{_SO}(?:not |very |pretty |super |way |totally )*", "", rest)
    if not state or starts(r"still\b", rest):
        return False
    if has(RECURRING, rest) and not has(TROUBLE, rest):
        return True
    if starts(PASSING, state):
        return False
    if starts(r"\w{2,}ing\b(?! \d| on port)", state):
        return starts(r"(?:moving|switching|leaving|taking over|joining|replacing|handling|getting married)\b", state)
    return (
        clause.told
        or starts(r"my |our |\w+'s ", subject)
        or _anchored(state, clause)
        or starts(
            rf"{DETERMINER}|{PREPOSITION}|called|named|due|allergic|responsible|\w+ed {PREPOSITION}|\w+-\w+", state
        )
        or starts(
            r"(?:written|kept|built|run|paid|sent|held|frozen|deprecated|vegan|vegetarian|mandatory|off)\b", state
        )
        or has(r", not \w|\bnow$", whole)
        or (
            len(state.split()) <= 2
            and starts(r"the \w+ \w+", subject)
            and not has(r"(?:ed|y|ful|al|ive|le|ss)$", state)
        )
    )


def _does(subject: str, verb: re.Match[str], rest: str, clause: Clause) -> bool:
    if not rest or starts(rf"{PASSING}|(?:it|this|that|me|now|well|sense|for me|as expected|like a charm)\b", rest):
        return False
    firm = _anchored(rest, clause) or has(rf"{RECURRING}|{SCOPE}|\bonly\b", clause.text) or starts("my |our ", subject)
    if verb["not"]:
        able = (
            r"(?:eat|drink|support|allow|accept|use|like|do|take|have access|work (?:on|with|here)|ship|pay|speak"
            r"|read)\b"
        )
        return starts(able, rest) or (firm and starts(LASTING, rest) and not starts("work|build|run|start|open", rest))
    if verb["have"] or has(r"\b(?:needs?|gets?|takes?|wants?|does|do|keeps?|works?|turns?)$", verb[0]):
        return (
            firm or clause.told or (not starts(DETERMINER, subject) and not has(r"\w+ing\b|^(?:some|more|to be)", rest))
        )
    return True


def _anchored(text: str, clause: Clause) -> bool:
    """Whether it holds a name, a number, a date or an identifier."""
    return has(_VALUE, text) or not clause.names.isdisjoint(re.findall(r"[\w-]+", text))
