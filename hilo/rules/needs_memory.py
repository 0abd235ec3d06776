"""Whether memory could help with a prompt. The answer is yes, except for small talk and self-contained questions."""

import re

_SMALL_TALK_WORDS = """
    ok okay k kk alright right sure yes yeah yep yup y no nope nah n fine good great nice cool perfect awesome excellent
    brilliant lovely amazing wow neat sweet exactly correct agreed approved lgtm sgtm thanks thank thx ty cheers much
    lot so very really a all you u your for the that that's thats this it it's its is was help helps helpful helped job
    work works worked well done got gotcha understood noted makes sense sounds looks to me hi hello hey hiya yo there
    morning afternoon evening night bye goodbye later see talk soon tomorrow have day weekend how how's are going doing
    please pls go on ahead keep carry continue proceed do next stop wait hold cancel never mind nevermind nvm worries
    problem sorry oops my bad lol haha hmm hm ah oh and then now just one sec second moment more time once try again
    retry rerun re run tests test suite build linter lint them undo revert ship commit push i appreciate love let's lets
    with too brb fair enough man mate buddy
"""
_SMALL_TALK = frozenset(_SMALL_TALK_WORDS.split())
# Made of the same words, these ask about earlier work or about the owner's plans.
_LOOKS_AROUND = r"\bhow (?:do|to|is|was|are the|'s the)\b|\bhow's the\b|\b(?:do|have) (?:i|you)\b|\bmy (?!bad)|\bis the"
_LEAD = r"(?:(?:hey|hi|ok|okay|so|please|pls|quick (?:one|question|q)|just curious|(?:can|could) (?:you|u))\W+)*"
_TRANSFORMS = (
    r"(?:translate|proofread|rephrase|reword|paraphrase|rewrite|summari[sz]e|shorten|alphabeti[sz]e|capitali[sz]e"
    r"|sort|reverse|count|convert|reformat|format|pretty.?print|minify|spell.?check|tl;?dr|(?:upper|lower).?case"
    r"|(?:fix|correct|check) (?:the |my )?(?:grammar|spelling|typos?|punctuation)|(?:make|turn) (?:this|these))\b"
)
_HANDS_OVER = r":\s+\S|\n\s*\S|[\"“]| '"
_GENERAL = (
    r"what(?:'?s| is| are) (?:an? |\d|the (?:difference|capital|population|\w+ point|square root|speed of|meaning of"
    r"|\w+est \w+ (?:in|on) (?:the world|earth)|(?:time|space) complexity|chemical|formula|syntax|plural|opposite))"
    r"|(?:the )?difference between |who (?:painted|invented|discovered|composed|directed|won the|was the first)"
    r"|how many \w+ (?:are )?(?:there )?(?:in|per) (?:an?|one|\d+) |how (?:do you|to) (?:say|spell|pronounce) "
    r"|how (?:do (?:i|you)|to|can i) .+ (?:in|with) (?:python|javascript|js|typescript|java|rust|go|bash|sql|git|css"
    r"|excel|vim|c|ruby|pandas)\b|(?:convert|calculate) \$?\d|\d[\d\s.,]*[-+*/x^%]|define |what year (?:did|was) "
    r"|(?:give me )?(?:an? |some )?(?:synonym|antonym)|tell me a (?:joke|riddle|fun fact)"
    r"|write (?:me )?a (?:\w+ )?(?:haiku|limerick|poem|regex)|(?:explain )?(?:how|why) (?:do|does|is) (?:an?) "
    r"|explain (?:what an? |the difference |how (?!the )[\w ]+ works?\b)|what does (?:http|the word) "
    r"|who wrote (?!the |it\b)\w+ \w+|how (?:long|much|far|often) (?:do you|does an?|is an?) "
)
_POINTS_BACK = (
    r"\b(?:my|our|we|us|mine|ours|usual|usually|earlier|before|previous\w*|yesterday|last|again|remember|same|like i"
    r"|i (?:like|prefer|said|told|asked)|you (?:said|wrote|did|made)|project|repo|codebase|team|client|meeting)\b"
)
_DEPENDS_ON_WHO_ASKS = r"\b(?:this|that|these|here|good|best|nice|should|recommend\w*|for me|staging|prod\w*)\b"


def is_small_talk(prompt: str) -> bool:
    """A greeting, an acknowledgement, or a word to go on with the work in hand."""
    text = _lower(prompt)
    words = re.findall(r"\w[\w']*", text)
    return len(words) <= 12 and _SMALL_TALK.issuperset(words) and not re.search(_LOOKS_AROUND, text)


def may_need_memory(prompt: str) -> bool:
    text = re.sub(rf"^{_LEAD}", "", _lower(prompt))
    if re.match(_TRANSFORMS, text) and (handed := re.search(_HANDS_OVER, text)):
        return re.search(_POINTS_BACK, text[: handed.start()]) is not None
    is_one_question = len(text) <= 200 and not re.search(r"[.?!\n]\s+\w", text)
    stands_alone = is_one_question and re.match(_GENERAL, text)
    return not stands_alone or re.search(f"{_POINTS_BACK}|{_DEPENDS_ON_WHO_ASKS}", text) is not None


def _lower(prompt: str) -> str:
    return prompt.strip().lower().replace("’", "'")
