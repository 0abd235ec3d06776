"""Forgetting a note, some lines or some words, so that old messages cannot teach them again."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from hilo.actions.history import in_notes_folders
from hilo.capture import messages
from hilo.consolidate import handovers
from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.home.database import Database
from hilo.home.shares import load_share
from hilo.memory import memories, memos, phrases, removals, reversal, revisions, scopes
from hilo.memory.agent import Agent
from hilo.memory.changes import FORGET, Draft
from hilo.memory.etags import require_current
from hilo.memory.forgotten import Forgotten
from hilo.memory.history import forgettings, origins
from hilo.memory.history.diffs import NoteChange, described
from hilo.memory.history.ledger import readable_notes
from hilo.memory.history.origins import RestingLine
from hilo.memory.paths import is_markdown
from hilo.memory.phrases import Matcher, Phrase
from hilo.memory.references import existing_note, locate, names_a_note, parse_place, path_in_notes_folder
from hilo.memory.tree import Tree, change_mark
from hilo.memory.view import View
from hilo.search.searcher import MAX_QUERY_CHARS, search_texts
from hilo.text import conflicts
from hilo.text.sieve import Sieve, Signatures


@dataclass(frozen=True)
class Forgetting:
    notes: list[NoteChange]
    handovers: int
    waiting_messages: int  # not yet consolidated, and holding the words
    phrases: list[str]
    warnings: list[str]
    id: int | None = None  # None until it is done
    revision: int | None = None


class _NoMatchError(HiloError):
    """The words are nowhere in Hilo's own keeping."""


def forget(
    view: View,
    target: str,
    *,
    tree: str | None = None,
    etag: str | None = None,
    by: str = "",
    dry_run: bool = False,
    approve: Callable[[Forgetting], None] = lambda preview: None,
) -> Forgetting:
    """Forget `target`: a memory's id, PATH, PATH:LINES or some words. A run may be at work meanwhile.

    With an `etag` the target must be a place, and its note unchanged. `by` names an agent that asked for this.
    """
    whole_view, (view, target) = view, _aimed(view, target.encode(errors="replace").decode().strip(), tree, etag)

    def planned() -> tuple[Forgetting, Draft, list[Phrase]]:
        if etag is not None:
            require_current(view.tree, existing_note(view.tree, parse_place(target)[0])[0], etag)
        return _plan(db, view, target)

    with database.connect(view.home) as db:
        with reversal.up_to_date(db, view):
            try:
                preview, draft, banned = planned()
            except _NoMatchError:
                _refuse_in_folders(whole_view, target)
                raise
        preview.warnings.extend(_also_held(whole_view, view.tree, preview.phrases))
        if dry_run:
            return preview
        approve(preview)
        with reversal.up_to_date(db, view) as trees:
            reversal.require_same(draft, planned()[1])
            draft = replace(draft, summary=f"{draft.summary}, as {by} asked") if by else draft
            revision = revisions.commit(db, trees, draft, lambda it: forgettings.add(db, view.tree.id, it, banned))
            reversal.drop_empty_folders(view.tree, draft.changes)
            return replace(preview, id=forgettings.made_by(db, revision), revision=revision)


def forget_lines(agent: Agent, lines: Iterable[RestingLine]) -> tuple[list[int], list[str]]:
    """Forget lines wherever they stand by now. Returns the forgettings' numbers, and why any line was left."""
    numbers, warnings = list[int](), list[str]()
    for it in lines:
        try:
            view = View(agent).seeing([it.tree])
            # Forgetting one line moves the others, and takes its own copies along.
            if places := origins.numbers_of(view.tree, it.path, it.text):
                done = forget(view, f"{it.path}:{places[0]}")
                numbers += filter(None, [done.id])
                warnings += done.warnings
        except HiloError as error:
            warnings.append(f"{it.path}:{it.line} was not forgotten. {error}")
    return numbers, list(dict.fromkeys(warnings))


def _aimed(view: View, target: str, tree: str | None, etag: str | None) -> tuple[View, str]:
    """The view of the tree that the target is in, and the target as that tree spells it."""
    scope, rest = scopes.unlabelled(target, tree)
    path = parse_place(rest)[0]
    if scope == "folder" and not is_markdown(path):
        _refuse_in_folders(view, rest)
        raise HiloError("No notes folder holds those words in that order.", "`hilo search` finds a fact's place.")
    is_in_folder = is_markdown(path) and (scope == "folder" or view.folder_of(path) or path_in_notes_folder(view, path))
    is_place = is_in_folder or memories.as_id(path) or any(names_a_note(it, path) for it in view.trees.values())
    if etag is not None or is_place:
        found = locate(view, target, tree)
        return found.view, found.place
    if tree or rest != target or not view.shared:
        return view.within(scope if tree or rest != target else view.tree.scope), rest
    holding = (
        it.scope for it in view.trees.values() if len(rest) <= MAX_QUERY_CHARS and _holds(view.agent, it, [rest])
    )
    return view.within(next(holding, view.tree.scope)), rest


