"""Whether a clause gives a taste or a lasting instruction, as against an order for the work in hand."""

import re

from hilo.rules.clauses import Clause, has, starts
from hilo.rules.vocabulary import (
    ADVERBS,
    DETERMINER,
    MANNER,
    NUMBER,
    ORDER,
    PAST,
    POINTER,
    PREPOSITION,
    REACH,
    RECURRING,
    TROUBLE,
    any_of,
)

# A bare plural or a mass noun speaks of all such things; "the" and "this" speak of one.
_GENERAL = r"\b(?:\w+[^\Wsui]s(?<!\byes)(?<!\bthanks)|code|any\w*|every\w*|all|english|prose|jargon|emoji|metric)\b"
_SPECIFIC = any_of("the, this, that, these, those, it, them, a, an, here, going, up")
_FEELS = any_of("""prefer, like, love, hate, dislike, enjoy, detest, despise, favou?r, value, can not stand, tend to, do
    not (?:really )?(?:like|enjoy|care (?:for|about)), (?:am )?(?:not )?a (?:big |huge )?fan of, appreciate(?= it wh),
    (?:would )?(?:much |really )?(?:rather|prefer), am (?:sick|tired) of, am (?:more |most )?comfortable, (?:work|learn)
    best, find (?:\\S+ )+?(?:\\w+ing|easier|harder|hard|useless|clearer)""")
_TASTE = any_of("""^my (?:\\w+ )?(?:preference|preferred|favou?rite|pet peeve|go-to), drives? me \\w+, annoys? me,
    works? best for me, a must, ^i go by, (?:is|are) preferred,
    ^(?:you can |just )?(?:call me|address me|refer to me)(?! back| when| at| if| in| a )""")
_RULE_LABEL = r"(?:\w+ ){0,2}(?:rule|policy|convention|preference|style|rule of thumb)s?(?: \w+){0,3}(?::| is\b)"
_PERMITS = (
    r"(?:you do not (?:need|have)|no need) to (?:ask|check with|confirm|apologi)|(?:every|each) \w+ (?:is|has|gets) "
)
_FOR_GOOD = "the (?:word|term|phrase)|unless|without|directly|ever|by hand"
_OBLIGES = r"^(?:you (?:should|must|need to|have to|can|are to)|make sure(?: to| you)?|be sure to|try to) "
_NO_ORDER = any_of("""mind, worry, bother, know, think, see, get, understand, care, be sorry, panic, stop, remember,
    fun, have, ask me why, do (?:it|anything), seen, heard, been, a, an, the, again, sure, need, like (?:it|this|that),
    good, nice, happy, happens""")
_WHENEVER = any_of(f"""whenever, every time, any ?time, each time, (?:when|before|after) \\w+ing, (?:when|if) in doubt,
    (?:when|if) i (?:say|ask|write|send|paste|mention|give), (?:when|before|after) you(?! are done| finish| get| have|
    can), if you (?:are (?:ever|unsure|not sure)|ever|do not know), (?:if|when) (?:a|an|something|anything),
    (?:for|in|on) (?!{DETERMINER})(?:\\w+ )?{_GENERAL}""")
_ONE_OFF = any_of("""find, fix, list, search, grep, replace, rename, remove, delete, update, check, look, convert,
    build, create, make, add, change, set, schedule, implement, refactor, generate, show me, get""")
_EACH_TIME = any_of(
    "whenever, always, every time, by default, (?:before|after) (?:every|each|any|you \\w+(?!.* it$)\\b|\\w+ing)"
)
_NEEDS_A_MANNER = any_of("write, give, put, include, wrap, skip, leave")
_STYLE = (
    r"(?:more |less )?(?:concise|brief|direct|blunt|terse|formal|honest)|in \w+$|.*\b(?:instead of|rather than|over"
    r"|not)\b"
)


def is_taste(text: str) -> bool:
    if taste := re.match(rf"(?:(?:i|we) {ADVERBS}|(?=prefer|not a|hate|can not stand)){_FEELS}(?: |$)", text):
        rest = text[taste.end() :]
        at_hand = r"(?:it|that|this|these|those|them|you|your|how|what|where|the (?!.+ (?:over|to|than) ))\b"
        habit = starts(r"it (?:when|if)|you (?:to |not |ask|\w+ed)", rest) or has("rather|find|would", taste[0])
        return habit or bool(rest and not starts(at_hand, rest))
    if wish := re.match(rf"(?:i|we) {ADVERBS}(do not |would )?(?:ever )?(want|like|expect|need) ", text):
        rest = text[wish.end() :]
        general = starts(rf"(?:my |our |your )?(?!to |you |{DETERMINER}|{NUMBER}|\d|more )(?:\w+ )?{_GENERAL}", rest)
        if (wish[1] == "do not " and starts(r"(?:you|to be) \w", rest)) or starts(
            r"you to .+ (?:when|if|before) ", rest
        ):
            return True
        return has(rf"{RECURRING}|{REACH}|\bever\b", text) or (general and (wish[2] != "need" or "every" in rest))
    return has(_TASTE, text)


