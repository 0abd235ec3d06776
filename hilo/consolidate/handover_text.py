"""Telling a handover's open work from the rest, whether a model, a rule or a person wrote it."""

import re

_OPEN_WORDS = r"(?:still )?(?:open|next|to.?do|pending|unfinished|remaining|blocked|in progress|objective)\b"
_DONE_WORDS = r"(?:done|finished|completed)\b"
_OPEN, _DONE = (re.compile(rf"\W*{words}", re.IGNORECASE) for words in (_OPEN_WORDS, _DONE_WORDS))
_HEADING = re.compile(rf"(#{{1,6}}) .*|\*\*[^*]{{1,40}}\*\*:?\s*$|(?:{_OPEN_WORDS}|{_DONE_WORDS})[\w ]{{0,20}}:", re.I)
_NOTHING = re.compile(r"\W*(?:(?:nothing|none|n/a|no open \w+)(?: is)?(?: open| left| pending| yet)?\W*)?", re.I)
_BELOW_HEADINGS = 7


def open_first(text: str) -> str:
    blocks = sorted(_blocks(text), key=lambda block: not _OPEN.match(block[0]))
    return "\n".join("\n".join(block).strip("\n") for block in blocks)


def done_part(text: str) -> str:
    return "\n".join("\n".join(block).strip("\n") for block in _blocks(text) if _DONE.match(block[0]))


def open_part(text: str) -> str:
    """All that is not called done, open work first."""
    return "\n".join(line for block in _blocks(open_first(text)) if not _DONE.match(block[0]) for line in block)


def as_finished(text: str) -> str:
    """The handover with its open work listed as done."""
    items = (re.sub(r"^(?:#+ |\*\*)?", "- ", it) if _HEADING.match(it) else it for it in open_part(text).split("\n"))
    work = "\n".join(it for it in items if not re.fullmatch(rf"\W*{_OPEN_WORDS}\W*", it, re.IGNORECASE))
    return f"## Done in a later conversation\n{work}\n{done_part(text)}".strip()


def first_open_item(text: str) -> str:
    """The first open item, or an empty string. If no heading marks open work, all that is not called done is open."""
    blocks = _blocks(text)
    labelled = [block for block in blocks if _OPEN.match(block[0]) and _HEADING.match(block[0])]
    for first, *rest in labelled or [block for block in blocks if not _DONE.match(block[0])]:
        if heading := _HEADING.match(first):
            # `## Next: the invoices` is a heading and an item.
            first = first.partition(":")[2] if heading[1] else first[heading.end() :]
        if item := next((line for line in (first, *rest) if not _NOTHING.fullmatch(line)), None):
            return item.strip("-*# \t")
    return ""


def _blocks(text: str) -> list[list[str]]:
    """The lines under each heading. An open or a done block keeps its subheadings."""
    blocks, depth, in_code = list[list[str]](), _BELOW_HEADINGS, False
    for line in text.strip().split("\n"):
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        heading = None if in_code else _HEADING.match(line)
        its_depth = len(heading[1]) if heading and heading[1] else _BELOW_HEADINGS
        is_label = bool(_OPEN.match(line) or _DONE.match(line))
        if not blocks or (heading and (is_label or its_depth <= depth)):
            blocks.append([])
            depth = its_depth if is_label else _BELOW_HEADINGS
        blocks[-1].append(line)
    return blocks
