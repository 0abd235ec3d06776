"""A page of the notes as a session is shown it: without the entries that are about other projects."""

import os
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

from hilo.errors import HiloError
from hilo.memory.paths import is_markdown
from hilo.memory.projects.labels import Label, label_of, labels_by_line
from hilo.memory.tree import Tree
from hilo.recall.surroundings import Surroundings
from hilo.text import conflicts
from hilo.text.lines import plain
from hilo.text.patterns import regex

_HEADING = regex(r"(#{1,6})\s")
_OPENS_ENTRY = regex(r"\s*(?:[-*+]\s|\d+[.)]\s|\||#|\[|<|={7})")
_WRITTEN_PATH = regex(r"(?<![\w/.-])(?:memory/)?projects/([\w.-]+)/", re.IGNORECASE)
_FRONT_MATTER_CHARS = 4_000


def shown_page(around: Surroundings, tree: Tree, path: str) -> str:
    text = tree.read(path) or ""
    if text and around.has_others:
        text = "\n".join(_without_elsewhere(around, tree, path, text))
    return conflicts.marked(text)


def _without_elsewhere(around: Surroundings, tree: Tree, path: str, text: str) -> list[str]:
    """An entry goes with the lines that continue it, and a heading goes once all under it has gone."""
    lines, links, own = text.split("\n"), _links_by_line(tree, path, text), labels_by_line(path, text)
    kept, cut_depth, cut_section = dict[int, str](), None, 0
    for number, line in enumerate(lines):
        depth, level = len(line) - len(line.lstrip()), _level(line)
        if cut_depth is not None and line.strip() and (depth > cut_depth or not _OPENS_ENTRY.match(line)):
            continue
        if cut_section and not 0 < level <= cut_section:
            continue
        cut_depth, cut_section = None, 0
        written = [Label(of_folder=name) for name in _WRITTEN_PATH.findall(line)]
        labels = [own.at(number + 1), *written, *(label for _, label in links[number])]
        if not any(map(around.is_elsewhere, labels)):
            kept[number] = line
        elif level:
            cut_section = level
        else:
            cut_depth = depth
            # The line's words may describe either note, so only the bare links to the others stay.
            others = [f"[{it}]({it})" for it, label in links[number] if not around.is_elsewhere(label)]
            if others and not around.is_elsewhere(labels[0]):
                kept[number] = f"{line[:depth]}- {', '.join(others)}"
    emptied = set(_emptied(lines, kept)) if len(kept) < len(lines) else set()
    return [line for number, line in kept.items() if number not in emptied]


def _emptied(lines: list[str], kept: dict[int, str]) -> Iterator[int]:
    """The lines of each section that had entries and has none left."""
    headings = [(number, level) for number, line in enumerate(lines) if (level := _level(line))]
    for place, (start, level) in enumerate(headings):
        later = (headings[it] for it in range(place + 1, len(headings)))
        section = range(start, next((number for number, its_level in later if its_level <= level), len(lines)))
        entries = [number for number in section if lines[number].strip() and not _level(lines[number])]
        if entries and not any(number in kept for number in entries):
            yield from section


def _level(line: str) -> int:
    return len(heading[1]) if (heading := _HEADING.match(line)) else 0


def _links_by_line(tree: Tree, path: str, text: str) -> defaultdict[int, list[tuple[str, Label]]]:
    """Each link's target and that note's label, by the index of the link's line."""
    from hilo.memory.links import Resolver
    from hilo.text.link_syntax import links_in

    links, found = links_in(text), defaultdict[int, list[tuple[str, Label]]](list)
    # Only a wiki link needs the list of all notes, which is slow to make for a large tree.
    resolver = Resolver(tree, {path, *(tree.list().notes if any(it.is_wiki for it in links) else ())})
    line_ends = list(accumulate(len(line) + 1 for line in text.encode().split(b"\n")))
    for link in links:
        note = resolver.note(path, link) or os.path.relpath(resolver.place(path, link), tree.memory.absolute())
        found[bisect_right(line_ends, link.start)].append((link.target, _label(tree, note)))
    return found


def _label(tree: Tree, note: str) -> Label:
    """A link may leave out the suffix, name a folder or lead nowhere."""
    with suppress(HiloError):
        if text := tree.read_exact(note if is_markdown(note) else f"{note}.md"):
            return label_of(note if is_markdown(note) else f"{note}.md", plain(text[:_FRONT_MATTER_CHARS]))
    return label_of(note if is_markdown(note) else f"{note}/", "")