def is_rule(clause: Clause, whole: str) -> bool:
    text = re.sub(_OBLIGES, "", clause.text)
    if starts(rf"{_RULE_LABEL}|{_PERMITS}", text) or starts(r"assume (?:that )?i ", text):
        return len(whole.split()) > 3
    if starts(rf"(?:we (?:should |must )?)?(?:always|never|do not ever|only ever) (?!{_NO_ORDER}|{PAST})\w+", text):
        return len(whole.split()) > 2 or not has(r"ing$", text)
    conditional = starts(_WHENEVER, whole)
    if conditional and starts(rf"{_WHENEVER}.* (?:i (?:mean|want)|use|always|never|instead of)\b", whole):
        return True
    # In "a job that runs every night", it is the job that recurs.
    main = re.split(r" (?:that|which|where|saying) ", text)[0]
    habit = conditional or has(
        rf"{RECURRING}|{REACH}|\bin general\b|\bwhen (?:you |\w+ing\b)(?!are done|can|get|fin)", main
    )
    if ban := re.match(rf"(do not|stop|quit|no more) (?!{_NO_ORDER})(\w+) ?(.*)", text):
        return _is_ban(ban[1], ban[2], ban[3], whole) or (habit and ban[1] == "do not")
    if order := re.match(rf"(only )?({ORDER}) (?!is\b|are\b|was\b|us\b)(.+)", main):
        if starts(_ONE_OFF, main) or (starts("write (?:a|an|me) ", main) and not has(REACH, main)):
            return conditional or (has(_EACH_TIME, main) and not starts(r"\w+ the ", main))
        return habit or has(_EACH_TIME, main) or _is_manner(order[2], order[3], whole) or bool(order[1])
    return _is_obligation(text, habit) or _is_bare_rule(text, whole, clause)


def _is_ban(opening: str, verb: str, rest: str, whole: str) -> bool:
    if opening != "do not":
        return opening == "no more" or (verb.endswith("ing") and verb not in ("working", "everything"))
    if starts(POINTER, rest) or not rest:
        return False
    if starts("the ", rest):
        return has(
            rf"\b(?:{_FOR_GOOD}|in \w+ \w+s)\b|, (?:it|they) (?:is|are|gets?) ",
            whole,
        )
    return not has(_SPECIFIC, rest) or has(rf"{_GENERAL}|\b(?:unless|without|directly|before|after|ever|me)\b", rest)


def _is_manner(verb: str, rest: str, whole: str) -> bool:
    if verb in ("give", "put", "lead") and has(r"\w (?:first|up front)\b", rest) and not has(POINTER, rest):
        return True
    if (
        not starts(MANNER, verb)
        or has(_SPECIFIC, " ".join(rest.split()[:2]))
        or has(r"\bto \w+ (?:the|all|it|this)\b", rest)
    ):
        return False
    if starts(_NEEDS_A_MANNER, verb):
        return has(rf"{_GENERAL} (?:in|as|with|under|at|next to|first|out|not)\b", rest)
    return verb in ("use", "avoid", "prefer") or has(_GENERAL, rest) or starts(_STYLE, rest) or ", not " in whole


def _is_obligation(text: str, habit: bool) -> bool:
    obliged = re.match(
        r"(.+?) (should|must|have to|has to|needs? to|(?:is|are) (?:not allowed|required|banned))\b", text
    )
    if not obliged or starts(rf"{POINTER}|i\b", text) or has(TROUBLE, obliged[1].partition(" ")[2]):
        return False
    general = not starts(r"the |you\b|we\b", text) and has(_GENERAL, obliged[1])
    return (
        habit
        or general
        or (not has("should|to$", obliged[2]) and not has(r"must (?:have \w+|be (?:a|the|some))", text))
    )


def _is_bare_rule(text: str, whole: str, clause: Clause) -> bool:
    """Whether a clause is a rule with no verb: "no semicolons", "type hints everywhere", "window seat, always"."""
    if starts(rf"no (?!idea|worries|problem|rush|thanks|need|luck|change|errors|results|i\b)(?:\w+ )?{_GENERAL}", text):
        return has(rf"{PREPOSITION}|\bever\b", text) or clause.polite or clause.corrects
    if starts(rf"(?:\w+ )?{_GENERAL}: (?!\d)", text) and has(r", (?:no|not|never|always) ", whole):
        return not has(TROUBLE, whole)
    verbless = not has(rf"{PAST}|{POINTER}|{TROUBLE}|\b(?:is|are|i|you|we|the same)\b|\w+ing\b", whole)
    return verbless and 2 < len(whole.split()) < 10 and has(r"\b(?:always|everywhere|only|by default)$", text)
