"""Whether a clause states a lasting fact: a subject that is named, and a verb of state or habit."""

import re

from hilo.rules.clauses import Clause, has, starts
from hilo.rules.vocabulary import (
    ADVERBS,
    DETERMINER,
    FRONTED,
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
    REACH,
    RECURRING,
    TROUBLE,
    WEEKDAY,
    any_of,
)

_DATE = rf"\b{WEEKDAY}|{MONTH}|\b\d\d?(?:st|nd|rd|th)\b|\b20\d\d\b"
_VALUE = rf"\d|\w[./@_:]\w|[~/#$€£]\w|{_DATE}|{NUMBER}"
_CHANGED = any_of("""(?:has |have )?(?:been |was |were |got )?
    (?:moved|changed|renamed|switched|migrated|replaced|rescheduled|pushed|postponed|raised|lowered|promoted)(?= to|
    from| by| with| back), went (?:up|down) to, (?:has )?(?:taken|took) over, (?:has )?left the (?:company|team),
    joined, was born, replaces, turned(?= \\d| \\w+$)""")
_MODAL = any_of("(?:does|do|can) not, can only, can(?= approve| sign| access), will be(?= called| named| on| in| at)")
# Any other verb in -s, known by what follows it. Those of a bug report say what a program did just now.
_SYMPTOM = any_of("""returns, prints, shows, says, looks, seems, sounds, feels, throws, gives, displays, appears, was,
    disappears, renders, loads, passes, stops, thinks, exits, outputs, raises, complains, overlaps, flickers, jumps""")
_OTHER_VERB = (
    rf"(?!{_SYMPTOM})\w{{2,}}[^\Wsui]s(?= (?:{DETERMINER}|{PREPOSITION}|\d|every|all\b|\w+s\b(?<! is)(?<! was)))"
)
_VERB = (
    rf"(?:(?P<be>is|are)|(?P<have>has|have)(?! been| \w+ed\b)|{_CHANGED}|(?P<modal>{_MODAL})"
    rf"|{LASTING_S}|(?P<base>{LASTING})|(?P<other>{_OTHER_VERB}))"
)
_NO_SUBJECT = any_of("""you, your, what, which, who, how, why, where, when, if, whether, once, while, something,
    nothing, none, not, let, me, i, we, is, are, was, were, please, thanks, thank, that, looks?, sounds?, seems?, it,
    says?, said, can, will, should, did, do, does, this""")
_AT_HAND = any_of("""output, results?, diff, patch, screenshot, answer, response, function, method, variable, button,
    line, loop, paragraph, sentence, rest, weather, last \\w+, (?:first|second|other) one, one, idea, question, thing,
    point, goal, task, next step, file, list, query, guess, page, text, title, table,  value, total, script""")
_SEEN_JUST_NOW = r"\b(?:when|after|if|whenever) i (?!am|travel|work)|\bnever (?:goes|loads|finishes|ends|stops|shows)\b"

_OUR = r"^(?:this (?=(?:repo|repository|project|codebase|service|app|machine|laptop|team|company) )|(?:his|her) )"
_UNDERTAKING = any_of("""using, learning, studying, training for, moving, getting married, building a, writing a book,
    switching, leaving, taking over, joining, replacing, handling, launching, saving for, flying, travell?ing""")
_NOT_OWNED = any_of(f"""to, been(?! at| a | an | with| using| \\w+ing \\w+ (?:for|since)), no (?:idea|clue), the,
    (?:a|an|one|another|some|a few) (?:\\w+
    )?(?:question|idea|feeling|meeting|call|minute|thought|request|task|look|thing)s?, {PAST},
    (?!been|one|ten|seven)\\w+(?:en|ne), {POINTER}""")
_LIFE_EVENT = any_of("""was born, grew up, (?:got )?married, joined, graduated, founded, hired, quit, adopted,
    (?:started|got|accepted) a new \\w+, signed (?:the|a) \\w+, was diagnosed, bought a, gave up(?= \\w)(?! on)""")


