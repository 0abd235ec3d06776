"""The marks that git and other merging tools leave in a text whose two versions they could not join."""

from collections.abc import Iterator

from hilo.text.patterns import regex

IN_CONFLICT = "in conflict"
WARNING = "[In conflict: a merge left two versions of the following. Neither is settled until the owner picks one.]"

_MARKER = regex(r"([<|>])\1{6,}(?:\s.*)?|={7,}\s*")
_FENCE = regex(r"\s*(?:```|~~~)")


def spans(text: str) -> list[range]:
    """The line numbers of each conflict, markers included. One in a code block is an example, and does not count."""
    return list(_spans(text.removeprefix("\ufeff").split("\n"))) if "<<<<<<<" in text else []


def touches(conflicts: list[range], first_line: int, last_line: int) -> bool:
    return any(first_line < it.stop and it.start <= last_line for it in conflicts)


def without_markers(text: str, conflicts: list[range]) -> str:
    """The text with its markers blanked, since markdown reads them as headings and quotations."""
    lines = text.split("\n")
    for number in (number for conflict in conflicts for number in conflict):
        if _MARKER.fullmatch(lines[number - 1]):
            lines[number - 1] = ""
    return "\n".join(lines)


def marked(text: str) -> str:
    """The text with a warning before each conflict, for a reader who is shown it without line numbers."""
    lines = text.split("\n")
    for conflict in spans(text):
        lines[conflict.start - 1] = f"{WARNING}\n{lines[conflict.start - 1]}"
    return "\n".join(lines)


def _spans(lines: list[str]) -> Iterator[range]:
    start, is_divided, in_code = 0, False, False
    for number, line in enumerate(lines, 1):
        if not start and _FENCE.match(line):
            in_code = not in_code
        if in_code or not _MARKER.fullmatch(line):
            continue
        if line[0] == "<" and not is_divided:
            start = number
        elif line[0] == "=" and start:
            is_divided = True
        elif line[0] == ">" and is_divided:
            yield range(start, number + 1)
            start, is_divided = 0, False
