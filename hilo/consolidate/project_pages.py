"""Keeping each project's notes linked, whichever connection wrote them.

MEMORY.md links to projects/INDEX.md, that page to each project's INDEX.md, and that one to the project's notes. So
MEMORY.md has one line for any number of projects, and a session is not shown the names of the others.
"""

import posixpath
from contextlib import suppress
from urllib.parse import quote

from hilo.consolidate.overlay import Overlay
from hilo.errors import HiloError
from hilo.memory.links import Resolver
from hilo.memory.paths import is_contents_page, spelled_as_in
from hilo.memory.projects.catalog import Projects
from hilo.memory.projects.labels import FOLDER, contents_page_of, label_of
from hilo.memory.tree import CONTENTS_PAGE

ALL_PROJECTS = f"{FOLDER}/INDEX.md"
_TITLE_CHARS = 120


def link_project_notes(overlay: Overlay, projects: Projects) -> None:
    """Add the links that lead to this turn's new project notes. No existing line is touched."""
    for path in overlay.changed_paths():
        if path in overlay.base or not (project := label_of(path, overlay.notes[path]).project(projects)):
            continue
        # A page that cannot be read is reported by the run, and is no reason to lose the note.
        with suppress(HiloError):
            page = _link(overlay, contents_page_of(project), project.name, path, _title(path, overlay.notes[path]))
            page = _link(overlay, ALL_PROJECTS, "Projects", page, project.name)
            _link(overlay, CONTENTS_PAGE, "Memory", page, "Projects", ": each project's own contents page")


def _link(overlay: Overlay, page: str, page_title: str, note: str, title: str, remark: str = "") -> str:
    """Have the page lead to the note, and return the page's path as the tree spells it."""
    page, resolver = spelled_as_in(page, overlay.notes), Resolver(overlay.tree, overlay.notes)
    text = overlay.notes.get(page, f"# {page_title}\n")
    linked = resolver.linked(page, text)
    for category in [it for it in linked if is_contents_page(it) and page != ALL_PROJECTS]:
        linked |= resolver.linked(category, overlay.notes[category])
    if note != page and note not in linked:
        target = posixpath.relpath(resolver.file(note), posixpath.dirname(resolver.file(page)))
        last_line = text.removesuffix("\n").rpartition("\n")[2]
        gap = "\n" if not last_line or last_line.startswith("- ") else "\n\n"
        entry = f"- [{title.translate(dict.fromkeys(b'[]<>`'))}]({quote(target)}){remark}\n"
        overlay.write(page, text.removesuffix("\n") + gap + entry)
    return page


def _title(path: str, text: str) -> str:
    heading = next((line[2:].strip() for line in text.split("\n") if line.startswith("# ")), "")
    if len(heading) > _TITLE_CHARS:
        heading = f"{heading[: _TITLE_CHARS + 1].rsplit(' ', 1)[0].rstrip(',;:')}…"
    return heading or posixpath.splitext(posixpath.basename(path))[0]
