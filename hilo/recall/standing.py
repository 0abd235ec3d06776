"""The sections that are the same in every session. They come from files alone."""

import re
from pathlib import Path

from hilo.home.files import read_text
from hilo.memory.agent import Agent
from hilo.memory.tree import CONTENTS_PAGE, PROFILE
from hilo.recall.framing import as_data, length, verbatim
from hilo.recall.identity import identity_of
from hilo.recall.sections import Section, leading_lines

_COMMENT = re.compile(r"<!--[^>]*-->")


def identity(agent: Agent, harness: str | None) -> Section | None:
    found = identity_of(agent, harness)
    texts = [*(it.text.strip("\n") for it in found.sections if it.text.strip()), *(f"[{it}]" for it in found.warnings)]
    rest = f"`hilo identity show -a {agent.name}`"
    return (
        Section("identity", "# Your identity, written by your owner", verbatim("\n\n".join(texts)), rest)
        if texts
        else None
    )


def agent_instructions(agent: Agent) -> Section | None:
    file = agent.tree.root / "CLAUDE.md"
    if not (file.is_file() and _says_something(text := agent.tree.masked(read_text(file)))):
        return None
    return Section("agent", f"# Your owner's instructions for you, {agent.name}", verbatim(text), f"read {file}")


def profile(agent: Agent) -> Section | None:
    path = agent.tree.root_note_path(PROFILE)
    if not _says_something(text := agent.tree.read(path) or ""):
        return None
    return Section(
        "profile", "# Standing agreements with your owner", as_data(text), f'workspace_memory_read("{path}")'
    )


def memory_instructions(agent: Agent) -> Section | None:
    if not agent.settings.memory_instructions:
        return None
    text = read_text(Path(__file__).with_name("instructions.md"))
    return Section("instructions", "# Using your memory", text, "`hilo context --sections instructions`")


def contents(agent: Agent) -> Section | None:
    if not _says_something(text := agent.tree.read(CONTENTS_PAGE) or ""):
        return None
    rest = f'workspace_memory_read("{CONTENTS_PAGE}")'
    return Section(
        "contents", f"# The contents page of your memory, {CONTENTS_PAGE} (history)", as_data(text).rstrip(), rest
    )


def piece_of(page: Section, number: int, rooms: list[int]) -> Section | None:
    """One of the page's pieces, each within its room. The last takes all that is left."""
    if length(page.whole) <= rooms[0]:
        return page if number == 1 else None
    rest = page.text
    rooms = [room - length(f"{page.title}, piece 0, from line 0000000\n") for room in rooms]
    for room in rooms[: number - 1]:
        rest = rest[len(leading_lines(rest, room)) :].removeprefix("\n")
    line = page.text.count("\n", 0, len(page.text) - len(rest)) + 1
    text = leading_lines(rest, rooms[number - 1]) if number < len(rooms) else rest
    return Section(page.name, f"{page.title}, piece {number}, from line {line}", text, page.rest) if text else None


def _says_something(text: str) -> bool:
    """An untouched template has only a title and a comment."""
    lines = [line for line in _COMMENT.sub("", text).split("\n") if line.strip()]
    return len(lines) > 1 or any(not line.startswith("# ") for line in lines)
