"""Text that a person has marked `<private>`, which is never stored."""

import re

_TAG = re.compile(r"<\s{0,9}(/?)\s{0,9}private(?:\s[^<>]{0,200})?>", re.IGNORECASE)


def without_private(text: str, *, unclosed_too: bool = True) -> str:
    """The text without its private parts. Tags nest, and one that is never closed hides all that follows it.

    Without `unclosed_too`, a lone tag is taken for a mention of the tag, unless a word follows it at once.
    """
    if "<" not in text:
        return text
    kept, depth, resumes, opens_a_word = list[str](), 0, 0, False
    for tag in _TAG.finditer(text):
        if not tag[1]:
            if not depth:
                kept.append(text[resumes : tag.start()])
                resumes, opens_a_word = tag.start(), text[tag.end() : tag.end() + 1].isalnum()
            depth += 1
        elif depth and not (depth := depth - 1):
            resumes = tag.end()
    if not kept:
        return text
    return "".join([*kept, "" if depth and (unclosed_too or opens_a_word) else text[resumes:]]).strip()
