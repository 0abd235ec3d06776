"""Where a value starts and ends, without the quotes and punctuation around it."""

from typing import NamedTuple

from hilo.memory.credentials.needles import pattern

QUOTED = r"""(?:[bru](?=["']))?(?:\\"(.*?)\\"|"((?:[^"\\]|\\.)*)"|'([^']*)'|`([^`]*)`|“(.*?)”|‘(.*?)’)"""
EMPHASISED = r"(\*{1,2}|_)([^\s*_]\S*?)\1(?![\w*])"
# A bare value stops at the next parameter, a closing quote or tag, an escaped line end, or Chinese or Japanese text.
BARE = (
    r"""["'`]?((?:(?![;&,][A-Za-z_][\w ]{1,24}=|["'`](?!\w)|</|\\[nr"]|\[redacted )[^\s\u3000-\u9fff\uff00-\uffef])+)"""
)


class Value(NamedTuple):
    text: str
    offset: int
    quoted: bool
    rest: str  # of its line


def leading_value(line: str) -> Value | None:
    if (quoted := pattern(QUOTED).match(line)) and (group := quoted.lastindex):
        if not quoted[group].isprintable() or "[redacted " in quoted[group]:
            return None
        return Value(quoted[group], quoted.start(group), True, line[quoted.end() :])
    if emphasised := pattern(EMPHASISED).match(line):
        return Value(emphasised[2], emphasised.start(2), False, line[emphasised.end() :])
    bare = pattern(BARE).match(line)
    if not bare:
        return None
    word = bare[1].rstrip(".,;:?")
    while word and (bracket := ")]}".find(word[-1])) >= 0 and word.count(word[-1]) > word.count("([{"[bracket]):
        word = word[:-1].rstrip(".,;:?")
    return Value(word, bare.start(1), False, line[bare.start(1) + len(word) :]) if word else None
