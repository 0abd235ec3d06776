"""Whether a clause reports a decision or a lesson."""

import re

from hilo.rules.clauses import has, starts
from hilo.rules.vocabulary import ADVERBS, FRONTED, MOMENT, POINTER, REACH, RECURRING, any_of

_LESSON_LABEL = any_of("lessons?(?: learn(?:ed|t))?, takeaway, gotcha, til, (?:pro )?tip, root cause, moral, caveat")
_FOUND_OUT = any_of("""(?:it )?turn(?:s|ed) out, (?:i |we )?(?:have |just )?(?:learned|learnt|found out|discovered),
    til, the (?:real |actual )?(?:root cause|cause|culprit|fix|trick|lesson|catch|workaround|solution|takeaway|reason)
    (?:\\S+ )*?(?:is|was), the (?:real |actual )?(?:problem|issue|bug|outage) was, (?:what|the thing that) (?:finally
    )?(?:worked|fixed \\w+|helped) was""")
_EXPERIENCE = any_of("""the hard way, (?:bit|bitten|burned|burnt) (?:us|me|by), (?:was|were) caused by, was a mistake,
    last time (?:we|i|you), \\w+ed (?:\\S+ )+?last time, we tried (?:\\S+ )+?(?:and|but), cost (?:us|me) \\w+, never
    again, by design, on purpose, is (?:intentional|deliberate), happened because""")
_FAILS = r"\b(?:only works|(?:will|does) not \w+|breaks?|fails?|hangs?)\b.*\b(?:unless|without|if you|when you)\b"
_CAUSES = r"^(?!nothing|something|\w*thing)\w{2,}ing .+ (?:breaks|causes|corrupts|wipes|deletes|fixes|locks|kills) \w"
_NEEDED = r"(?:you|we) (?:\w+ )?(?:have to|need to|must) .*\b(?:or (?:else|it|the|they|you)|otherwise)\b"
_NO_LESSON = any_of("nothing, never mind, nvm, ignore, my (?:bad|fault), a typo, i (?:was|had|just|forgot)")

_DECISION_LABEL = any_of(
    "decision(?: made)?, decided, final (?:call|answer|decision), verdict, settled, change of plan"
)
_WE = rf"(?:(?:i|we|the team|team|everyone|\w+ and i) {ADVERBS}(?:have |had |are |am |will )?(?:be )?{ADVERBS})"
_CHOSE = any_of("""decided, chose, chosen, picked(?! up), settled on, agreed, opted, landed on, ruled out, voted,
    (?:going|went|sticking|staying) with, standardi[sz](?:ed|ing), committed to, signed with, adopt(?:ed|ing), rejected,
    (?:switch|migrat|(?<!i )mov|(?<!i )renam)(?:ed|ing)(?: \\S+)*? (?:to|from|off|away), (?<=i )moved to, ended up
    \\w+ing, (?<=we )dropped, ditch(?:ed|ing), dropping, retir(?:ed|ing), deprecat(?:ed|ing), sunsetting,
    (?:killing|scrapping), stopped \\w+ing, made (?:the|a) (?:call|decision), made up (?:my|our)""")
_RESOLVES = any_of("""go with, stick (?:with|to), standardi[sz]e, settle on, stay (?:on|with), adopt, switch to, use,
    name (?:it|the), call it(?! a day| a night| quits)""")
_AT_HAND = r" (?:to )?(?:it|that|this|your|the (?:first|second|third|last|other|wrong)|take a|call it|go to|a .+ to)\b"
_REASONED = (
    rf"{RECURRING}|{REACH}|\b(?:instead|because|rather than|for good|until \w+|after all|not worth|is not worth)\b"
)
_PLANS = r"let us (?!try|see|look|check|talk|start|get|\w+ (?:this|it|that)\b)|we will |we are \w+ing"
_RECENTLY = any_of("for now, today, yesterday, this morning, this week, last night, earlier, later, again")


def is_lesson(text: str, whole: str) -> bool:
    if starts(rf"(?:\w+ )?{_LESSON_LABEL}(?: \w+)*:|{_FOUND_OUT}", text):
        return len(whole.split()) > 5 and not has(_NO_LESSON, whole)
    if has(_EXPERIENCE, text):
        return len(whole.split()) > 7
    general = has(rf"{_FAILS}|{_CAUSES}", text) and not starts(POINTER, text)
    return (general or starts(_NEEDED, whole)) and not has(MOMENT, whole)


def is_decision(text: str, whole: str) -> bool:
    if starts(
        rf"(?:\w+ )?{_DECISION_LABEL}(?::|$)|(?:the |our |my )?(?:final )?(?:decision|verdict) (?:is|was) ", text
    ):
        return len(whole.split()) > 3
    if has(MOMENT, re.sub(_RECENTLY, "", whole)):
        return False
    text = re.sub(FRONTED, "", text)
    if chose := re.match(rf"{_WE}?{_CHOSE}(?= \S)", text):
        vague = starts(_AT_HAND, text[chose.end() :]) or (has(r"\boption \w$", text) and text == whole)
        return not vague or has(r"decided|agreed", chose[0])
    future = r"(?:let us|(?:we|i) will|we are going to|(?=go with|stick with))"
    if will := re.match(rf"{future} ?{ADVERBS}{_RESOLVES}", text):
        return not starts(_AT_HAND, text[will.end() :])
    if starts(_PLANS, text) and has(_REASONED, whole):
        return not starts(r"we are (?:see|gett|hav|hitt|look|try)ing", text)
    return (
        (has(r"^(?:\S+ ){1,3}it is(?: then)?$", text) and not starts(rf"{POINTER}|wh|how|yes|sure", text))
        or starts(r"we (?:will not|are not (?!\w+ing it|seeing|getting)\w+ing|are (?:using|keeping|no longer)) ", text)
        or (has(r"^\S+ (?:won|wins)$", text) and has(_REASONED + "|, ", whole))
        or has(r"\b(?:is|are) (?:final|settled|decided|the winner|off the table|out of scope)\b", text)
        or starts(r"(?!it|that|this)\w+(?: \w+){0,2} (?:decided|agreed|signed off on|vetoed) \w+ \w+", text)
    )
