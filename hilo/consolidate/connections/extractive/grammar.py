"""What kind of lasting statement a sentence is, judged by its mood, subject, tense and markers."""

import re
from enum import StrEnum

from hilo.consolidate.connections.extractive.clauses import Clause, clauses_of, has, is_question, starts
from hilo.consolidate.connections.extractive.facts import is_fact
from hilo.consolidate.connections.extractive.vocabulary import (
    ADVERB,
    DETERMINER,
    DOUBT,
    MANNER,
    MOMENT,
    ORDER,
    PAST,
    POINTER,
    RECURRING,
    SCOPE,
    STANDING,
    TROUBLE,
    any_of,
)


class Kind(StrEnum):
    DECISION = "decision"
    PREFERENCE = "preference"
    FACT = "fact"
    LESSON = "lesson"
    REQUEST = "request"


_SO = rf"(?:{ADVERB} )*"
_WE = rf"(?:(?:i|we|the team|team|everyone|\w+ and i) {_SO}(?:have |had |are |am |will )?{_SO})"
_KEEP = any_of("""remember(?! when| how| what| the time| me\\W*$), memori[sz]e, (?:keep|bear) (?:this |that )?in mind,
    (?:do not|never) forget, make a note, take (?:a )?note, note(?= that| down| this| for| to self|[:,]), nb(?=:),
    (?:write|jot) (?:this|that|it) down, for (?:future |your )?reference, for (?:later|next time|the future)(?=[:,]),
    (?:save|store|add|put|commit|keep|log|file) (?:this|that|it|these)(?: \\w+)? (?:to|in|for) (?:your |my |the )?
    (?:memory|notes|later|future|next time), (?:save|add) to (?:your )?(?:memory|notes), important(?=:), memo(?=:),
    (?:keep|save|store) (?:this|these)(?: list| notes?)?(?=:|\\W*$), (?:things?|something) to remember, worth
    remembering""")
_ASKS_TO_KEEP = rf"(?:(?:can|could|will|would) you |i (?:want|need|would like) you to |just |always |please )*{_KEEP}"
_NO_ORDER = any_of("""mind, worry, bother, know, think, see, get, understand, care, be sorry, panic, stop, remember,
    have, ask me why, do (?:it|that|this|anything), seen, heard, been, a, an, the, again, sure, need, like
    (?:it|this|that)""")
_GENERAL = r"(?:\w+[^\Wsui']s|code|any\w*|every\w*|all|english|prose|markdown|jargon|emoji|metric)\b"
_CHOSE = any_of("""decided, chose, chosen, picked(?! up), settled on, agreed, opted, landed on, ruled out, voted,
    (?:going|went|sticking|staying) with, standardi[sz](?:ed|ing), committed to, signed with, adopt(?:ed|ing), rejected,
    (?:switch|migrat|mov)(?:ed|ing)(?: \\S+)*? (?:to|from|off|away), ditch(?:ed|ing), dropping, dropped support,
    retir(?:ed|ing), deprecat(?:ed|ing), sunsetting, stopped \\w+ing, not (?:going to )?(?:support|use|do|ship)\\w*""")


def kind_of(sentence: str) -> Kind | None:
    clauses = clauses_of(sentence)
    if any(starts(_ASKS_TO_KEEP, it.text) for it in clauses) and not _asks_to_recall(sentence, clauses):
        return Kind.REQUEST
    if not clauses or is_question(sentence):
        return None
    whole = ", ".join(clause.text for clause in clauses)
    if has(DOUBT, clauses[0].text) or has(r"^if\b.*\b(?:would|could)\b", whole):
        return None
    for clause in clauses:
        if not has(DOUBT, clause.text) and (kind := _kind(clause, whole)):
            return kind
    return None


def _asks_to_recall(sentence: str, clauses: list[Clause]) -> bool:
    polite = starts(
        r"(?:can|could|will|would) you (?:please )?\w+ (?:that|this|to|i|my|we|a note|in mind)\b", clauses[0].text
    )
    return sentence.rstrip().endswith("?") and not polite


def _kind(clause: Clause, whole: str) -> Kind | None:
    if _is_lesson(clause.text, whole):
        return Kind.LESSON
    if _is_decision(clause.text, whole):
        return Kind.DECISION
    if has(STANDING, clause.text) and len(whole.split()) > 3 and not has(r"\b(?:see you|talk|luck)\b", clause.text):
        return Kind.PREFERENCE
    if has(MOMENT, clause.text if clause.told else whole):
        return None
    if _is_taste(clause.text) or _is_rule(clause, whole):
        return Kind.PREFERENCE
    if is_fact(clause, whole) or (clause.corrects and _is_contrast(whole)):
        return Kind.FACT
    return None


