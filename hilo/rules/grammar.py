"""Whether a sentence is plainly a lasting statement, and of what kind.

Most of what is typed to an agent is about the work in hand, and a search finds it in the conversation. So a sentence
counts only if its own words say that it lasts.
"""

import re
from enum import StrEnum

from hilo.rules.clauses import Clause, clauses_of, has, is_question, plain, starts
from hilo.rules.vocabulary import (
    ADVERBS,
    DOUBT,
    FROM_NOW_ON,
    HEARSAY,
    LASTING,
    MOMENT,
    MONTH,
    ORDER,
    PASSING,
    POINTER,
    REACH,
    RECURRING,
    TROUBLE,
    WEEKDAY,
    any_of,
)


class Kind(StrEnum):
    DECISION = "decision"
    PREFERENCE = "preference"
    FACT = "fact"
    LESSON = "lesson"
    REQUEST = "request"


_POLITELY = r"(?:(?:can|could|will|would) you|i (?:want|need|would like) you to) (?:please |just |also )*"
_KEEP = any_of("""remember(?! wh\\w+| how| if| the time), memori[sz]e, (?:keep|bear) (?:this |that )?in mind, do not
    forget, make a note, note(?= that| for| to self|:), (?:write|jot) (?:this|that|it) down, for future reference,
    (?:save|keep) (?:this|these)(?: list| for later)?(?=:|\\W*$), worth remembering""")
_ASKS_TO_KEEP = rf"(?:{_POLITELY}|just |always )?{_KEEP}"

_LESSON = any_of("""(?:it )?turn(?:s|ed) out, lessons?(?: learn(?:ed|t))?(?=:), (?:gotcha|takeaway)(?=:), til,
    (?:the )?(?:root cause|lesson|workaround) (?:is|was), the (?:cause|culprit|fix|trick) was""")

_CHOSE = any_of("""decided, chose, chosen, settled on, agreed, opted, ruled out, (?:going|went|sticking|staying) with,
    standardi[sz](?:ed|ing), (?:switch|migrat)(?:ed|ing) (?:from|to)""")
_WILL_CHOOSE = any_of("go with, stick (?:with|to), standardi[sz]e on, settle on, stay (?:on|with), use, switch to")
_DECISION = rf"(?:(?:i|we) (?:have |are |am )?)?{ADVERBS}{_CHOSE}(?= \S)|(?:let us|we will) {_WILL_CHOOSE}|decision:"
# What the sentence points at can be seen only in the conversation.
_AT_HAND = r" (?:it|that|this|these|those|them|you|your|option \w|the (?:first|second|last|other|current|same))\b"

_TASTE = any_of("prefer, would (?:much )?rather, hate, dislike, can not stand, (?:do not )?like(?= my| \\w+s\\b)")
_NO_ORDER = r"(?!mind|worry|bother|seen|heard|been|again|works?\b|\w+ed\b|\w+[^\Wsu]s\b)"
_ALWAYS = rf"(?:(?:you|we) (?:should |must )?)?(?:always|never|do not ever|only ever) {_NO_ORDER}\w+ \S"
_EACH_TIME = any_of("""(?:whenever|every time|each time|any ?time) you, when(?:ever)? i (?:say|ask), ask me before,
    call me(?! back| at| when), stop (?:adding|using|putting|writing|saying)(?! it| th)""")
_FOR_GOOD = rf"{REACH}|\b(?:by default|ever|in general)\b|, (?:always|never)\b"
_OBLIGED = r"(?:(?:all|every|any) (?:\w+ ){1,3}|\w+s )(?:must|ha(?:s|ve) to|should (?:always|never))\b"

_OURS = any_of("use, deploy, release, ship, bill, charge, support, host, meet, live, store, follow, require, target")
_MINE = any_of("live, work (?:as|at|for|from), speak, drive, teach, study, eat, drink, use, take my, fly")
_BEING = any_of("""an? (?!bit|little|lot|idiot)\\w+, allergic, vegan, vegetarian, colou?r.?blind, from, based,
    \\w+.handed""")
