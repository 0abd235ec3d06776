"""The owner's own sentences in a message, apart from what was pasted into it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from hilo.text.lines import printable
from hilo.text.sentences import typed_sentences

_OPENING_TAG = re.compile(r"<([a-z][\w-]{0,40})(?: [^<>\n]{0,200})?>")
_FENCE = re.compile(r"```|~~~")
_ITEM = re.compile(r"\s{0,8}(?:[-*•]|\d{1,2}[.)])\s+")
_MACHINE_LINE = re.compile(
    r"(?: {4}|\t|\s*(?:[>$|{}@+]|//|/\*|--|#!|#+ [^\n]*[=;]|\[?\d{4}-\d\d-\d\d[T ]\d|\[?\d\d:\d\d:\d\d|\[?[A-Z]{4,8}\]"
    r"|(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAIL|FAILED|PASS|Traceback)\b|(?i:error|fatal|warning|hint|panic"
    r"|usage)[:\[]"
    r"|\[[\w@. -]+\] |❯ |\d+ ?\| |npm (?:ERR|WARN|error|notice)"
    r"|E {2}|at \S+ ?\(|File \"|[\w.]+(?:Error|Exception|Warning)\b:|[\w./-]+:\d+[: ]"
    r"|[\w.\[\]]+ ?[+:]?= ?\S"
    r"|(?:def|class|function|const|var|import|from \S+ import|SELECT|INSERT|UPDATE|CREATE) .*[(=:;*{]))"
)
# A mail's header, or the heading of a document such as a plan.
_DOCUMENT_START = re.compile(r"#{1,6} \S|(?:From|Subject|Sent): |Dear \w|-+ ?(?:Forwarded|Original)|On .{5,80} wrote:")
_INTRODUCES_PASTE = re.compile(
    r"(?i)\b(?:summari[sz]e|translate|proofread|rewrite|rephrase|reword|edit|review|reply to|respond to|fix|explain"
    r"|got this"
    r"|wrote|says?|said|sent|here(?:'s| is| are)|below|following|look at|check|read|make (?:this|of)|think of"
    r"|this (?:e-?mail|message|text))\b"
)
_ASKS_TO_KEEP = re.compile(
    r"(?i)\b(?:remember|rule|note|keep in mind|rules|conventions|preferences|decided|decisions|about me)\b"
)
# People run a question on to a statement: "we use pnpm, can you fix the script?"
_BEFORE_QUESTION = re.compile(
    r"(?i)(?:,| [-—–]|;) (?=(?:so |but |and )?"
    r"(?:(?:can|could|would) (?:you|u|we)|what(?:'s| is| do| should)|how (?:do|can|should)|any (?:idea|suggestion))\b)"
)


@dataclass(frozen=True)
class Block:
    """A paragraph or a list item on one line, or pasted text as it was."""

    text: str
    pasted: bool = False
    item: bool = False


def blocks(message: str) -> list[Block]:
    lines = printable(message).splitlines()
    found: list[Block] = []
    for pasted, group in groupby(_marked(lines), key=lambda marked: marked[1]):
        run = [line for line, _ in group]
        found += [Block("\n".join(run).strip(), pasted=True)] if pasted else _paragraphs(run)
    return [block for block in found if block.text]


def sentences(text: str) -> list[str]:
    """Sentences, with a question that is run on to one counted as another. Joined, they are the text again."""
    return typed_sentences(text, also_at=_BEFORE_QUESTION)


def _marked(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it was pasted."""
    closings = {name for line in lines for name in re.findall(r"</([a-z][\w-]{0,40})", line)}
    closer, rest_is_pasted, output = "", False, False
    for line in lines:
        if closer:
            inside, closed, after = line.partition(closer)
            yield inside, True
            if closed:
                yield after.partition(">")[2] if closer.startswith("<") else "", False
                closer = ""
        elif fence := _FENCE.search(line) or re.match('"""', line):
            yield line[: fence.start()], False
            closer = "" if fence[0] in line[fence.end() :] else fence[0]
            rest_is_pasted = False
        elif (tag := _OPENING_TAG.match(line.lstrip())) and (tag[1] in closings or tag[1] == "pasted_content"):
            inside, closed, after = line.lstrip()[tag.end() :].partition(f"</{tag[1]}")
            yield inside, True
            yield after.partition(">")[2], not closed
            closer, rest_is_pasted = "" if closed else f"</{tag[1]}", False
        else:
            head = line[:300]
            rest_is_pasted = rest_is_pasted or bool(_DOCUMENT_START.match(head) and not _ASKS_TO_KEEP.search(head))
            machine = (_MACHINE_LINE.match(head) and not _ITEM.match(head)) or line.rstrip().endswith(("{", ");", "},"))
            own, pasted = _around_colon(line)
            # What follows a shell prompt is its output, up to the next blank line.
            output = bool(line.strip()) and (output or line.startswith("$ "))
            yield own, rest_is_pasted or output or bool(machine)
            if pasted is not None and not machine:
                yield pasted, True
                rest_is_pasted = rest_is_pasted or not pasted.strip()


def _around_colon(line: str) -> tuple[str, str | None]:
    """The owner's part of a line, and the pasted part if the line introduces one, as "Translate this: …" does."""
    lead, colon, rest = f"{line} ".partition(": ")
    last = re.split(r"[.!?] ", lead[-120:])[-1]
    if colon and _INTRODUCES_PASTE.search(last) and not _ASKS_TO_KEEP.search(last):
        return f"{lead}:", rest
    return line, None


def _paragraphs(lines: list[str]) -> Iterator[Block]:
    held: list[str] = []
    item = False
    for line in lines:
        marker = _ITEM.match(line)
        # People end a thought with the return key; only a long line with no stop was wrapped by an editor.
        wrapped = held and len(held[-1]) >= 60 and held[-1][-1] not in ".!?:" and line.strip() and not marker
        if not wrapped:
            yield Block(" ".join(held), item=item)
            held, item = [], bool(marker)
        if words := line[marker.end() if marker else 0 :].split():
            held.append(" ".join(words))
    yield Block(" ".join(held), item=item)
