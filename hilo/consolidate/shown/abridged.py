"""Shortening talk: the agent's narration goes, and a paste or a long report keeps its head and tail."""

import re
from collections.abc import Iterator
from itertools import groupby

_PASTE_CHARS = 1_000
_REPLY_CHARS = 3_600
_LONGEST_NARRATION = 600
_ERRORS_KEPT = 3
_ERROR_CHARS = 200

_SENTENCE_GAP = re.compile(r"(?<=[.!?])( +)(?=[A-Z])|(\n+)")
_LEAD_IN = r"(?:(?:now|first|next|then|finally|ok|okay|good|great|perfect|and|but|so)[, ]+)*"
_ROUTINE = r"(?:also |now |first |quickly )?(?:check|look|read|see|verify|start|explore|search|examine|run|test)\b"
_NARRATION = re.compile(
    rf"{_LEAD_IN}(?:let me (?!know)|(?:let's|i'll|i need to) (?:{_ROUTINE}|.*:$))"
    r"|(?:now|next|first|finally)\b.*:$"
    r"|now (?:i'll|i need to|let's|add|update|replace|remove|fix|rebuild|regenerate|verify|check)\b"
    r"|(?:now )?i (?:now )?(?:have|see|understand) (?:a|the|all the) (?:\w+ )?(?:picture|context|issue|problem)\W*$"
    r"|(?:good|great|perfect|excellent|interesting|got it)\W*$",
    re.IGNORECASE,
)
_REASON = re.compile(r"\b(?:because|since|instead|rather than|tomorrow)\b", re.IGNORECASE)
_MACHINE_LINE = re.compile(
    r"\s{2,}[^-*\s]|\W{0,2}\d[\d/-]*[T :]\d\d|\[|[A-Z]{4,7}\b[: ]+\S*[\d/.:]|npm (?:ERR|WARN|notice)"
)
_LIST_ITEM = re.compile(r"\s*(?:[-*]|\d{1,3}[.)]) ")
_WORD = re.compile(r"\W{0,2}[A-Za-z][A-Za-z'’-]*\d*\W{0,3}|.*[^\W\x00-\x7f].*")
_ERROR = re.compile(r"error\b|exception\b|\b(?:fatal|failed|panic|denied)\b", re.IGNORECASE)


def abridged(role: str, text: str) -> str:
    """What a model reads of a whole message; empty for mere narration. What the owner typed is never cut."""
    if role == "assistant":
        return _ends(text, _REPLY_CHARS) if len(text) > _LONGEST_NARRATION else _without_narration(text)
    if role != "user" or len(text) <= _PASTE_CHARS:
        return text
    runs = groupby(_lines_with_origin(text), key=lambda pair: pair[1])
    stretches = (("\n".join(line for line, _ in lines), is_pasted) for is_pasted, lines in runs)
    return "\n".join(_ends(stretch, _PASTE_CHARS) if is_pasted else stretch for stretch, is_pasted in stretches)


def _without_narration(text: str) -> str:
    if "```" in text:
        return text
    pieces = [piece for piece in _SENTENCE_GAP.split(text) if piece is not None]
    sentences = zip(pieces[::2], [*pieces[1::2], ""], strict=True)
    return "".join(it + gap for it, gap in sentences if not _NARRATION.match(it) or _REASON.search(it)).strip()


def _lines_with_origin(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is plainly pasted: in a closed code fence, or a program's output."""
    lines = text.split("\n")
    fences = [number for number, line in enumerate(lines) if line.lstrip().startswith("```") and line.count("```") == 1]
    fenced = {number for start, end in zip(fences[::2], fences[1::2], strict=False) for number in range(start, end + 1)}
    is_pasted = False
    for number, line in enumerate(lines):
        if line.strip():
            is_pasted = number in fenced or not _may_be_typed(line)
        yield line, is_pasted


def _may_be_typed(line: str) -> bool:
    if _LIST_ITEM.match(line):
        return True
    tokens = line.split()
    words = sum(_WORD.fullmatch(token[:40]) is not None for token in tokens)
    return not _MACHINE_LINE.match(line) and (words * 2 > len(tokens) or words >= 6)


def _ends(text: str, most: int) -> str:
    """The head and the tail, cut at line ends where there are any, and the first error lines between them."""
    if len(text) <= most * 5 // 4:
        return text
    head_end, tail_start = most * 3 // 5, len(text) - most * 2 // 5
    head_end = place if (place := text.rfind("\n", head_end // 2, head_end)) > 0 else head_end
    tail_start = text.find("\n", tail_start, tail_start + most // 5) + 1 or tail_start
    errors = dict.fromkeys(it[:_ERROR_CHARS] for it in text[head_end:tail_start].split("\n") if _ERROR.search(it[:200]))
    gap = f"[… {tail_start - head_end:,} characters left out{', but for these errors' if errors else ''} …]"
    return "\n".join(
        [text[:head_end], gap, *list(errors)[:_ERRORS_KEPT], *(["[…]"] if errors else []), text[tail_start:]]
    )
