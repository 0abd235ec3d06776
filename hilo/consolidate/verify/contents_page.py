"""The contents page's budget, and the proof that slimming it lost nothing."""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import quote, unquote

from hilo.consolidate.overlay import Overlay
from hilo.consolidate.verify.findings import Finding, stop, warning
from hilo.consolidate.verify.loss import Survival, is_statement
from hilo.memory.links import Resolver, broken_links, linked_notes
from hilo.memory.paths import is_contents_page, is_markdown
from hilo.memory.projects.labels import label_of
from hilo.memory.tree import CONTENTS_PAGE, Tree
from hilo.text.link_syntax import links_in

MAX_CONTENTS_LINES = 200
MAX_CONTENTS_BYTES = 24_000
MAX_PROJECT_PAGE_LINES = 60
_NAMED = 5
_ADDRESS = re.compile(r"\b(?:https?://|mailto:)[^\s<>()\[\]]*[^\s<>()\[\].,;:!?]")


def is_over_budget(notes: Mapping[str, str]) -> bool:
    lines, size = _size(notes)
    return lines > MAX_CONTENTS_LINES or size > MAX_CONTENTS_BYTES


def check_contents(overlay: Overlay) -> Iterator[Finding]:
    if is_over_budget(overlay.notes):
        lines, size = _size(overlay.notes)
        limits = f"{MAX_CONTENTS_LINES} lines or {MAX_CONTENTS_BYTES:,} bytes"
        page = overlay.label(CONTENTS_PAGE)
        yield warning("contents", f"{page} has {lines} lines and {size:,} bytes, above {limits}.")
    for page in filter(is_contents_page, overlay.changed_paths()):
        if label_of(page, "").of_folder and overlay.notes.get(page, "").count("\n") > MAX_PROJECT_PAGE_LINES:
            yield warning("contents", f"{overlay.label(page)} has more than {MAX_PROJECT_PAGE_LINES} lines.")
    for page in filter(is_contents_page, overlay.notes):
        for target in broken_links(overlay.tree, page, overlay.notes[page], overlay.notes):
            yield warning("contents", f"{overlay.label(page)} links to {target}, which does not exist.")
    if is_over_budget(overlay.base) and overlay.removed_lines(CONTENTS_PAGE):
        yield from _check_slimming(overlay)


def _check_slimming(overlay: Overlay) -> Iterator[Finding]:
    """A model that is asked to shorten the page may move anything, and drop nothing."""
    page, reachable = overlay.label(CONTENTS_PAGE), _reachable(overlay.tree, overlay.notes)
    moved = Survival([line for path in reachable for line in overlay.notes[path].split("\n")], one_each=True)
    removed = [line for line in overlay.removed_lines(CONTENTS_PAGE) if is_statement(line) and line[0] != "#"]
    if lost := moved.lost(removed):
        named = "; ".join(repr(line[:80]) for line in lost[:_NAMED])
        yield stop("loss", f"{len(lost)} lines of {page} are in no note that it leads to, such as {named}.")
    # A note's link is rewritten when it moves. Any other keeps its address, or at least its file's name.
    held, gone = "\n".join(overlay.notes[path] for path in reachable), "\n".join(removed)
    files = (
        quote(link.target.rpartition("/")[2])
        for link in links_in(gone)
        if not (link.is_wiki or is_markdown(link.target))
    )
    if missing := [it for it in (*_ADDRESS.findall(gone), *files) if it not in held and unquote(it) not in held]:
        yield stop("loss", f"{page} loses its link to {', '.join(missing[:_NAMED])}.")
    linked = linked_notes(overlay.tree, CONTENTS_PAGE, overlay.base[CONTENTS_PAGE], overlay.base)
    if cut_off := sorted(linked.intersection(overlay.notes) - reachable):
        yield stop("loss", f"{page} no longer leads to {', '.join(cut_off[:_NAMED])} ({len(cut_off)} in all).")


def _reachable(tree: Tree, notes: Mapping[str, str]) -> set[str]:
    found = {CONTENTS_PAGE}.intersection(notes)
    waiting, resolver = list(found), Resolver(tree, notes)
    while waiting:
        path = waiting.pop()
        waiting += (new := resolver.linked(path, notes[path]) - found)
        found |= new
    return found


def _size(notes: Mapping[str, str]) -> tuple[int, int]:
    text = notes.get(CONTENTS_PAGE, "")
    return len(text.removesuffix("\n").split("\n")), len(text.encode())
