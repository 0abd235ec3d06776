"""The links between notes."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote

from markdown_it import MarkdownIt

from hilo.memory.paths import folded, is_markdown
from hilo.memory.tree import Tree

_WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]+)[^\[\]\n]*\]\]")
_ELSEWHERE = re.compile(r"[A-Za-z][\w+.-]*:|[/~#]")


def broken_links(tree: Tree, path: str, text: str, notes: Collection[str]) -> list[str]:
    """The targets in one note that lead nowhere, if the tree held exactly these notes."""
    broken = []
    for target, is_wiki in _targets(text):
        file = os.path.normpath(tree.file(path).parent / target)
        in_memory = os.path.relpath(file, tree.memory)
        if is_wiki:
            found = any(_has_name(note, target) for note in notes)
        elif in_memory.startswith("../"):
            found = os.path.lexists(file)
        elif is_markdown(in_memory):
            found = in_memory in notes
        else:
            found = os.path.lexists(file) or any(note.startswith((f"{in_memory}/", f"{in_memory}.")) for note in notes)
        if not found:
            broken.append(target)
    return broken


def _targets(text: str) -> Iterator[tuple[str, bool]]:
    for block in MarkdownIt().parse(text):
        for token in block.children or ():
            if token.type == "text":
                yield from ((name.strip(), True) for name in _WIKI_LINK.findall(token.content))
            elif token.type == "link_open" and not _ELSEWHERE.match(href := str(token.attrs["href"])):
                yield unquote(href.partition("#")[0]), False


def _has_name(note: str, name: str) -> bool:
    spellings = (note, str(PurePosixPath(note).with_suffix("")))
    return any(f"/{folded(spelling)}".endswith(f"/{folded(name)}") for spelling in spellings)