def _holds(agent: Agent, tree: Tree, wordings: list[str]) -> bool:
    with database.connect(agent.home) as db:
        notes, matcher = revisions.current_notes(agent.home, db, tree), Matcher(map(phrases.statement, wordings))
    return any(map(matcher.spans, notes.values()))


def _also_held(view: View, done: Tree, wordings: list[str]) -> Iterator[str]:
    for tree in view.trees.values():
        if tree.id != done.id and _holds(view.agent, tree, wordings):
            yield f"The {tree.scope} tree holds these words too. To forget them there, add --tree {tree.scope}."
    if places := in_notes_folders.holding(view, wordings):
        yield f"A notes folder holds these words too, and Hilo never changes it. Its owner can edit {places}."


def _refuse_in_folders(view: View, words: str) -> None:
    if places := in_notes_folders.holding(view, [words]):
        raise HiloError("Those words are in a notes folder, which Hilo never changes.", f"Its owner can edit {places}.")


def _plan(db: Database, view: View, target: str) -> tuple[Forgetting, Draft, list[Phrase]]:
    tree = view.tree
    notes, problems = readable_notes(db, tree)
    unchecked = [f"{problem} It was not checked for what you forget." for problem in problems]
    if names_a_note(tree, parse_place(target)[0]):
        removal = removals.of_place(db, tree, notes, target)
    elif len(query := tree.masked(target)) > MAX_QUERY_CHARS:
        raise UsageError(f"The query is above {MAX_QUERY_CHARS:,} characters.", "Shorten it, or name the lines.")
    else:
        removal = removals.of_words(db, tree, notes, query)
    forgotten = Forgotten(removal.phrases)
    agents = [view.agent.name] if tree.scope == "agent" else sorted(set(load_share(tree.root).agents))
    suspects = _handover_signatures(db, view, agents).may_hold(it.text for it in removal.phrases)
    cells = handovers.edits(db, suspects, forgotten.cut)
    waiting = _waiting(db, tree, agents, forgotten)
    if not (removal.changes or cells or waiting or _was_said(db, tree, agents, forgotten)):
        raise _no_match(notes, target, unchecked)
    changed, warnings = list(map(described, removal.changes)), [*unchecked, *removal.warnings]
    warnings += (
        f"{it.path} is {conflicts.IN_CONFLICT}: a merge left two versions there. Check both, and keep one."
        for it in removal.changes
        if conflicts.spans(it.before or "")
    )
    draft = Draft(FORGET, f"Forgot {tree.masked(target)[:200]}", removal.changes, cells=cells, owner=tree.id)
    return Forgetting(changed, len(cells), waiting, removal.shown_phrases, warnings), draft, removal.phrases


def _handover_signatures(db: Database, view: View, agents: list[str]) -> Signatures[int]:
    """Kept until the database is written to. The id tells of a new one within the same tick of the file's clock."""
    basis = (agents, change_mark(view.home.database_file.stat()), handovers.last_id(db))
    return memos.lasting(view.tree, "handovers", lambda: Signatures(handovers.texts(db, agents)), basis)


def _waiting(db: Database, tree: Tree, agents: list[str], forgotten: Forgotten) -> int:
    """How many unconsolidated messages hold the words, apart from those that an earlier forgetting masks."""
    earlier, may_hold = Forgotten.load(db, tree.id), Sieve(it.text for it in forgotten.phrases).may_hold
    waiting = (it for agent in agents for it in messages.pending_texts(db, agent))
    shown = ((seq, earlier.masked(text, seq)) for seq, text in waiting if may_hold(text))
    return sum(forgotten.masked(text, seq) != text for seq, text in shown)


def _was_said(db: Database, tree: Tree, agents: list[str], forgotten: Forgotten) -> bool:
    """Whether any stored message holds the words unmasked. Search would show it, though no note took it up."""
    earlier = Forgotten.load(db, tree.id)
    # Only a run of ASCII letters is sure to be found in any letter case.
    runs = re.findall(r"\b[A-Za-z]+\b", " ".join(it.text for it in forgotten.phrases[:1]))
    texts = (it for agent in agents for it in messages.texts_with(db, agent, max(runs, key=len, default="")))
    return any(forgotten.masked(shown := earlier.masked(text, seq), seq) != shown for seq, text in texts)


def _no_match(notes: dict[str, str], query: str, unchecked: list[str]) -> HiloError:
    hits = search_texts(notes, query, limit=3)
    closest = ", ".join(f"{hit.path}:{hit.start_line}" for hit in hits)
    return _NoMatchError(
        " ".join(["No note, handover or stored message holds those words in that order.", *unchecked]),
        f"The closest lines are {closest}; name one to forget it." if hits else "`hilo search` finds a fact's place.",
    )
