"""Keeping a link to each note on the contents page."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from hilo.consolidate.connections.extractive.notebook import Subject
from hilo.consolidate.connections.extractive.shelf import Shelf
from hilo.memory.tree import CONTENTS_PAGE

_TARGET_LINES = 160
_TARGET_BYTES = 20_000
_OVERFLOW = "extractive/INDEX.md"


def link(subjects: Iterable[Subject], shelf: Shelf) -> list[str]:
    """Add a link for each note that lacks one, and return the pages that changed. No existing line is touched."""
    page, overflow = shelf.spelling(CONTENTS_PAGE), shelf.spelling(_OVERFLOW)
    changed = set()
    for subject in subjects:
        contents, listed = shelf.read(page), shelf.read(overflow)
        if _links_to(subject.name, f"{contents}\n{listed}"):
            continue
        prefix = "memory/" if contents is not None and page == CONTENTS_PAGE and shelf.contents_at_root else ""
        if contents and (contents.count("\n") >= _TARGET_LINES or len(contents.encode()) >= _TARGET_BYTES):
            if _add(shelf, overflow, "More notes", _entry(subject, "../")):
                changed.add(overflow)
            subject = Subject(overflow, "More notes", "those that did not fit on this page")
            if overflow not in changed or _links_to(overflow, contents):
                continue
        if _add(shelf, page, "Memory", _entry(subject, prefix)):
            changed.add(page)
    return sorted(changed)


def _links_to(path: str, text: str) -> bool:
    target = rf"\]\(<?(?:\./|\.\./|memory/)?{re.escape(path)}[>)# ]|\[\[{re.escape(path[:-3])}(?:\.md)?[\]|#]"
    return re.search(target, text) is not None


def _entry(subject: Subject, prefix: str) -> str:
    return f"- [{subject.title}]({prefix}{quote(subject.name)}): {subject.holds}"


def _add(shelf: Shelf, page: str, title: str, entry: str) -> bool:
    if (text := shelf.read(page)) is None:
        return shelf.write(page, f"# {title}\n\n{entry}\n")
    last_line = text.removesuffix("\n").rpartition("\n")[2]
    return shelf.append(page, entry if not last_line or last_line.startswith("- ") else f"\n{entry}")
