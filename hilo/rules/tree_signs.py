"""Whose memory a clause belongs in. The workspace is read by others, so only a sign of the project leads there."""

import re

from hilo.memory.scopes import WritableScope
from hilo.rules.clauses import clauses_of, has, plain, starts
from hilo.rules.topics import ABOUT_ME, HOME, KIN, LIFE, OWN, SENSITIVE, UNSAID_I, WORK, WORKADAY, mentions
from hilo.rules.vocabulary import ADVERBS, FROM_NOW_ON, PAST, RECURRING, any_of

PRIVATE = any_of("""(?<!difference )between (?:us|ourselves|you and me|you and i|the two of us), off the record, in
    confidence, confidential(?:ly)?, privately, in private, (?:this|that|it) (?:is|stays) (?:\\w+ )?(?:private|(?:a
    )?secret), keep (?:this|that|it) (?:\\w+ )?(?:private|quiet|secret|to yourself), private(?= note|:), (?:just|only)
    for you, for (?:you only|your (?:eyes|ears|own (?:notes|memory))), (?:do not|never) (?:tell|let) (?:any\\w+|the
    (?:team|others?|rest)|him|her|them), (?:do not|never) (?:share|repeat|mention) (?:this|that|it), not (?:for|with)
    the (?:team|others|other agents), (?:nobody|no one) (?:else )?(?:\\w+ ){0,3}knows?, not (?:public|announced) yet,
    out of (?:the )?(?:shared|team|workspace) \\w+, stays with you, and (?:nobody|no one) else, have not told
    (?:any\\w+|the team), (?:do not|never) (?:pass (?:this|that|it) on|put (?:this|that|it) (?:in|any\\w+) (?:\\w+
    ){0,2}(?:shared|team))""")
ROLE = any_of("""you (?:are|will be) (?:now |only |just )?(?:my|our|the (?!best|man|worst|one(?! who
    \\w+s))\\w+|called|named|in charge), you are (?:responsible|here to), you are an? (?!life|star|genius|liar)(?:\\w+
    ){0,2}\\w+(?:er|or|ant|ist|ach), your (?:\\w+ )?(?:job|role|name|purpose|responsibilit\\w+|remit|persona\\w*|focus)
    (?:\\w+ ){0,3}(?:is|are|will|should), (?:call|calling|name|naming) you, you (?:only )?(?:own|report to|look after),
    ^you (?:only )?handle, (?:act|serve) as (?:my|our), you to be (?:my|our|the), (?:note|reminder) (?:to|for) yourself,
    (?:think of|consider) yourself (?:as|my|our|the), (?:treat|call|introduce) yourself, (?:ur|you are) (?:in
    charge|taking over|on \\w+ duty), it is on you to, (?<!why )(?:is|are) your (?:\\w+
    )?(?:job|thing|duty|responsibility|area|beat|domain|lane|department), your (?:standing|main|only|sole)
    (?:duty|job|task), (?:making|appointing|putting|promoting) you (?:the|my|our|in|on|to), ^you (?:only |just
    )?(?:stick to|do the|manage|cover|take care of|focus on|work (?:on|for)|answer to|maintain), ^go by, (?:is|are)
    yours (?:now|to|from), (?:the )?other (?:agent|assistant|bot)s?(?:'s)? (?:\\w+s|do|handle|job)""")
_CONDUCT = any_of("""you, your, yourself, (?<!one to )(?<!person to )ask, asking, confirm(?:ing)?, check (?:in )?with
    me, tell me, let me know, show me, warn me, ping me, remind me, apologi\\w+, repl(?:y|ies), answers?, answering,
    respond, responses, tone, explain\\w*, summar\\w+, my (?:approval|permission|ok|go.ahead|say.so),
    (?:checking|clearing it|running it) (?:with|by|past) me, send me, (?:say|saying) x_x, showing me, telling me, on my
    behalf, unless i, when i (?:say|ask), whenever i, ^stop \\w+ing, talk(?:ing)? to me, ^be (?:more |less )?\\w+""")
