"""Saving one memory, or one standing agreement, at once and with no model."""

from dataclasses import dataclass
from textwrap import indent
from typing import Literal

from hilo import clock
from hilo.actions.notes import memory_project
from hilo.actions.notes.search import WarmSearchers, answer_to
from hilo.actions.notes.search_request import SearchRequest
from hilo.errors import HiloError, UsageError
from hilo.home import database, locks
from hilo.home.database import Database
from hilo.index.passages import gist, passages
from hilo.memory import memories, reversal, revisions
from hilo.memory.changes import OWNER, Change, Draft
from hilo.memory.credentials import find_credentials
from hilo.memory.etags import etag_of
from hilo.memory.forgotten import Forgotten
from hilo.memory.history import ledger
from hilo.memory.paths import folded, spelled_as_in
from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.projects.labels import GENERAL, instructions_of, labels_by_line
from hilo.memory.purged import Purged
from hilo.memory.scopes import Scope, UnavailableError, labelled
from hilo.memory.tree import PROFILE, Tree
from hilo.memory.view import View
from hilo.recall import strength
from hilo.text import lines
from hilo.text.lines import plain
from hilo.text.private import without_private
from hilo.text.same_statement import repeats

MAX_MEMORY_CHARS = 4_000
_MAX_SOURCE_CHARS = 300
_COMPARED = 10


@dataclass(frozen=True)
class Remembered:
    """The saved memory or, for a duplicate, the note that says the same already."""

    outcome: Literal["saved", "duplicate"]
    id: str | None
    kind: str | None
    tree: Scope
    path: str
    line: int
    text: str
    etag: str
    revision: int | None = None
    project: str | None = None

    @property
    def cited(self) -> str:
        return f"{labelled(self.tree, self.path)}:{self.line}"


def remember(
    view: View,
    text: str,
    kind: str = "fact",
    *,
    source: str = "",
    force: bool = False,
    author: str = OWNER,
    warm: WarmSearchers | None = None,
    project: str | None = None,
    general: bool = False,
) -> Remembered:
    """Save a memory in the tree that the view acts on. `force` saves a duplicate too.

    It is labelled with the view's project, unless `project` names another, or it is `general` or about the owner.
    """
    view, kind, source = view.within(view.tree.scope), memories.checked_kind(kind), " ".join(source.split())
    if len(source) > _MAX_SOURCE_CHARS:
        raise UsageError(f"The source is above {_MAX_SOURCE_CHARS} characters.", "Shorten it.")
    if kind == "preference":
        _require_known_speaker(view, author)
    tree, label = view.tree, memory_project.for_memory(view, text[:MAX_MEMORY_CHARS], project, general, author)
    name = label.name if label else None
    # One lock covers the duplicate check and the write, so two callers with the same text save it once.
    one_at_a_time = locks.hold(view.home.lock_file(f"remember-{tree.id}"), f"remembering in {tree.id}")
    with database.connect(view.home) as db, one_at_a_time:
        text = fit_to_keep(db, view, text, MAX_MEMORY_CHARS, author)
        source = fit_to_keep(db, view, source, _MAX_SOURCE_CHARS, author) if source else author
        if not force and (duplicate := _duplicate(db, view, text, label, warm)):
            strength.record_read(view, duplicate.path)  # learning it twice shows that it matters
            return duplicate
        memory_id, today = memories.new_id(), f"{clock.now().astimezone(view.agent.settings.zone):%F}"
        path, note = (
            in_its_folder(tree, memories.path_of(memory_id, kind)),
            memories.render(memory_id, kind, source, today, text, name),
        )
        change = Change(tree.id, path, None, note)
        draft = Draft(author, f"Remembered {memory_id}.", [change], owner=view.agent.tree.id)
        revision = revisions.publish(view.home, db, draft)
    line = note.count("\n") - text.count("\n")
    return Remembered("saved", memory_id, kind, tree.scope, path, line, text, etag_of(note), revision, name)


