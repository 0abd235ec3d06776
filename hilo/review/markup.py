"""Faults in a note's markup: conflict markers, and links that lead nowhere."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from urllib.parse import quote

from hilo.memory.links import Resolver
from hilo.memory.paths import folded, is_contents_page
from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.projects.labels import label_of, labels_by_line
from hilo.memory.tree import Tree
from hilo.review.findings import BROKEN_LINK, CONFLICT, Finding, Lines, Remedy
from hilo.text import conflicts
from hilo.text.link_syntax import Link, rewritten

_LINK = re.compile(rb"!?\[([^\[\]]*)\]\([^()]*\)|!?\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")
_ONLY_AN_ENTRY = re.compile(r"\s*[-*+] +\[")


def conflict_markers(path: str, text: str, projects: Projects) -> Iterator[Finding]:
    for span in conflicts.spans(text):
        written = text.split("\n")[span.start - 1 : span.stop - 1]
        whole = Lines(path, span.start, span.stop - 1, "\n".join(written))
        # git may show the common ancestor between `|||||||` and `=======`.
        dividers = [number for number, line in enumerate(written) if line.startswith(("|" * 7, "=" * 7))]
        first, second = written[1 : dividers[0]], written[dividers[-1] + 1 : -1]
        remedies = (
            Remedy("keep-both", "removes only the markers", whole, "\n".join([*first, *second])),
            Remedy("keep-1", "keeps the upper side", whole, "\n".join(first)),
            Remedy("keep-2", "keeps the lower side", whole, "\n".join(second)),
        )
        project = labels_by_line(path, text).at(span.start).project(projects)
        yield Finding(CONFLICT, project, "A merge left two versions.", (whole,), remedies)


def broken_links(
    tree: Tree, notes: Mapping[str, str], links: Mapping[str, list[Link]], projects: Projects
) -> Iterator[Finding]:
    """`links` also has the notes that cannot be read, since a link to one of those is not broken."""
    resolver = Resolver(tree, links)
    by_name: defaultdict[str, list[str]] = defaultdict(list)
    for path in notes:
        by_name[folded(posixpath.basename(path))].append(path)

    def moved_to(path: str, link: Link, project: Project | None) -> str | None:
        """The link's new target, if just one note of its name is of the project that the link was meant for."""
        meant = posixpath.normpath(posixpath.join(posixpath.dirname(path), link.target)).removeprefix("memory/")
        wanted = label_of(meant, "").project(projects) or project
        alike = [] if is_contents_page(meant) else by_name.get(folded(PurePosixPath(link.target).name), [])
        fitting = [it for it in alike if it != path and label_of(it, notes[it]).project(projects) == wanted]
        if len(fitting) != 1 or link.is_wiki:
            return None
        return quote(posixpath.relpath(resolver.file(fitting[0]), posixpath.dirname(resolver.file(path))))

    for path, text in notes.items():
        for link in (it for it in links[path] if resolver.is_broken(path, it)):
            before = text.encode()[: link.start]
            number, line_start = before.count(b"\n") + 1, before.rfind(b"\n") + 1
            line = Lines(path, number, number, text.split("\n")[number - 1])
            in_line = link._replace(start=link.start - line_start, end=link.end - line_start)
            project = labels_by_line(path, text).at(number).project(projects)
            remedies = tuple(_link_remedies(line, in_line, moved_to(path, link, project)))
            yield Finding(BROKEN_LINK, project, f"There is no {link.target}.", (line,), remedies, link.target)


def _link_remedies(line: Lines, link: Link, new_target: str | None) -> Iterator[Remedy]:
    if new_target:
        yield Remedy("reword", f"links to {new_target}", line, rewritten(line.text, [(link, new_target)]))
    encoded = line.text.encode()
    every = list(_LINK.finditer(encoded))
    is_entry = is_contents_page(line.path) and len(every) == 1 and _ONLY_AN_ENTRY.match(line.text)
    whole = next((it for it in every if it.start() <= link.start < it.end()), None)
    if whole and not is_entry:
        unlinked = encoded[: whole.start()] + (whole[1] or whole[2] or b"") + encoded[whole.end() :]
        yield Remedy("unlink", "keeps the words without the link", line, unlinked.decode())
    else:
        yield Remedy("drop", "removes the line", line)