def is_fact(clause: Clause, whole: str) -> bool:
    text = re.sub(_OUR, "our ", re.sub(FRONTED, "", clause.text))
    text = re.sub(r"^(the(?: \w+){1,3}) (?:that )?we \w+(?= (?:is|are) )", r"\1", text)  # "the rate we apply is…"
    if first_person := re.match(rf"(i|we) {ADVERBS}(.+)", text):
        return _about_us(first_person[1], first_person[2], clause)
    if has(TROUBLE, text) and not has(rf"{RECURRING}|{REACH}|\b(?:go|goes|tracked|tracker|reports?)\b", whole):
        return False
    if starts(r"there (?:is|are) (?:a|an|no|only|two|three) ", text):
        return clause.told or has(RECURRING, text) or not clause.names.isdisjoint(text.split())
    if has(_SEEN_JUST_NOW, text) or has(r", (?:gets?|got) |\b(?:is|are) already\b", whole):
        return False
    if _is_labelled_value(text, clause) or _is_contrast(text, clause, whole):
        return True
    # Many verbs are nouns too ("the release freeze starts…"), so each place where the verb could stand is tried.
    for verb in re.finditer(rf" {ADVERBS}{_VERB}(?= |$)", text):
        subject, rest = text[: verb.start()], text[verb.end() :].strip()
        if re.fullmatch(rf"{DETERMINER}|all", subject) or (verb["other"] and re.fullmatch(ORDER, subject)):
            continue
        if subject in ("it", "they", "he", "she"):
            if not (has(rf"{RECURRING}(?<!always)(?<!never)", rest) or subject.endswith("he")):
                return False
        elif not _is_subject(subject, finite=not (verb["base"] or verb["other"]) and len(subject.split()) <= 3):
            return False
        if verb["be"]:
            return _describes(subject, rest, clause, whole)
        agrees = not verb["base"] or has(r"(?:[^s]s|\band \w+|people|children|staff|they)$", subject)
        if (
            agrees
            and not starts(r"(?:is|are|was|were|has|looks?|seems?)\b", rest)
            and _does(subject, verb, rest, clause)
        ):
            return True
    return False


def _about_us(person: str, rest: str, clause: Clause) -> bool:
    if has(TROUBLE, rest) and not has(r"\b(?:track|use|file|log|report|treat)\b", rest):
        return False
    if being := re.match(rf"(?:am|are|will be) {ADVERBS}(?:not )?(.+)", rest):
        state = being[1]
        if starts(r"\w+ing\b", state):
            return starts(_UNDERTAKING, state) or has(RECURRING, state)
        if rest.startswith("will") or starts(r"(?:at|in|on) (?:the|a) |(?:out|off|away|back)\b", state):
            return has(
                rf"{_DATE}|{RECURRING}|\b(?:team|mac|macbook|pc|zone|timezone|plan|diet|coast|uk|us|eu)\b", state
            )
        return not starts(
            rf"{PASSING}|(?:all )?set|just|on (?:step|line|page)|close|there|afraid|at \w+$|an? \w+ bit", state
        )
    if had := re.match(r"have (?:got )?(.+)", rest):
        return not starts(_NOT_OWNED, had[1]) or has(_DATE, rest)
    if starts(
        rf"{_LIFE_EVENT} |can (?:not|only) (?:eat|drink|drive|use|have|do \w+s|afford|take|ship|store|work)\b", rest
    ):
        return True
    if starts(r"get \w+[^\Wsui]s (?:from|when|if)|get paid|(?:changed|updated) my (?!mind)", rest):
        return True
    verb = re.sub(rf"^do not {ADVERBS}", "", rest)
    if starts(rf"{MENTAL}|{PAST}|(?:will|can|may|should|must|shall|would|hit|have (?:time|the|it))\b", verb):
        return False
    known = starts(rf"{LASTING}|{ORDER}", verb) or person == "we" or has(rf"{RECURRING}|\bonly\b|do not", clause.text)
    return (
        known and len(verb.split()) > 1 and not starts(r"\w+ (?:it|this|that|these|those|you)\b|open the|run x_x", verb)
    )


def _is_labelled_value(text: str, clause: Clause) -> bool:
    """Whether a clause is a label with a value, as in "Mum's birthday: 4 October"."""
    label, _, value = text.partition(": ")
    named = starts(r"(?:my|our|new|\w+'s) \w", label) and not has(_AT_HAND, label)
    return named and len(label.split()) <= 4 and len(value.split()) <= 6 and _anchored(value, clause)