def _is_lesson(text: str, whole: str) -> bool:
    label = any_of("lessons?(?: learn(?:ed|t))?, takeaway, gotcha, til, (?:pro )?tip, root cause, moral, post.?mortem")
    found_out = any_of("""(?:it )?turn(?:s|ed) out, (?:i|we) (?:have )?(?:learned|learnt|found out|discovered), til,
        the (?:real |actual )?(?:root cause|cause|culprit|fix|trick|lesson|catch|workaround|solution|takeaway)
        (?:\\S+ )*?(?:is|was), the (?:real |actual )?(?:problem|issue|bug|outage) was, what (?:worked|fixed it) was""")
    if starts(rf"(?:\w+ )?{label}(?: \w+)*:|{found_out}", text):
        return len(whole.split()) > 5 and not has(
            r"\b(?:nothing|never mind|nvm|ignore|my (?:bad|fault)|a typo)\b", whole
        )
    if has(r"\b(?:the hard way|(?:bit|burned|burnt|bitten) (?:us|me|by)|was caused by|last time (?:we|i|you))\b", text):
        return len(whole.split()) > 7
    needed = r"(?:you|we) (?:\w+ )?(?:have to|need to|must) .*\b(?:or|otherwise|before|first|after)\b"
    fails = r"\b(?:only works|(?:will not|does not) \w+|breaks|fails|hangs)\b.*\b(?:unless|without|if you|when you)\b"
    explained = starts(needed, whole) and has(r"\b(?:or (?:else|it|the|they|you)|otherwise)\b", whole)
    return not has(MOMENT, whole) and (explained or (has(fails, text) and not starts(POINTER, text)))


def _is_decision(text: str, whole: str) -> bool:
    label = any_of("decision(?: made)?, decided, final (?:call|answer|decision), verdict, settled, agreed, approved")
    if starts(rf"(?:\w+ )?{label}:|(?:the |our |my )?(?:final )?(?:decision|plan|verdict) (?:is|was) ", text):
        return len(whole.split()) > 2
    if has(MOMENT, re.sub(r"\b(?:for now|today|yesterday|this morning|this week|last night)\b", "", whole)):
        return False
    trivial = (
        r" (?:to )?(?:it|that|this|your|option|the (?:first|second|third|last|other|wrong)|take a|call it|go to)\b"
    )
    if chose := re.match(rf"{_WE}?{_CHOSE}(?= \S)", text):
        return not starts(trivial, text[chose.end() :]) or has(r"decided|agreed", chose[0])
    resolves = any_of("go with, stick (?:with|to), standardi[sz]e, settle on, stay (?:on|with), adopt, switch to, use")
    if will := re.match(rf"(?:let us|(?:we|i) will|we are going to|(?=go with|stick with)) ?{_SO}{resolves}", text):
        return not starts(trivial, text[will.end() :])
    lasting = has(rf"{RECURRING}|{SCOPE}|\b(?:instead|because|rather than|for good|after all|until)\b", whole)
    return (
        bool(re.fullmatch(r"(?:\S+ ){1,3}it is(?: then)?", text) and not starts(rf"{POINTER}|wh|how|yes|sure", text))
        or (
            starts(r"let us (?!try|see|look|check|talk|start|get)|we will |we are (?:going to|keeping)", text)
            and lasting
        )
        or starts(r"we (?:will not|are not going to|are using|are keeping|are no longer) ", text)
        or has(r"\b(?:is|are) (?:final|settled|decided|the winner|off the table|out of scope)\b", text)
        or has(r"^(?!it|that|this)\w+(?: \w+){0,2} (?:decided|agreed|signed off on|vetoed) \w+ \w+", text)
    )


def _is_taste(text: str) -> bool:
    feels = any_of("""prefer, like, love, hate, dislike, enjoy, detest, despise, favou?r, can not stand, rather, tend
        to, do not (?:really )?(?:like|enjoy|care (?:for|about)), (?:am )?(?:not )?a (?:big |huge )?fan of, would
        (?:much )? (?:rather|prefer), am (?:sick|tired) of, find (?:\\S+
        )+?(?:annoying|distracting|easier|harder|hard|useless)""")
    if taste := re.match(rf"(?:(?:i|we) {_SO}|(?=prefer|not a fan|hate|can not stand)){feels} (?=\S)", text):
        at_hand = r"(?:it|that|this|these|those|them|you|your|how|what|where|the (?!\w+ (?:over|to)))\b"
        rest = text[taste.end() :]
        return not starts(at_hand, rest) or starts(r"it (?:when|if)|you (?:to |not |ask|\w+ed)", rest)
    if wish := re.match(rf"(?:i|we) {_SO}(?:do not |would )?(?:ever )?(?:want|like|expect|need) ", text):
        rest = text[wish.end() :]
        general = starts(rf"(?:my |our |your )?(?!to |you |{DETERMINER})(?:\w+ )?{_GENERAL}", rest)
        return has(rf"{RECURRING}|{SCOPE}|\bever\b", text) or (general and not has(r"\bneed\b", wish[0]))
    return starts(
        r"(?:you can |just )?(?:call me|address me|refer to me) (?!back|when|at|if|in|a )|i go by ", text
    ) or has(
        r"^my (?:\w+ )?(?:preference|preferred|favou?rite|pet peeve|go-to)\b|\b(?:drives? me \w+|annoys? me"
        r"|works? best for me)\b",
        text,
    )


