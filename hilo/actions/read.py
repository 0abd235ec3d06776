"""Reading a note, or some of its lines."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from hilo.actions import stamps
from hilo.errors import HiloError, UsageError
from hilo.memory import paths
from hilo.memory.agent import Agent
from hilo.memory.tree import Tree

_PLACE = re.compile(r"(.+):(\d{1,9})(?:-(\d{1,9}))?", re.DOTALL)


@dataclass(frozen=True)
class Excerpt:
    path: str
    start_line: int
    end_line: int
    total_lines: int
    text: str
    # One for each line; None for a blank line or a heading.
    sources: tuple[str | None, ...] = ()
    changed_at: str | None = None
    changed_by: str | None = None


def parse_place(place: str) -> tuple[str, int | None, int | None]:
    """`PATH`, `PATH:LINE` or `PATH:FIRST-LAST`, as search results cite them."""
    match = _PLACE.fullmatch(place)
    return (match[1], int(match[2]), int(match[3] or match[2])) if match else (place, None, None)


def read_note(
    agent: Agent, path: str, start_line: int | None = None, end_line: int | None = None, max_chars: int | None = None
) -> Excerpt:
    """Credentials are masked. With `max_chars` the excerpt ends at the last whole line that fits."""
    with stamps.reading(agent) as stamper:
        path, text = existing_note(agent.tree, path)
        lines = text.removesuffix("\n").split("\n")
        first, last = line_range(path, len(lines), start_line, end_line)
        shown = "\n".join(lines[first - 1 : last])
        if max_chars and len(shown) > max_chars:
            whole_lines, _, _ = shown[: max_chars + 1].rpartition("\n")
            shown = whole_lines or f"{shown[:max_chars]} [The line goes on.]"
        last = first + shown.count("\n")
        sources = stamper.of_lines(path, lines[first - 1 : last])
        return Excerpt(path, first, last, len(lines), shown, sources, *stamper.last_change(path))


def existing_note(tree: Tree, path: str) -> tuple[str, str]:
    """The note's path and text. A path may start with `memory/`, as the links of a root MEMORY.md do."""
    path = paths.checked(path)
    for spelling in (path, path.removeprefix("memory/")):
        if paths.is_markdown(spelling) and (text := tree.read(spelling)) is not None:
            return spelling, text
    similar = get_close_matches(path, tree.list().notes, n=1)
    raise HiloError(
        f"There is no note {path}.", f"Did you mean {similar[0]}?" if similar else "Search for its subject."
    )


def line_range(path: str, total: int, start_line: int | None, end_line: int | None) -> tuple[int, int]:
    first, last = 1 if start_line is None else start_line, total if end_line is None else end_line
    if not 1 <= first <= min(last, total):
        raise UsageError(f"{path} has no such lines.", f"Its lines are 1-{total}.")
    return first, min(last, total)