_ABOUT_US = rf"(?:we (?:do not )?{ADVERBS}{_OURS}|i (?:do not )?{ADVERBS}{_MINE}) (?!it\b|th)|(?:i am|we are) {_BEING}"
_SUBJECT = (
    rf"(?!{POINTER}|(?:i|we|you|your|wh\w+|how|if|let|not?|an?)\b|{ORDER} (?:the|an?|my|our|all|sure|that)\b)"
    r"(?P<subject>(?:[\w'.-]+ ){1,7}?)"
)
_VERB = rf"is|are|(?:has )?(?:moved|changed) to|(?:{LASTING})e?s|(?<=s )(?:{LASTING})"
_STATES = rf"{_SUBJECT}{ADVERBS}(?P<verb>{_VERB}) {ADVERBS}(?P<rest>.+)"
_VALUE = rf"(?<![\w./-])[$€£]?\d[\d.,:]*(?:st|nd|rd|th|[ap]m)?\b|{WEEKDAY}|{MONTH}|{RECURRING}|^(?:called|my|our) "
_ARRANGED = r"(?:owns|maintains|lives? in|belongs? in|uses) (?!it\b|th[ia])|is at [\w-]+\.[a-z]"
_LONGEST_FACT_WORDS = 20


def kind_of(sentence: str) -> Kind | None:
    if not (clauses := clauses_of(sentence)):
        return None
    first, whole = clauses[0].text, ", ".join(clause.text for clause in clauses)
    if starts(rf"{_POLITELY}(?:always |never |stop \w+ing )", first):
        return Kind.PREFERENCE
    if is_question(sentence):
        return Kind.REQUEST if starts(_POLITELY + _KEEP, first) else None
    is_errand = starts(r"(?:remember|do not forget) to ", first) and not has(rf"{RECURRING}|{REACH}|\w+ing\b", whole)
    if not is_errand and any(starts(_ASKS_TO_KEEP, clause.text) for clause in clauses):
        return Kind.REQUEST
    if has(rf"{DOUBT}|{HEARSAY}|^if\b|\bi think\b", whole):
        return None
    if starts(_LESSON, first) and len(whole.split()) > 5:
        return Kind.LESSON
    if has(FROM_NOW_ON, whole) and len(whole.split()) > 4:
        return Kind.PREFERENCE
    if has(MOMENT, whole):
        return None
    if (chose := re.match(_DECISION, first)) and not starts(_AT_HAND, first[chose.end() :]):
        return Kind.DECISION
    if any(_is_rule(clause.text, holds_widely=has(_FOR_GOOD, whole)) for clause in clauses[:2]):
        return Kind.PREFERENCE
    # A later clause counts if it announces a change, or the bullet that it outdates would stand alone.
    leading = clauses[: 1 + starts(rf"{REACH}$", first)]
    changes = [clause for clause in clauses if clause.corrects or has(r" now$| (?:moved|changed) to ", clause.text)]
    return Kind.FACT if any(map(_is_fact, [*leading, *changes])) else None


def gives_a_rule(sentence: str) -> bool:
    """Whether a sentence says how things are to be done, also after "remember that"."""
    asked = re.sub(rf"^{_ASKS_TO_KEEP}(?: that| to)?[:,]? ", "", plain(sentence))
    return Kind.PREFERENCE in (kind_of(sentence), kind_of(asked))


def _is_rule(text: str, holds_widely: bool) -> bool:
    text = re.sub(rf"^{REACH} ", "", text)
    if taste := re.match(rf"(?:i|we) {ADVERBS}{_TASTE}(?= \S)", text):
        return not starts(_AT_HAND, text[taste.end() :]) or starts(" it when", text[taste.end() :])
    if starts(r"(?:do not|no) \w", text):
        return holds_widely or has(r"\b(?:unless|without)\b", text)
    is_manner = starts(r"(?:use|prefer|avoid|keep|write|run|reply|answer|respond) ", text) and holds_widely
    is_wish = starts(r"(?:i|we) want ", text) and holds_widely and not has(r"\bfor (?:all|any|every|new)", text)
    return is_manner or is_wish or starts(rf"{_ALWAYS}|{_EACH_TIME}|{_OBLIGED}", text)


def _is_fact(clause: Clause) -> bool:
    """Whether a short clause says who the owner is, what the team does, or what value a named thing has."""
    text = re.sub(rf"^{REACH} ", "", re.sub(r"^this(?= (?:repo|repository|project|codebase) )", "our", clause.text))
    if len(text.split()) > _LONGEST_FACT_WORDS or has(TROUBLE, text):
        return False
    if starts(_ABOUT_US, text):
        return True
    if not (stated := re.match(_STATES, text)) or starts(rf"{PASSING}|still\b|not\b|\w+ing\b", stated["rest"]):
        return False
    is_owned = starts(r"(?:my|our) (?!guess|question|point|idea|plan|goal|change)", stated["subject"])
    is_named = not clause.names.isdisjoint(re.findall(r"[\w-]+", stated["rest"]))
    is_arrangement = starts(_ARRANGED, text[stated.start("verb") :])
    return clause.told or is_owned or is_named or is_arrangement or has(_VALUE, stated["rest"])
