"""Reading what a hit cites: a note, some of its lines, or a message."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import PurePosixPath

from hilo.actions.notes.said_by import Speakers
from hilo.conversations import citations, stretches
from hilo.conversations.record import Record
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.database import Database
from hilo.memory import memories
from hilo.memory.etags import etag_of
from hilo.memory.forgotten import Forgotten
from hilo.memory.history import catalog, origins, versions
from hilo.memory.projects.catalog import Projects
from hilo.memory.projects.labels import labels_by_line
from hilo.memory.references import (
    GoneError,
    InNotesFolderError,
    Located,
    existing_note,
    line_range,
    locate,
    parse_place,
    spellings,
)
from hilo.memory.scopes import Scope, labelled, unlabelled
from hilo.memory.tree import Tree
from hilo.memory.view import View
from hilo.recall.frames import as_data
from hilo.search import stamps
from hilo.text import conflicts
from hilo.text.lines import plain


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
    tree: Scope = "agent"
    # The whole note's ETag. An earlier revision has none, since it cannot be revised.
    etag: str | None = None
    id: str | None = None
    kind: str | None = None
    # The revision that was asked for, and the newest few that could be.
    revision: int | None = None
    revisions: tuple[int, ...] = ()
    project: str | None = None
    # Some of the lines are a side of a merge that nobody has finished.
    in_conflict: bool = False
    # One for each line whose source is `owner`, in order: who said it, or None for the owner.
    speakers: tuple[str | None, ...] = ()

    @property
    def label(self) -> str:
        return labelled(self.tree, self.path)


@dataclass(frozen=True, kw_only=True)
class ConversationExcerpt(Excerpt):
    """`path` is the message's citation. `text` is escaped and ready for a prompt; `stretch` has the same, as said."""

    stretch: stretches.Stretch


@dataclass(frozen=True, kw_only=True)
class FolderExcerpt(Excerpt):
    """From a notes folder. It has no ETag, sources or revisions, and `file` is where its owner edits it."""

    file: str


def read_note(
    view: View, path: str, start_line: int | None = None, end_line: int | None = None, max_chars: int | None = None
) -> Excerpt:
    """Read a note with credentials masked. With `max_chars` the excerpt ends at the last whole line that fits."""
    with stamps.reading(view) as stamper:
        path, text = existing_note(view.tree, path)
        excerpt = _excerpt(view.tree, path, text, (start_line, end_line), max_chars)
        changed_at, changed_by = stamper.last_change(path)
        sources = stamper.of_lines(path, lines := text.split("\n")[excerpt.start_line - 1 : excerpt.end_line])
        said = [line for line, source in zip(lines, sources, strict=True) if source == "owner"]
        return replace(
            excerpt,
            sources=sources,
            speakers=tuple(Speakers(view, stamper).of_lines(view.tree, path, said)),
            changed_at=changed_at,
            changed_by=changed_by,
            etag=etag_of(text),
            revisions=stamper.revisions_of(path),
            project=_project_of(excerpt, text, stamper.projects),
        )


def read(
    view: View,
    reference: str,
    *,
    tree: str | None = None,
    lines: tuple[int | None, int | None] = (None, None),
    revision: int | None = None,
    max_chars: int | None = None,
    forgotten_too: bool = False,
) -> Excerpt:
    """Read a message's citation, or a place or a memory's id in any of the view's trees, now or as of a revision.

    `forgotten_too` shows forgotten text in earlier revisions, and is for the owner only.
    """
    if (seq := citations.parse(reference)) is not None and revision is None:
        return _read_message(view, seq, lines)
    try:
        found = locate(view, reference, tree)
    except InNotesFolderError as note:
        if revision is not None:
            raise
        return _read_in_folder(view, note, lines, max_chars)
    except GoneError as gone:
        if revision is None or (gone.forgetting and not forgotten_too):
            raise
        found = gone.last_seen
    if revision is None:
        wanted = (found.start_line, found.end_line) if lines == (None, None) else lines
        return read_note(found.view, found.path, *wanted, max_chars)
    with database.connect(view.home) as db:
        was, path = _as_of(db, found, memories.as_id(PurePosixPath(unlabelled(reference)[1]).stem), revision)
        text = plain(versions.text_after(db, was.id, found.view.tree.id, path) or "")
        projects = Projects.load(db)
        text = text if forgotten_too else Forgotten.load(db, found.view.tree.id).cut(text, path)
    wanted = parse_place(reference)[1:] if lines == (None, None) else lines
    excerpt = _excerpt(found.view.tree, path, found.view.tree.masked(text), wanted, max_chars)
    changed_at = datetime.fromisoformat(was.at).astimezone(view.agent.settings.zone).isoformat(timespec="seconds")
    project = _project_of(excerpt, text, projects)
    return replace(excerpt, changed_at=changed_at, changed_by=was.author, revision=was.id, project=project)


