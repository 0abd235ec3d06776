"""Whose memory a clause belongs in. The workspace is read by others, so only a sign of the project leads there."""

from hilo.consolidate.connections.extractive.clauses import clauses_of, has, plain, starts
from hilo.consolidate.connections.extractive.vocabulary import ADVERBS, STANDING, any_of
from hilo.consolidate.formation.topics import KIN, LIFE, OWN, SENSITIVE, WORK, WORKADAY, mentions
from hilo.memory.scopes import Scope

PRIVATE = any_of("""(?<!difference )between (?:us|ourselves|you and me|you and i|the two of us), off the record, in
    confidence, confidential(?:ly)?, privately, in private, (?:this|that|it) (?:is|stays) (?:\\w+ )?(?:private|(?:a
    )?secret), keep (?:this|that|it) (?:\\w+ )?(?:private|quiet|secret|to yourself), private(?= note|:), (?:just|only)
    for you, for (?:you only|your (?:eyes|ears|own (?:notes|memory))), (?:do not|never) (?:tell|let) (?:any\\w+|the
    (?:team|others?|rest)|him|her|them), (?:do not|never) (?:share|repeat|mention) (?:this|that|it), not (?:for|with)
    the (?:team|others|other agents), (?:nobody|no one) (?:else )?(?:\\w+ ){0,3}knows?, not (?:public|announced) yet,
    out of (?:the )?(?:shared|team|workspace) \\w+""")
ROLE = any_of("""you (?:are|will be) (?:now |only |just )?(?:my|our|the (?!best|man|worst|one)\\w+|called|named|in
    charge), you are (?:responsible|here to), you are an? (?!life|star|genius|liar)(?:\\w+
    ){0,2}\\w+(?:er|or|ant|ist|ach), your (?:\\w+ )?(?:job|role|name|purpose|responsibilit\\w+|remit|persona\\w*|focus)
    (?:\\w+ ){0,3}(?:is|are|will|should), (?:call|calling|name|naming) you, you (?:only )?(?:own|report to|look after),
    ^you (?:only )?handle, (?:act|serve) as (?:my|our), (?:note|reminder) (?:to|for) yourself, (?:think of|consider)
    yourself (?:as|my|our|the)""")
_CONDUCT = any_of("""you, your, yourself, (?<!one to )(?<!person to )ask, asking, confirm(?:ing)?, check (?:in )?with
    me, tell me, let me know, show me, warn me, ping me, remind me, apologi\\w+, repl(?:y|ies), answers?, answering,
    respond, responses, tone, explain\\w*, summar\\w+, my (?:approval|permission|ok|go.ahead|say.so), unless i, when i
    (?:say|ask), whenever i, ^stop \\w+ing, talk(?:ing)? to me, ^be (?:more |less )?\\w+""")
_ANYONE = r"\b(?:you (?:have|need|must|can not)\b.*\b(?:or|otherwise|first|before|to)|(?:if|unless|when) you)\b"
_HERE = any_of("""(?:this|the|our) (?:\\w+ )?(?:repo|repository|monorepo|project|codebase|workspace), (?:this|our|my)
    (?:team|service|app), (?:team|project|repo) (?:rule|convention|policy|decision)s?, (?:all|every) agents?,
    (?:for|tell) (?:everyone|the (?:whole )?team), around here""")
_EVERYWHERE = any_of("""(?:any|every|all|across)(?: of)?(?: my)? (?:projects?|repos?|codebases?),
    (?:whatever|whichever|no matter (?:the|what|which)|regardless of(?: the)?) (?:project|repo), about me, personally,
    personal preference""")