_ANYONE = r"\b(?:you (?:have|need|must|can not)\b.*\b(?:or|otherwise|first|before|to)|(?:if|unless|when) you)\b"
# "The float you just added" and "so you can use grid" say nothing of how to behave.
_IN_PASSING = rf"\byou (?:just )?{PAST}|\byou can (?:use|drop|ignore|assume)\b|\bwhy your\b|\bask (?:her|him|them)\b"
HERE = any_of("""(?:this|the|our) (?:\\w+ )?(?:repo|repository|monorepo|project|codebase|workspace), (?:this|our|my)
    (?:team|service|app), (?:team|project|repo) (?:rule|convention|policy|decision)s?, (?:all|every) agents?,
    (?:for|tell) (?:everyone|everybody|the (?:whole )?team), around here, everyone can
    see, (?:company|brand|house|office|shop) (?:rule|policy|limit|style)s?""")
EVERYWHERE = any_of("""(?:any|every|all|across)(?: of)?(?: my)? (?:projects?|repos?|codebases?),
    (?:whatever|whichever|no matter (?:the|what|which)|regardless of(?: the)?) (?:project|repo), about me, personally,
    personal preference""")
_FOR_ME = r"\b(?:call|address|gives?|send|book|get|for|with|to|drives?|annoys?|makes?) me\b"
_WORKED_ON = (
    rf"i (?:have )?{ADVERBS}(?:moved|renamed|changed|switched|migrated|added|removed|set|put|decided|chose|picked|went"
    r"|found|learned|pinned|bumped|upgraded|am going with|will go with|want (?:us|all|every)|think we)\b"
)
_MY_WORK = r"\bmy (?:team|app|project|repo|service|api|site|website|codebase|server|database|company|startup)\b"
_TRADE = any_of("""use, using, standardi[sz]\\w+, ship, support, migrat\\w+, bill, charge(?= \\W?\\d| per| by| for),
    sell(?! the| our), offer, stock, publish, open(?= at), close(?= at| on), closed(?= on| \\w+days)""")
_TEAM_PRACTICE = rf"\bwe (?:are |have |will |do not )?{ADVERBS}{_TRADE}"
IDENTIFIER = r"x_x|[a-z]_[a-z]|[a-z]{2}/\w|\w/(?: |$)|\b[a-z]\w+\.[a-z]{2,4}\b|\bv\d|(?:^| )(?:--|#|\.)[a-z]"
_OF_A_GROUP = (
    r"\b(?:we|our|ours|let us|must|all|any|only|no|decision|owns|approves|handles|uses?|runs|lives?|due|needs?"
    r"|requires?|ha(?:s|ve) to|allowed|capped|targets?|opens?|close[sd]|go(?:es)? (?:in|to|out|through))\b"
    rf"|{RECURRING}|{FROM_NOW_ON}|^\w+[^\Wsiu]s (?:are|get|go|have|come)\b"
)
_A_PERSON = r"(?:[Ss]?[Hh]e|(?!(?:The|Our|All|Any|Every|We|No)\b)[A-Z][a-z]+)(?:'s| has| is| got| \w+ed| \w+s) "
_IN_CHARGE = r"\b(?:owns|approves|handles|signs|leads|maintains|is the)\b"
_AS_SAID = r"\b(?:what|as|like) i (?:said|told you|mentioned)\b|\bi (?:forgot to|should) (?:say|mention)\b"
_IN_TROUBLE = r"\b(?:let(?:ting)? (?:\w+ )?go|performance (?:\w+ )?plan|written warning|job.hunting)\b"
_HOUSEHOLD = r"\bwe (?:live|rent|are a family|are expecting our|moved house|\w+ adopted an?)\b"
_CONTACT = r"\w's (?:\w+ )?(?:phone|mobile|number|address|email)\b|\bhome address\b"


