"""Changing a memory, some lines or a note, if it still is as its editor read it."""

import re
from dataclasses import dataclass, replace

from hilo import clock
from hilo.actions.notes.remember import MAX_MEMORY_CHARS, fit_to_keep, in_its_folder
from hilo.consolidate.overlay import Overlay
from hilo.consolidate.verify.loss import check_loss
from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.index.passages import unmarked
from hilo.memory import memories, reversal, revisions
from hilo.memory.changes import AGENT, OWNER, Change, Draft
from hilo.memory.credentials import find_credentials
from hilo.memory.etags import etag_of, require_current
from hilo.memory.history import ledger
from hilo.memory.history.diffs import described
from hilo.memory.paths import folded
from hilo.memory.references import Located, existing_note, line_range
from hilo.memory.scopes import Scope
from hilo.memory.tree import Tree
from hilo.text import lines
from hilo.text.dates import split_leading_date
from hilo.text.lines import plain
from hilo.text.typos import only_respelled

MAX_REVISED_CHARS = 100_000


@dataclass(frozen=True)
class Revised:
    id: str | None
    tree: Scope
    path: str
    etag: str
    revision: int | None  # None if nothing changed
    diff: str | None


def revise(target: Located, text: str, etag: str | None, *, kind: str | None = None, author: str = OWNER) -> Revised:
    """`text` takes the place of a memory's text, of the named lines, or of a whole note."""
    view, tree = target.view, target.view.tree
    with database.connect(view.home) as db, reversal.up_to_date(db, view) as trees:
        path, held = existing_note(tree, target.path)
        require_current(tree, path, etag)
        memory, today = memories.parse(held), f"{clock.now().astimezone(view.agent.settings.zone):%F}"
        memory_id = memory.id if memory else None
        if kind and not memory:
            raise UsageError(f"{path} is no explicit memory, so it has no kind.", "Leave the kind out.")
        if author == AGENT and "&lt;" not in held:
            text = text.replace("&lt;", "<")  # agents are shown notes with < escaped
        kept = fit_to_keep(db, view, text, MAX_MEMORY_CHARS if memory else MAX_REVISED_CHARS, author, held)
        # A range that takes in a memory's front matter means the memory.
        if target.start_line is not None and not (memory and target.start_line <= memory.header_lines):
            # The first line's indentation matters only within a note, so put it back here.
            edited = _with_lines(target, held, re.split(r"\S", plain(text))[0].rpartition("\n")[2] + kept, today)
        else:
            edited = _with_text(memory, held, kept, today) if memory else f"{kept}\n"
        if kind:
            edited = re.sub(r"(?im)^kind *:.*", f"kind: {memories.checked_kind(kind)}", edited, count=1)
        if edited.strip() == held.strip():
            return Revised(memory_id, tree.scope, path, etag_of(held), None, None)
        before = ledger.kept_text(tree, path)
        change = Change(tree.id, path, before, lines.in_style_of(before, edited))
        _require_safe(tree, change, guard_loss=author == AGENT and not memory and target.start_line is None)
        changes = _refiled(tree, change, memory, kind) if memory and kind else [change]
        path = changes[-1].path
        draft = Draft(author, f"Revised {memory_id or path}.", changes, owner=view.agent.tree.id)
        revision = revisions.commit(db, trees, draft)
    return Revised(memory_id, tree.scope, path, etag_of(edited), revision, described(change).diff)


def as_edited(text: str) -> str:
    """Lines as an editor should offer them. One bullet is its bare words, since `revise` adds its marker and date."""
    marker, _, words = _bullet(text)
    return words if marker.strip() and "\n" not in text and unmarked(words) == words else text


def _refiled(tree: Tree, change: Change, memory: memories.Memory, kind: str) -> list[Change]:
    """The change, as a move if the new kind needs one: only notes in lessons/ count as lessons."""
    new_kind = memories.checked_kind(kind)
    if (new_kind == "lesson") == folded(change.path).startswith(f"{memories.LESSONS}/"):
        return [change]
    moved = Change(tree.id, in_its_folder(tree, memories.path_of(memory.id, new_kind)), None, change.after)
    reversal.require_credentials_kept(tree, replace(change, after=None))
    return [replace(change, after=None), moved]


def _with_text(memory: memories.Memory, note: str, text: str, today: str) -> str:
    if (whole := memories.parse(text)) and whole.id == memory.id:
        text = whole.text  # sent back as it was read, with its front matter
    if text == memory.text:
        return note
    header = "\n".join(note.split("\n")[: memory.header_lines]).rstrip()
    if not only_respelled(memory.text, text):
        header = re.sub("(?im)^date *:.*", f"date: {today}", header)
    return f"{header}\n\n{text}\n"


def _with_lines(target: Located, note: str, text: str, today: str) -> str:
    every = note.removesuffix("\n").split("\n")
    first, last = line_range(target.path, len(every), target.start_line, target.end_line)
    old = "\n".join(every[first - 1 : last])
    return "\n".join([*every[: first - 1], _in_place_of(old, text, today), *every[last:]]) + "\n"


def _in_place_of(old: str, text: str, today: str) -> str:
    """Bare words get the old bullet's marker, and a date if it had one: its own for a respelling, else today's."""
    (old_marker, old_date, old_words), (marker, date, words) = _bullet(old), _bullet(text)
    is_marked = bool(marker.strip())
    if old_date and not date and only_respelled(old_words, words) and not (is_marked and words == old_words):
        return (marker if is_marked else old_marker) + old_date + words
    if is_marked or "\n" in text or not old_marker.strip():
        return text
    return old_marker + (f"{today}: " if old_date and not date else date) + words


def _bullet(text: str) -> tuple[str, str, str]:
    """Split a line into its list marker, its date as spelled, and its words."""
    dated = unmarked(text)
    words = split_leading_date(dated)[1]
    return text.removesuffix(dated), dated.removesuffix(words), words


def _require_safe(tree: Tree, change: Change, guard_loss: bool) -> None:
    reversal.require_credentials_kept(tree, change)
    # Lines that are harmless apart can read as a credential once they stand together.
    if found := find_credentials(plain(change.after or ""), tree.cleared_findings):
        raise HiloError(f"Line {found[0].line} would hold a credential.", "Nothing was changed; say where it is kept.")
    overlay = Overlay(tree, {change.path: change.before or ""})
    overlay.notes[change.path] = plain(change.after or "")
    if guard_loss and any(check_loss(overlay, (), overlay.added_lines(change.path))):
        raise HiloError(
            f"That would replace all of {change.path}, and much of it would be lost.",
            f"Nothing was changed; name the lines to replace, as in {change.path}:3-4.",
        )
