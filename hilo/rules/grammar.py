"""What kind of lasting statement a sentence is, judged by its mood, subject, tense and markers."""

import re
from enum import StrEnum

from hilo.rules.clauses import Clause, clauses_of, has, is_question, plain, starts
from hilo.rules.conclusions import is_decision, is_lesson
from hilo.rules.facts import is_fact
from hilo.rules.preferences import is_rule, is_taste
from hilo.rules.vocabulary import DOUBT, FROM_NOW_ON, HEARSAY, MOMENT, any_of


class Kind(StrEnum):
    DECISION = "decision"
    PREFERENCE = "preference"
    FACT = "fact"
    LESSON = "lesson"
    REQUEST = "request"


_KEEP = any_of("""remember(?! when| how| what| the time| me\\W*$), memori[sz]e, (?:keep|bear) (?:this |that )?in mind,
    (?:do not|never) (?:let me )?forget, make a note, take (?:a )?note, note(?= that| down| this| for| to self|[:,]),
    nb(?=:), (?:write|jot) (?:this|that|it) down, for (?:future |your )?reference, for (?:later|the future)(?=[:,]),
    (?:save|store|add|put|commit|keep|log|file) (?:this|that|it|these)(?: \\w+)? (?:to|in|for) (?:your |my |the )?
    (?:memory|notes|future|next time|later(?=:)), (?:save|add) to (?:your )?(?:memory|notes), important(?=:), memo(?=:),
    (?:keep|save|store) (?:this|these)(?: list| notes?)?(?=:|\\W*$), (?:\\w+ )*?(?:things?|something) to remember,
    worth (?:remembering|noting)""")
_POLITELY = r"(?:(?:can|could|will|would) (?:you|we)|i (?:want|need|would like) you to) (?:please |just |also )*"
_ASKS_TO_KEEP = rf"(?:{_POLITELY}|just |always )?{_KEEP}"
_RULE_AS_QUESTION = rf"always |never |stop \w+ing |.*{FROM_NOW_ON}"


def kind_of(sentence: str) -> Kind | None:
    if not (clauses := clauses_of(sentence)):
        return None
    first, whole = clauses[0].text, ", ".join(clause.text for clause in clauses)
    asks_to_keep = any(starts(_ASKS_TO_KEEP, clause.text) for clause in clauses)
    if polite := re.match(_POLITELY, first):
        if starts(_RULE_AS_QUESTION, first[polite.end() :]):
            return Kind.PREFERENCE
        if asks_to_keep and not has(r"remember (?:wh|how|if)", first):
            return Kind.REQUEST
    if is_question(sentence):
        return None
    if asks_to_keep:
        return Kind.REQUEST
    if has(rf"{DOUBT}|{HEARSAY}", first) or has(r"^if\b.*\b(?:would|could)\b", whole):
        return None
    kinds = (_kind(clause, whole) for clause in clauses if not has(rf"{DOUBT}|{HEARSAY}", clause.text))
    return next(filter(None, kinds), None)


def gives_a_rule(sentence: str) -> bool:
    """Whether a sentence says how things are to be done, also after "remember that"."""
    asked = re.sub(rf"^{_ASKS_TO_KEEP}(?: that| to)?[:,]? ", "", plain(sentence))
    return Kind.PREFERENCE in (kind_of(sentence), kind_of(asked))


def _kind(clause: Clause, whole: str) -> Kind | None:
    if is_lesson(clause.text, whole):
        return Kind.LESSON
    if is_decision(clause.text, whole):
        return Kind.DECISION
    if (
        has(FROM_NOW_ON, clause.text)
        and len(whole.split()) > 3
        and not has(r"\b(?:see you|talk|luck|good to know)\b", clause.text)
    ):
        return Kind.PREFERENCE
    # "Skip it for now, the linter is noisy" is all about now; "I'm vegan, find a place for tonight" is not.
    if has(MOMENT, clause.text) or starts(MOMENT, whole):
        return None
    if is_taste(clause.text) or (is_rule(clause, whole) and not has(MOMENT, whole)):
        return Kind.PREFERENCE
    return Kind.FACT if is_fact(clause, whole) else None