_FOR_ME = (
    r"\b(?:call|address|refer to|give|send|book|get) me\b|\b(?:for|with) me\b|\b(?:drives?|annoys?|makes?|gives?) me\b"
)
_WORKED_ON = (
    rf"i (?:have )?{ADVERBS}(?:moved|renamed|changed|switched|migrated|added|removed|set|put|decided|chose|picked|went"
    r"|found|learned|pinned|bumped|upgraded|am going with|will go with|want (?:us|all|every)|think we)\b"
)
_MY_WORK = r"\bmy (?:team|app|project|repo|service|api|site|website|codebase|server|database|company|startup)\b"
_TEAM_PRACTICE = rf"\bwe (?:are |have |will |do not )?{ADVERBS}(?:use|using|standardi[sz]\w+|ship|support|migrat\w+)\b"
_IDENTIFIER = r"x_x|[a-z]_[a-z]|[a-z]{2}/\w|\w/(?: |$)|\b[a-z]\w+\.[a-z]{2,4}\b|\bv\d|(?:^| )(?:--|#|\.)[a-z]"
_OF_A_GROUP = r"\b(?:we|our|let us|always|never|must|every|all|decision|owns|approves|handles|uses?|runs|lives?|due)\b"
_CONTACT = r"\w's (?:\w+ )?(?:phone|mobile|number|address|email)\b|\bhome address\b"
# People leave out the "I".
UNSAID_I = (
    r"(?:prefer|hate|love(?! it| th)|allergic|not a (?:fan|\w+ person)|big fan|can not stand|(?:just )?moved to"
    r"|based in|living in|born in|grew up|been (?:an? )?\w+ for (?:\w+ )?years)\b"
)


def sign_of(sentence: str) -> Scope | None:
    """None where the words point nowhere."""
    whole = plain(sentence)
    # Without its lead-ins, so that "as I told you" says nothing of who is meant.
    text = ", ".join(clause.text for clause in clauses_of(sentence))
    text = text.removeprefix("remember that ").removeprefix("remember ").removeprefix("note that ")
    if has(PRIVATE, whole) or has(ROLE, text):
        return "agent"
    mine = has(r"\b(?:i|my|mine|myself)\b", text)
    if mentions(SENSITIVE, text):
        return "user" if mine and not has(r"\b(?:i (?:think|heard)|my (?:boss|manager|co\w+))\b", text) else "agent"
    if _is_personal(text, mine):
        return "user" if mine or has(r"\b(?:me|we|our)\b", text) or not mentions(WORK, text) else "agent"
    if has(_EVERYWHERE, whole) and not has(r"\b(?:we|our)\b", text):
        return "user"
    if has(_CONTACT, text):
        return "user" if mine else "agent"
    # "We" speaks for a team as often as for a household, so it counts for half.
    hints = mentions(WORKADAY, text) + has(_OF_A_GROUP, text)
    about_work = mentions(WORK, text) or has(_IDENTIFIER, text) or hints >= 2
    if _is_conduct(text):
        return "agent"
    if has(_HERE, text) and not starts(r"i (?:am|feel|hate|do not (?:like|trust)|can not)\b", text):
        return "workspace"
    if about_work and (starts(_WORKED_ON, text) or starts(_MY_WORK, text)) and not has(r"\b(?:job|company)\b", text):
        return "workspace"
    if starts(r"i (?:will|can(?! not| only))\b", text):
        return "agent"
    if mine or has(_FOR_ME, text) or starts(UNSAID_I, text):
        return "user"
    return "workspace" if about_work or has(_TEAM_PRACTICE, text) else None


def _is_personal(text: str, mine: bool) -> bool:
    words = text.split()
    owned = " ".join(" ".join(words[at + 1 : at + 3]) for at, word in enumerate(words) if word in ("my", "our"))
    at_home = mentions(OWN, owned) and (mine or not mentions(WORK, text))
    household = has(r"\bwe (?:live|rent|moved house|\w+ adopted an?)\b", text)
    return bool(at_home or household or mentions(KIN | LIFE, text))


def _is_conduct(text: str) -> bool:
    """Whether it tells this agent how to behave, and is neither the owner's taste nor a rule for all who work here."""
    if starts(rf"(?:{STANDING},? )?(?:i (?!(?:\w+ ){{1,3}}you\b)|my |we |our |the |call me)", text):
        return False
    if has(_ANYONE, text) or has(r"\b(?:api|json|http|endpoint|error)s?\b.*\bresponses?\b", text):
        return has(r"\b(?:me|my|your|ask|say)\b", text)
    return has(_CONDUCT, text) and not (has(_HERE, text) and not has(r"\b(?:me|my|you|your)\b", text))