def _is_contrast(text: str, clause: Clause, whole: str) -> bool:
    """Whether a clause sets a value right, as in "it's Priya, not Prija"."""
    at_hand = r"\b(?:other|one|this|above|below|line|left|right|top|bottom|what|why)\b"
    contrast = has(r"\b(?:is|are) (?:.+\bnot \S|not .+, it is)", whole) and not has(at_hand, whole)
    return contrast and (clause.corrects or _anchored(text, clause))


def _is_subject(subject: str, finite: bool) -> bool:
    if len(subject.split()) > 8 or starts(POINTER, subject) or has(rf"{_NO_SUBJECT}|: ", subject):
        return False
    # "Deploy window is…" has a noun where "Check the port is…" has an order.
    takes_object = has(rf"^\w+ (?:{DETERMINER}|{PREPOSITION}|sure|all|up|out)| (?:the|a|an|to) ", subject)
    if starts(ORDER, subject) and (takes_object or not finite) and " " in subject:
        return False
    return not starts(
        rf"(?:the {_AT_HAND}|my (?:guess|question|point|idea|answer)|step \d)$|{PAST} {DETERMINER}|{PREPOSITION}",
        subject,
    )


def _describes(subject: str, rest: str, clause: Clause, whole: str) -> bool:
    state = re.sub(rf"^{ADVERBS}(?:not |very |pretty |super |way |totally )*", "", rest)
    if not state or starts(r"still\b|the (?:worst|best)$", rest):
        return False
    if has(RECURRING, rest) or has(REACH, whole):
        return True
    if starts(PASSING, state):
        return has(_DATE, state) and starts("back|busy", state)
    if starts(r"\w{2,}ing\b(?! \d| on port)", state):
        return starts(_UNDERTAKING, state)
    return (
        clause.told
        or starts(r"my |our |all |every |each |\w+'s ", subject)
        or _anchored(state, clause)
        or starts(r"what (?:we|i) \w+|(?:how|where) we \w+", state)
        or starts(
            rf"{DETERMINER}|{PREPOSITION}|called|named|due|allergic|responsible|\w+ed {PREPOSITION}|\w+-\w+", state
        )
        or starts(
            r"(?:written|kept|built|run|paid|sent|held|frozen|deprecated|vegan|vegetarian|mandatory|off)\b", state
        )
        or has(r", not \w|\bnow$", whole)
        # A name typed in lower case is a single word that does not end as adjectives do.
        or (
            len(state.split()) == 1
            and len(subject.split()) < 4
            and not has(r"(?:ed|y|ful|al|ive|le|ss|er|[ae]nt|ous|ic|ish)$", state)
        )
    )


def _does(subject: str, verb: re.Match[str], rest: str, clause: Clause) -> bool:
    if not rest or starts(rf"{PASSING}|(?:it|this|that|me|now|well|sense|for me|as expected|like a charm)\b", rest):
        return False
    habitual = has(rf"{RECURRING}|{REACH}|\bonly\b", clause.text) or clause.told
    firm = habitual or _anchored(rest, clause) or has(r"\d", subject) or starts("my |our ", subject)
    if verb["other"]:
        return firm or not starts("the ", subject)
    if verb["modal"] and verb["modal"].endswith("not"):
        able = r"(?:eat|drink|support|allow|accept|use|like|do|take|have|work (?:on|with|here)|ship|pay|speak|read)\b"
        return starts(able, rest) or (firm and starts(LASTING, rest) and not starts("work|build|run|start|open", rest))
    if verb["have"] or has(r"\b(?:needs?|gets?|takes?|does|do|keeps?|works?|turns?)$", verb[0]):
        return firm or (not starts(DETERMINER, subject) and not has(r"\w+ing\b|^(?:some|more|to be)", rest))
    # "The dialog covers the input" relates two things that are in view just now.
    return firm or not (
        starts(r"the \w+$", subject) and has(r"^(?:\w+ )?the \w+$", rest) and not starts("in |on ", rest)
    )


def _anchored(text: str, clause: Clause) -> bool:
    """Whether the text holds a name, a number, a date or an identifier."""
    return has(_VALUE, text) or not clause.names.isdisjoint(re.findall(r"[\w-]+", text))