def _read_in_folder(
    view: View, note: InNotesFolderError, lines: tuple[int | None, int | None], max_chars: int | None
) -> FolderExcerpt:
    folder, (path, text) = note.folder, existing_note(note.folder, note.path)
    wanted = note.lines if lines == (None, None) else lines
    excerpt, file = _excerpt(folder, path, text, wanted, max_chars), folder.file(path)
    with stamps.reading(view) as stamper:
        whole = stamper.projects.get(folder.project)
        project = whole.name if whole else _project_of(excerpt, text, stamper.projects)
    changed_at = datetime.fromtimestamp(file.stat().st_mtime, view.agent.settings.zone).isoformat(timespec="seconds")
    excerpt = replace(excerpt, id=None, kind=None, project=project, changed_at=changed_at)
    return FolderExcerpt(**vars(excerpt), file=str(file))


def _project_of(excerpt: Excerpt, note: str, projects: Projects) -> str | None:
    """The project that all of the excerpt's lines belong to."""
    labels = labels_by_line(excerpt.path, note)
    first, *others = (
        it.project(projects) for it in set(map(labels.at, range(excerpt.start_line, excerpt.end_line + 1)))
    )
    return first.name if first and all(it == first for it in others) else None


def _read_message(view: View, seq: int, lines: tuple[int | None, int | None]) -> ConversationExcerpt:
    if not view.agent.settings.conversation_search:
        raise HiloError("The setting conversation_search is false.", "The owner can use `hilo conversation show`.")
    with database.connect(view.home) as db:
        stretch = stretches.around(Record(db, view), seq, lines)
    total = (text := as_data(stretches.render(stretch))).count("\n") + 1
    return ConversationExcerpt(citations.cite(seq), 1, total, total, text, stretch=stretch)


def _excerpt(tree: Tree, path: str, text: str, wanted: tuple[int | None, int | None], max_chars: int | None) -> Excerpt:
    lines, memory = text.removesuffix("\n").split("\n"), memories.parse(text)
    first, last = line_range(path, len(lines), *wanted)
    shown = "\n".join(lines[first - 1 : last])
    if max_chars and len(shown) > max_chars:
        whole_lines, _, _ = shown[: max_chars + 1].rpartition("\n")
        shown = whole_lines or f"{shown[:max_chars]} [The line goes on.]"
    last = first + shown.count("\n")
    in_conflict = conflicts.touches(conflicts.spans(text), first, last)
    excerpt = Excerpt(path, first, last, len(lines), shown, tree=tree.scope, in_conflict=in_conflict)
    return replace(excerpt, id=memory.id, kind=memory.kind) if memory else excerpt


def _as_of(db: Database, note: Located, memory_id: str | None, revision: int) -> tuple[catalog.Revision, str]:
    """The note's last change up to a revision, and its path then. A memory may have had other paths."""
    tree = note.view.tree
    names = list(origins.places_of(db, tree.id, memories.id_line(memory_id))) if memory_id else []
    if not (found := catalog.as_of(db, tree.id, names or spellings(note.path), revision)):
        name = labelled(tree.scope, names[0] if names else note.path)
        raise HiloError(f"{name} did not exist at revision {revision}.", f"`hilo log {name}` lists its revisions.")
    return found
