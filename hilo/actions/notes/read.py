"""Reading a note, or some of its lines."""

import json
from dataclasses import dataclass, replace
from datetime import datetime
from difflib import get_close_matches
from pathlib import PurePosixPath
from sqlite3 import Row

from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.home.database import Database
from hilo.memory import memories, paths
from hilo.memory.etags import etag_of
from hilo.memory.forgotten import Forgotten
from hilo.memory.history import origins, versions
from hilo.memory.references import GoneError, Located, locate, parse_place, spellings
from hilo.memory.scopes import Scope, labelled, unlabelled
from hilo.memory.tree import Tree
from hilo.memory.view import View
from hilo.search import stamps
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
    # Of the whole note. An earlier revision has none, since nothing can be changed by it.
    etag: str | None = None
    id: str | None = None
    kind: str | None = None
    # The one that was asked for, and the newest few that can be.
    revision: int | None = None
    revisions: tuple[int, ...] = ()

    @property
    def label(self) -> str:
        return labelled(self.tree, self.path)


def read_note(
    view: View, path: str, start_line: int | None = None, end_line: int | None = None, max_chars: int | None = None
) -> Excerpt:
    """Credentials are masked. With `max_chars` the excerpt ends at the last whole line that fits."""
    with stamps.reading(view) as stamper:
        path, text = existing_note(view.tree, path)
        excerpt = _excerpt(view.tree, path, text, (start_line, end_line), max_chars)
        changed_at, changed_by = stamper.last_change(path)
        return replace(
            excerpt,
            sources=stamper.of_lines(path, text.split("\n")[excerpt.start_line - 1 : excerpt.end_line]),
            changed_at=changed_at,
            changed_by=changed_by,
            etag=etag_of(text),
            revisions=stamper.revisions_of(path),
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
    """A place or a memory's id, in whichever tree. `forgotten_too` is for the owner, as history is."""
    try:
        found = locate(view, reference, tree)
    except GoneError as gone:
        if revision is None or (gone.forgetting and not forgotten_too):
            raise
        found = gone.last_seen
    if revision is None:
        wanted = (found.start_line, found.end_line) if lines == (None, None) else lines
        return read_note(found.view, found.path, *wanted, max_chars)
    with database.connect(view.home) as db:
        was = _as_of(db, found, memories.as_id(PurePosixPath(unlabelled(reference)[1]).stem), revision)
        text = plain(versions.text_after(db, was["id"], found.view.tree.id, was["path"]) or "")
        text = text if forgotten_too else Forgotten.load(db, found.view.tree.id).cut(text, was["path"])
    wanted = parse_place(reference)[1:] if lines == (None, None) else lines
    excerpt = _excerpt(found.view.tree, was["path"], found.view.tree.masked(text), wanted, max_chars)
    changed_at = datetime.fromisoformat(was["at"]).astimezone(view.agent.settings.zone).isoformat(timespec="seconds")
    return replace(excerpt, changed_at=changed_at, changed_by=was["author"], revision=was["id"])


def existing_note(tree: Tree, path: str) -> tuple[str, str]:
    """The note's path and text."""
    for spelling in spellings(path):
        if paths.is_markdown(spelling) and (text := tree.read(spelling)) is not None:
            return spelling, text
    path = paths.checked(path)
    similar = get_close_matches(path, tree.list().notes, n=1)
    raise HiloError(
        f"There is no note {path}.", f"Did you mean {similar[0]}?" if similar else "Search for its subject."
    )


def line_range(path: str, total: int, start_line: int | None, end_line: int | None) -> tuple[int, int]:
    first, last = 1 if start_line is None else start_line, total if end_line is None else end_line
    if not 1 <= first <= min(last, total):
        raise UsageError(f"{path} has no such lines.", f"Its lines are 1-{total}.")
    return first, min(last, total)


def _excerpt(tree: Tree, path: str, text: str, wanted: tuple[int | None, int | None], max_chars: int | None) -> Excerpt:
    lines, memory = text.removesuffix("\n").split("\n"), memories.parse(text)
    first, last = line_range(path, len(lines), *wanted)
    shown = "\n".join(lines[first - 1 : last])
    if max_chars and len(shown) > max_chars:
        whole_lines, _, _ = shown[: max_chars + 1].rpartition("\n")
        shown = whole_lines or f"{shown[:max_chars]} [The line goes on.]"
    excerpt = Excerpt(path, first, first + shown.count("\n"), len(lines), shown, tree=tree.scope)
    return replace(excerpt, id=memory.id, kind=memory.kind) if memory else excerpt


def _as_of(db: Database, note: Located, memory_id: str | None, revision: int) -> Row:
    """The note's last change up to that revision. A memory may have had other paths."""
    tree = note.view.tree
    earlier = db.execute(
        "SELECT path FROM line_origins WHERE tree = ? AND digest = ?",
        (tree.id, origins.digest(memories.id_line(memory_id or ""))),
    )
    names = [path for (path,) in earlier] if memory_id else []
    row: Row | None = db.execute(
        "SELECT id, at, author, path, after IS NULL AS gone FROM revision_files JOIN revisions ON id = revision"
        " WHERE tree = ? AND path IN (SELECT value FROM json_each(?)) AND state = 'applied' AND id <= ?"
        " ORDER BY id DESC, gone LIMIT 1",
        (tree.id, json.dumps(names or spellings(note.path)), max(0, min(revision, 10**15))),
    ).fetchone()
    if not row or row["gone"]:
        name = labelled(tree.scope, names[0] if names else note.path)
        raise HiloError(f"{name} did not exist at revision {revision}.", f"`hilo log {name}` lists its revisions.")
    return row
