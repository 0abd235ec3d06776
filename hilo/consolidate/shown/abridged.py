"""Shortening talk: the agent's narration goes, and a paste or a long report keeps its head and tail."""

import re
from collections.abc import Iterator
from itertools import groupby

_PASTE_CHARS = 800
# A reply above this is a report, such as a subagent's, and mostly describes code.
_LONGEST_REPLY = 2_400
_REPORT_CHARS = 850
_PLAN_CHARS = 1_800
_PLAN = "Plan, approved by the owner:"
_CODE_CHARS = 200
_LONGEST_ASIDE = 160
_GAP = "[…]"
_ERRORS_KEPT = 3
_ERROR_CHARS = 200

_SENTENCE_GAP = re.compile(r"(?<=[.!?])( +)(?=[A-Z])|(\n+)")
_LEAD_IN = r"(?:(?:now|first|next|then|finally|ok|okay|good|great|perfect|and|but|so)[, ]+)*"
_ROUTINE = r"(?:also |now |first |quickly )?(?:check|look|read|see|verify|start|explore|search|examine|run|test)\b"
_NARRATION = re.compile(
    rf"{_LEAD_IN}(?:let me (?!know)|(?:let's|i'll|i need to) (?:{_ROUTINE}|.*:$))"
    r"|(?:now|next|first|finally)\b.*:$|#* ?step \d+:[^`]{0,40}$"
    r"|now (?:i'll|i need to|let's|add|update|replace|remove|fix|rebuild|regenerate|verify|check)\b"
    r"|(?:now )?i (?:now )?(?:have|see|understand) (?:a|the|all the) (?:\w+ )?(?:picture|context|issue|problem)\W*$"
    r"|(?:good|great|perfect|excellent|interesting|got it|done|found it"
    r"|good (?:idea|question|point|catch)|you're (?:absolutely )?right)\W*$",
    re.IGNORECASE,
)
_REASON = re.compile(r"\b(?:because|since|instead|rather than|tomorrow)\b", re.IGNORECASE)
_MACHINE_LINE = re.compile(
    r"\s{2,}[^-*\s]|\W{0,2}\d[\d/-]*[T :]\d\d|\[|[A-Z]{4,7}\b[: ]+\S*[\d/.:]|npm (?:ERR|WARN|notice)"
)
# These outweigh a start that looks like a program's, such as an indent or the mark of an attached image.
_SPEECH = re.compile(r"^\[(?:Image|Pasted text) #|(?<!\S)(?:I|I['’]\w+|(?i:we|my|let's|always|never|don['’]t)) [a-z]")
_LIST_ITEM = re.compile(r"\s*(?:[-*]|\d{1,3}[.)]) ")
_WORD = re.compile(r"\W{0,2}[A-Za-z][A-Za-z'’-]*\d*\W{0,3}|.*[^\W\x00-\x7f].*")
_FINDING = re.compile(
    r"\b(?:because|since|instead|cause[sd]?|due to|issue|problem|error|bug|fail\w*|fix\w*|not|no|must|needs?|better)\b"
    r"|n't|\?|[^\W\x00-\x7f]",
    re.IGNORECASE,
)
_DETAIL = re.compile(r"[`\d]")
_FENCE = re.compile(r"^([ \t]*```[^\n`]*\n.*?\n[ \t]*```)[ \t]*$", re.MULTILINE | re.DOTALL)
_SHELL = re.compile(r"\s*```(?:bash|sh|shell|zsh|console|powershell)?\n")
_LAYOUT = re.compile(r"(?<![/*])\*\*(?![/*])|^[-|: ]{3,}$|(?<= ) +(?=\|)", re.MULTILINE)
_ERROR = re.compile(r"error\b|exception\b|\b(?:fatal|failed|panic|denied)\b", re.IGNORECASE)


def abridged(role: str, text: str) -> str:
    """What a model reads of a whole message; empty for mere narration. What the owner typed is never cut."""
    if role == "assistant":
        return _reply(text)
    if role != "user" or len(text) <= _PASTE_CHARS:
        return text
    runs = groupby(_lines_with_origin(text), key=lambda pair: pair[1])
    stretches = (("\n".join(line for line, _ in lines), is_pasted) for is_pasted, lines in runs)
    return "\n".join(_ends(stretch, _PASTE_CHARS) if is_pasted else stretch for stretch, is_pasted in stretches)


def is_aside(reply: str) -> bool:
    """Whether a reply that the agent followed with more work only says where the work stands."""
    if len(short := _reply(reply)) > _LONGEST_ASIDE or _FINDING.search(short):
        return False
    return short.endswith(":") or not _DETAIL.search(short)


def _reply(text: str) -> str:
    """Source code is cut shorter than the rest, since the repository has it. Commands are not."""
    pieces = _FENCE.split(text)
    pieces[::2] = (_without_narration(_LAYOUT.sub("", prose)) for prose in pieces[::2])
    pieces[1::2] = (code if _SHELL.match(code) else _ends(code, _CODE_CHARS, errors_kept=0) for code in pieces[1::2])
    short = re.sub(r"\n\s*\n", "\n", "\n".join(pieces)).strip()
    if len(short) <= _LONGEST_REPLY:
        return short
    return _ends(short, _PLAN_CHARS if text.startswith(_PLAN) else _REPORT_CHARS, errors_kept=0)


def _without_narration(text: str) -> str:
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
    is_output = _MACHINE_LINE.match(line) and not _SPEECH.search(line)
    return not is_output and (words * 2 > len(tokens) or words >= 6)


def _ends(text: str, most: int, errors_kept: int = _ERRORS_KEPT) -> str:
    """The head and the tail, cut at line ends where there are any, and the first error lines between them."""
    if len(text) <= most * 5 // 4:
        return text
    head_end, tail_start = most * 3 // 5, len(text) - most * 2 // 5
    head_end = place if (place := text.rfind("\n", head_end // 2, head_end)) > 0 else head_end
    tail_start = text.find("\n", tail_start, tail_start + most // 5) + 1 or tail_start
    middle = (line[:_ERROR_CHARS] for line in text[head_end:tail_start].split("\n"))
    errors = list(dict.fromkeys(filter(_ERROR.search, middle)))[:errors_kept]
    return "\n".join([text[:head_end], _GAP, *([*errors, _GAP] if errors else []), text[tail_start:]])