def _is_rule(clause: Clause, whole: str) -> bool:
    text = re.sub(
        r"^(?:you (?:should|must|need to|have to|can|are to)|make sure (?:to|you)|be sure to|try to) ", "", clause.text
    )
    if starts(
        r"(?:\w+ ){0,2}(?:rule|rules|policy|convention|preference|style|rule of thumb)s?(?: \w+){0,3}(?::| is\b)", text
    ):
        return len(whole.split()) > 3
    if starts(
        rf"(?:we (?:should |must )?)?(?:always|never|do not ever|only ever) (?!{_NO_ORDER}|{PAST}|\w+ing\b)\w+ \S", text
    ):
        return True
    condition = starts(r"(?:when|whenever|if|before|after|every time|any ?time|each time|for) ", whole)
    general_condition = condition and starts(
        r"whenever|every time|any ?time|each time|\w+ \w+ing\b|when (?:i (?:say|ask)|you (?!are done|finish|get a"
        r"|have a|can)"
        r"|in doubt)|if (?:i (?:say|ask)|in doubt|you are (?:ever|unsure)|you ever)"
        rf"|for (?!{DETERMINER})(?:\w+ )?{_GENERAL}",
        whole,
    )
    habit = general_condition or has(
        rf"{RECURRING}|{SCOPE}|\bevery time\b|\bwhen (?:you |\w+ing\b)(?!are done|can|get|finish)", text
    )
    if ban := re.match(rf"(?:do not|not|stop|quit|no more) (?!{_NO_ORDER})(\w+) ?(.*)", text):
        if starts("stop|quit", text):
            return ban[1].endswith("ing") and bool(ban[2] or ban[1] != "working")
        general = has(rf"{_GENERAL}|\b(?:unless|without|directly|before|after|ever)\b", ban[2])
        return not text.startswith("not ") and (
            habit
            or text.startswith("no more")
            or (general and not starts(r"(?:the|this|that|these|those|it|them)\b", ban[2]))
            or (ban[1] in ("use", "push", "commit", "call", "suggest") and not starts(POINTER, ban[2]))
        )
    if order := re.match(rf"(?:only )?({ORDER}) (?!is\b|are\b|was\b)(.+)", text):
        if starts(
            r"find|fix|list|search|grep|replace|rename|remove|delete|update|check|look|convert|build|create", order[1]
        ):
            return general_condition or has(
                r"\b(?:whenever|always|every time|(?:before|after) (?:every|each|any))\b", text
            )
        at_hand = has(r"\b(?:the|this|that|these|those|it|them|a|an|here|going|up)\b", " ".join(order[2].split()[:2]))
        general = has(rf"{_GENERAL}|\b(?:instead of|rather than|over|not)\b", whole) or starts(
            "in |concise|brief|direct", order[2]
        )
        routine = has(r"\bbefore (?:you )?(?:commit|push|merg|open|delet|send)", text)
        manner = starts(MANNER, order[1]) and general and not at_hand
        if starts("write|give|put|include|wrap|skip|leave", order[1]):
            manner = manner and has(rf"{_GENERAL} (?:in|as|with|under|at|next to|first|out)\b", order[2])
        return habit or manner or routine
    if starts(
        rf"no (?!idea|worries|problem|rush|thanks|need|luck|change|errors|dice|that|it|i\b)(?:\w+ )?{_GENERAL}", text
    ):
        return has(r"\b(?:in|on|after|before|please|ever|for)\b", text) or clause.polite
    obliged = re.match(
        r"(.+?) (?:should|must|have to|has to|needs? to|(?:is|are) (?:not allowed|required|banned|off.limits))\b", text
    )
    if obliged and not starts(rf"{POINTER}|i\b", text) and not has(TROUBLE, text[obliged.end() :]):
        plural = not starts(r"the |you\b|we\b", text) and has(_GENERAL, obliged[1])
        return habit or plural or has(r"\b(?:must|allowed|required|banned|off.limits)\b", text)
    return general_condition and starts("i (?:mean|want)", text)


def _is_contrast(whole: str) -> bool:
    """After "no" or "actually": "it's Priya, not Prija"."""
    at_hand = r"\b(?:other|one|that|this|above|below|line|left|right|top|bottom)\b"
    return has(r"\b(?:is|are) .+\bnot \S", whole) and not has(at_hand, whole)
