"""The general sections, which come from files."""

from dataclasses import replace
from pathlib import Path

from hilo.home.files import read_text
from hilo.memory.agent import Agent
from hilo.memory.tree import CONTENTS_PAGE, PROFILE, Tree
from hilo.memory.view import View
from hilo.recall.frames import as_data, length, verbatim
from hilo.recall.identity import identity_of
from hilo.recall.pages import shown_page
from hilo.recall.sections import Fitted, Section, leading_lines
from hilo.recall.surroundings import Surroundings
from hilo.text import conflicts
from hilo.text.patterns import regex

_COMMENT = regex(r"<!--[^>]*-->")
# The profile's section has a title of its own.
_TITLE = regex(r"\A(?:\s|<!--[^>]*-->)*(?:# .*|.+\n=+[ \t]*)\n(?:[ \t]*\n)*")


def identity(agent: Agent, harness: str | None) -> Section | None:
    found = identity_of(agent, harness)
    texts = [*(it.text.strip("\n") for it in found.sections if it.text.strip()), *(f"[{it}]" for it in found.warnings)]
    rest = f"`hilo identity show -a {agent.name}`"
    return (
        Section("identity", "# Your identity, written by your owner", verbatim("\n\n".join(texts)), rest)
        if texts
        else None
    )


def agent_instructions(view: View) -> Section | None:
    file = view.tree.root / "CLAUDE.md"
    if not (file.is_file() and spoken_lines(text := view.tree.masked(read_text(file)))):
        return None
    return Section("agent", f"# Your owner's instructions for you, {view.agent.name}", verbatim(text), f"read {file}")


def profile(view: View) -> Section | None:
    path = view.tree.root_note_path(PROFILE)
    if not spoken_lines(text := view.tree.read(path) or ""):
        return None
    said = as_data(conflicts.marked(_TITLE.sub("", text, count=1)))
    return Section("profile", "# Standing agreements with your owner", said, f'workspace_memory_read("{path}")')


def memory_instructions(agent: Agent) -> Section | None:
    if not agent.settings.memory_instructions:
        return None
    text = read_text(Path(__file__).with_name("instructions.md"))
    return Section("instructions", "# Using your memory", text, "`hilo context --sections instructions`")


def contents(around: Surroundings) -> Section | None:
    if not spoken_lines(text := shown_page(around, around.view.tree, CONTENTS_PAGE)):
        return None
    rest = f'workspace_memory_read("{CONTENTS_PAGE}")'
    return Section(
        "contents", f"# The contents page of your memory, {CONTENTS_PAGE} (history)", as_data(text).rstrip(), rest
    )


def shared_contents(around: Surroundings) -> Section | None:
    def entries(tree: Tree) -> str:
        return "\n".join(spoken_lines(shown_page(around, tree, CONTENTS_PAGE)))

    pages = [
        f"## The {tree.scope} {tree.root.name} (cited as {tree.scope}:PATH)\n"
        + (entries(tree) or "Its contents page is empty. Search covers it.")
        for tree in around.view.shared
    ]
    title = "# Memory that you share with other agents (history)"
    return Section("shared", title, as_data("\n".join(pages)), 'workspace_memory_browse("contents")') if pages else None


def rest_of_profile(sections: list[Section], fitted: list[Fitted]) -> list[Section]:
    """The end of the profile that did not fit into the first profile part."""
    if not (fitted and fitted[-1].name == "profile") or fitted[-1].is_whole:
        return []
    whole, shown = sections[-1], fitted[-1].text.rpartition("\n")[0]
    return [replace(whole, title=f"{whole.title}, continued", text=whole.whole[len(shown) :].lstrip("\n"))]


def spoken_lines(text: str) -> list[str]:
    """The lines that say something: no blank lines, comments or opening title."""
    lines = [line.rstrip() for line in _COMMENT.sub("", text).split("\n") if line.strip()]
    return lines[1:] if lines and lines[0].startswith("# ") else lines


def piece_of(page: Section, number: int, rooms: list[int]) -> Section | None:
    """Piece `number` of a page that is cut to fit `rooms`. The last piece takes all that is left."""
    if length(page.whole) <= rooms[0]:
        return page if number == 1 else None
    rest = page.text
    rooms = [room - length(f"{page.title}, piece 0, from line 0000000\n") for room in rooms]
    for room in rooms[: number - 1]:
        rest = rest[len(leading_lines(rest, room)) :].removeprefix("\n")
    line = page.text.count("\n", 0, len(page.text) - len(rest)) + 1
    text = leading_lines(rest, rooms[number - 1]) if number < len(rooms) else rest
    return Section(page.name, f"{page.title}, piece {number}, from line {line}", text, page.rest) if text else None