def sign_of(sentence: str) -> WritableScope | None:
    """The tree that a sentence's words point to, or None if they point to none."""
    whole = plain(sentence)
    # Without its lead-ins, so that "as I told you" says nothing of who is meant.
    text = ", ".join(clause.text for clause in clauses_of(sentence))
    text = text.removeprefix("remember that ").removeprefix("remember ").removeprefix("note that ")
    if has(PRIVATE, whole) or has(ROLE, text):
        return "agent"
    text = re.sub(_AS_SAID, "", text)
    mine = has(r"\b(?:i|my|mine|myself)\b", text)
    mine = mine or starts(UNSAID_I, text)
    if mentions(SENSITIVE, text) or has(_IN_TROUBLE, text):
        return "user" if mine and not has(r"\b(?:i (?:think|heard)|my (?:boss|manager|co\w+))\b", text) else "agent"
    if _is_personal(text, mine):
        return "user" if mine or has(r"\b(?:me|we|our)\b", text) or not mentions(WORK, text) else "agent"
    if has(EVERYWHERE, whole) and not has(r"\b(?:we|our)\b", text):
        return "user"
    if has(_CONTACT, text):
        return "user" if mine else "agent"
    about_work = mentions(WORK, text) or has(IDENTIFIER, text) or _hints_at_work(sentence, text)
    if _is_conduct(re.sub(_IN_PASSING, "", text)):
        return "agent"
    if has(HERE, text) and not starts(r"i (?:am|feel|hate|do not (?:like|trust)|can not)\b", text):
        return "workspace"
    if about_work and (starts(_WORKED_ON, text) or starts(_MY_WORK, text)) and not has(r"\b(?:job|company)\b", text):
        return "workspace"
    if starts(r"i (?:will\b(?! not| never)|can\b(?! not| only| never| read| speak| write))", text):
        return "agent"
    if mine or has(_FOR_ME, text) or has(rf"(?:^|, ){UNSAID_I}|{ABOUT_ME}", text):
        return "user"
    return "workspace" if about_work or has(_TEAM_PRACTICE, text) else None


def _hints_at_work(sentence: str, text: str) -> bool:
    """Whether the text has two everyday words of work, or one in a general statement. Households say "we" too."""
    if mentions(HOME, text) or (_is_about_someone(sentence) and not has(_IN_CHARGE, text)):
        return False
    # In "we shop on saturdays" the word is a verb, and names nothing.
    nouns = re.sub(rf"\bwe {ADVERBS}(?!approve|review|release|test|tag)\w+", "", text)
    return mentions(WORKADAY, nouns) + has(_OF_A_GROUP, text) >= 2


def _is_about_someone(sentence: str) -> bool:
    """Whether a sentence opens with a person. A capitalised word of work, such as "Staging", is not a name."""
    subject = re.match(_A_PERSON, sentence.strip())
    return subject is not None and not mentions(WORK | WORKADAY, subject[0].split()[0].lower())


def _is_personal(text: str, mine: bool) -> bool:
    words = text.split()
    owned = " ".join(" ".join(words[at + 1 : at + 3]) for at, word in enumerate(words) if word in ("my", "our"))
    at_home = mentions(OWN, owned) and (mine or not mentions(WORK, text))
    household = has(_HOUSEHOLD, text)
    return bool(at_home or household or mentions(KIN | LIFE, text))


def _is_conduct(text: str) -> bool:
    """Whether the text tells this agent how to behave, and is neither the owner's taste nor a rule for everyone."""
    if starts(rf"(?:{FROM_NOW_ON},? )?(?:i (?!(?:\w+ ){{1,3}}you\b)|my |we |our |the |call me|{UNSAID_I})", text):
        return False
    if has(_ANYONE, text) or has(r"\b(?:api|json|http|endpoint|error)s?\b.*\bresponses?\b", text):
        return has(r"\b(?:me|my|your|ask|say)\b", text)
    return has(_CONDUCT, text) and not (has(HERE, text) and not has(r"\b(?:me|my|you|your)\b", text))


def is_confidential(said: str, message: str) -> bool:
    """Whether a statement must stay in its speaker's tree when other people can draw on the agent's."""
    return has(PRIVATE, plain(message)) or mentions(SENSITIVE, plain(said)) > 0 or has(_IN_TROUBLE, plain(said))