def agree(
    view: View,
    text: str,
    *,
    force: bool = False,
    author: str = OWNER,
    project: str | None = None,
    general: bool = False,
) -> Remembered:
    """Append a standing agreement to the profile, or to a project's instructions, however long those are."""
    if view.tree.scope != "agent":
        raise UsageError("Only an agent has a profile.", "Leave out either the profile or the tree.")
    _require_known_speaker(view, author)
    tree, label = view.tree, memory_project.for_agreement(view, text[:MAX_MEMORY_CHARS], project, general, author)
    name = label.name if label else None
    with database.connect(view.home) as db, reversal.up_to_date(db, view) as trees:
        text = fit_to_keep(db, view, text, MAX_MEMORY_CHARS, author)
        path = spelled_as_in(instructions_of(label), tree.list().notes) if label else tree.root_note_path(PROFILE)
        before = ledger.kept_text(tree, path)
        held = plain(before or (f"# Instructions for {name}\n" if label else "# Standing agreements\n"))
        for passage in () if force else passages(path, held):
            if not passage.in_conflict and repeats(gist(text), gist(passage.text)):
                return Remembered(
                    "duplicate",
                    None,
                    None,
                    "agent",
                    path,
                    passage.start_line,
                    passage.text,
                    etag_of(held),
                    project=name,
                )
        last = held.rstrip("\n").rpartition("\n")[2]
        gap = "" if last.startswith(("- ", "  ")) or held.endswith("\n\n") else "\n"
        held = held.removesuffix("\n") + "\n" + gap
        after = f"{held}- {indent(text.removeprefix('- '), '  ').lstrip()}\n"
        change = Change(tree.id, path, before, lines.in_style_of(before, after))
        revision = revisions.commit(db, trees, Draft(author, "Added a standing agreement.", [change]))
    return Remembered("saved", None, None, "agent", path, held.count("\n") + 1, text, etag_of(after), revision, name)


def fit_to_keep(db: Database, view: View, text: str, limit: int, author: str, present: str = "") -> str:
    """The text as it will be stored. Raises if it may not be. `present` is what the note says already."""
    if len(text) > limit:
        raise UsageError(f"The text is above {limit:,} characters.", "Nothing was saved; split it into smaller ones.")
    text = plain(without_private(text).encode(errors="replace").decode()).strip()
    if "\0" in text or not any(character.isalnum() for character in text):
        raise UsageError("That is not a text with words in it.", "Nothing was saved; say what to remember.")
    if found := find_credentials(text, view.tree.cleared_findings):
        raise HiloError(
            f"Line {found[0].line} holds a credential ({found[0].kind}), so nothing was saved.",
            "Say where it is kept instead. `hilo scan --clear -` clears a false alarm.",
        )
    if Purged.load(db).is_in(text):
        raise HiloError("That holds text which the owner has purged, so nothing was saved.", "Leave it out.")
    # The owner may move a fact, by forgetting it in the agent's tree and remembering it in another.
    forgotten = Forgotten.load(db, view.tree.id, *([] if author == OWNER else [view.agent.tree.id]))
    if forgotten.cut(text, None, present).split() != text.split():
        raise HiloError(
            "That holds words which the owner has had forgotten, so nothing was saved.",
            "The owner can allow them again: see `hilo forget --list` and `hilo unforget`.",
        )
    return text


def _require_known_speaker(view: View, author: str) -> None:
    """Refuse a preference from an unknown user: it would apply to everyone whom the agent serves."""
    if view.user_is_unknown and author != OWNER:
        raise UnavailableError("user")


def _duplicate(
    db: Database, view: View, text: str, project: Project | None, warm: WarmSearchers | None
) -> Remembered | None:
    """A note that says the same, and holds wherever the memory would. Another project's fact does not."""
    # Quotation marks would ask the search for an exact phrase.
    words, name = gist(text).replace('"', " "), project.name if project else GENERAL
    request = SearchRequest(words, limit=_COMPARED, project=name, with_general=True, notes_only=True)
    for hit in answer_to(view, request, warm).hits:
        note = view.tree.read(hit.path) or ""
        memory = memories.parse(note)
        said = memory.text if memory else hit.text
        if hit.in_conflict or not repeats(gist(text), gist(said)):
            continue
        # A search that found the database busy has taken every note for general.
        if labels_by_line(hit.path, note).at(hit.start_line).project(Projects.load(db)) in (None, project):
            memory_id, kind = (memory.id, memory.kind) if memory else (None, None)
            where = (hit.tree, hit.path, hit.start_line)
            return Remembered("duplicate", memory_id, kind, *where, said, etag_of(note), project=hit.project)
    return None


def in_its_folder(tree: Tree, path: str) -> str:
    """The path with its folder spelled as on disk, so that an existing `Lessons/` is used."""
    folder, _, name = path.partition("/")
    spelled = next((it.name for it in tree.memory.glob("*") if folded(it.name) == folder), folder)
    if not tree.file(f"{spelled}/{name}").parent.is_dir() and (tree.memory / spelled).exists():
        raise HiloError(f"{tree.memory / spelled} is a file where a folder belongs.", "Rename it.")
    return f"{spelled}/{name}"
