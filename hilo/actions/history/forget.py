"""Forgetting a note, some lines or some words, so that old messages cannot teach them again."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from hilo.actions.history import log
from hilo.actions.history.log import NoteChange
from hilo.actions.notes.read import existing_note, line_range
from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.home.database import Database
from hilo.home.shares import load_share
from hilo.memory import memories, paths, phrases, reversal, revisions, scopes
from hilo.memory.agent import Agent
from hilo.memory.changes import FORGET, Cell, Change, Draft, Source
from hilo.memory.etags import require_current
from hilo.memory.forgotten import Forgotten, Phrase
from hilo.memory.history import ledger, origins
from hilo.memory.history.ledger import readable_notes
from hilo.memory.links import broken_links
from hilo.memory.phrases import Matcher
from hilo.memory.references import locate, parse_place, spellings
from hilo.memory.tree import Tree
from hilo.memory.view import View
from hilo.search.searcher import MAX_QUERY_CHARS, search_texts
from hilo.text import lines
from hilo.text.lines import plain
from hilo.text.terms import content_words
from hilo.text.units import key


@dataclass(frozen=True)
class Forgetting:
    notes: list[NoteChange]
    handovers: int
    waiting_messages: int  # not yet consolidated, and holding the words
    phrases: list[str]
    warnings: list[str]
    id: int | None = None  # None until it is done
    revision: int | None = None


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
    """`target` is a memory's id, PATH, PATH:LINES or the words to forget. A run may be at work meanwhile.

    With an `etag` it must be a place, and its note unchanged. `by` names an agent that asked for this.
    """
    seeing, (view, target) = view, _aimed(view, target.encode(errors="replace").decode().strip(), tree, etag)

    def planned() -> tuple[Forgetting, Draft, list[Phrase]]:
        if etag is not None:
            require_current(view.tree, existing_note(view.tree, parse_place(target)[0])[0], etag)
        return _plan(db, view, target)

    with database.connect(view.home) as db:
        with reversal.up_to_date(db, view):
            preview, draft, banned = planned()
        preview.warnings.extend(_also_held(seeing, view.tree, preview.phrases))
        if dry_run:
            return preview
        approve(preview)
        with reversal.up_to_date(db, view) as trees:
            reversal.require_same(draft, planned()[1])
            draft = replace(draft, summary=f"{draft.summary}, as {by} asked") if by else draft
            revision = revisions.commit(db, trees, draft, lambda it: _keep_out(db, view.tree, it, banned))
            reversal.drop_empty_folders(view.tree, draft.changes)
        (number,) = db.execute("SELECT id FROM forgettings WHERE revision = ?", (revision,)).fetchone()
    return replace(preview, id=number, revision=revision)


def _aimed(view: View, target: str, tree: str | None, etag: str | None) -> tuple[View, str]:
    """The agent within the tree that is meant, and the target as that tree knows it."""
    scope, rest = scopes.unlabelled(target, tree)
    path = parse_place(rest)[0]
    if etag is not None or memories.as_id(path) or any(_names_a_note(it, path) for it in view.trees.values()):
        found = locate(view, target, tree)
        return found.view, found.place
    if tree or rest != target or not view.shared:
        return view.within(scope if tree or rest != target else view.tree.scope), rest
    holding = (
        it.scope for it in view.trees.values() if len(rest) <= MAX_QUERY_CHARS and _holds(view.agent, it, [rest])
    )
    return view.within(next(holding, view.tree.scope)), rest


def _names_a_note(tree: Tree, path: str) -> bool:
    """With a space in it, it may be words that end in a file's name. Then a file decides, readable or not."""
    if not paths.is_markdown(path) or " " not in path:
        return paths.is_markdown(path)
    try:
        return any(os.path.lexists(tree.file(it)) for it in spellings(path))
    except paths.UnsafePathError:
        return False


def _holds(agent: Agent, tree: Tree, wordings: list[str]) -> bool:
    with database.connect(agent.home) as db:
        notes, matcher = revisions.current_notes(agent.home, db, tree), Matcher(map(phrases.statement, wordings))
    return any(map(matcher.spans, notes.values()))


def _also_held(view: View, done: Tree, wordings: list[str]) -> Iterator[str]:
    for tree in view.trees.values():
        if tree.id != done.id and _holds(view.agent, tree, wordings):
            yield f"The {tree.scope} tree holds these words too. To forget them there, add --tree {tree.scope}."


def _keep_out(db: Database, tree: Tree, revision: int, banned: list[Phrase]) -> None:
    number = db.execute("INSERT INTO forgettings (tree, revision) VALUES (?, ?)", (tree.id, revision)).lastrowid or 0
    rows = ((number, it.text, it.path, it.message) for it in banned)
    db.executemany("INSERT INTO forgotten_phrases VALUES (?, ?, ?, ?)", rows)
    ledger.add_cells(db, revision, [Cell("forgettings", number, "active", 0, 1)])


def _plan(db: Database, view: View, target: str) -> tuple[Forgetting, Draft, list[Phrase]]:
    tree = view.tree
    notes, problems = readable_notes(db, tree)
    unchecked = [f"{problem} It was not checked for what you forget." for problem in problems]
    path, first, last = parse_place(target)
    if _names_a_note(tree, path):
        edited, banned = _of_place(tree, notes, path, first, last)
    else:
        edited, banned = _of_query(db, tree, notes, tree.masked(target))
    same_words = Matcher(it.text for it in banned if not it.path)
    for path, text in (notes | edited).items():
        if text and (cut := same_words.cut(text))[1]:
            edited[path] = cut[0]
            banned += [_phrase(sentence, path) for sentence in cut[1]]
    # A memory with no text left is gone, and its id with it.
    edited |= {
        path: None for path, text in edited.items() if (memory := memories.parse(text or "")) and not memory.text
    }
    changes = [Change(tree.id, path, notes[path], text) for path, text in sorted(edited.items()) if text != notes[path]]
    banned = list(dict.fromkeys([*banned, *(quote for change in changes for quote in _quotes(db, tree, change))]))
    forgotten = Forgotten(banned)
    cells, waiting = list(_handovers(db, view, forgotten)), _waiting(db, view, forgotten)
    if not (changes or cells or waiting):
        raise _no_match(notes, target, unchecked)
    warnings = [*unchecked, *(warning for change in changes for warning in _credential_warnings(tree, change))]
    if any(not (it.path or it.message or phrases.names_a_fact(it.text)) for it in banned):
        warnings.append("So few words are masked in every later message too. To forget one fact, name its line.")
    shown = list({key(it.text): it.text for it in reversed(banned) if not it.path}.values())[::-1]
    preview = Forgetting([log.described(change) for change in changes], len(cells), waiting, shown, warnings)
    return preview, Draft(FORGET, f"Forgot {tree.masked(target)[:200]}", changes, cells=cells, owner=tree.id), banned


def _of_place(
    tree: Tree, notes: dict[str, str], path: str, first: int | None, last: int | None
) -> tuple[dict[str, str | None], list[Phrase]]:
    spelled, _ = existing_note(tree, path)
    same = (it for it in notes if paths.folded(it) == paths.folded(spelled))
    if not (path := spelled if spelled in notes else next(same, "")):
        raise HiloError(f"{spelled} is not among the notes that could be listed.", "Check its folder's permissions.")
    bom = lines.bom_of(notes[path])
    every = lines.split(notes[path].removeprefix(bom))
    edited: dict[str, str | None] = {}
    if first is None:
        gone = memories.said_in("".join(every))
        # A note that lies beside memory/ is emptied, since only its presence says where it belongs.
        edited = {path: "" if tree.file(path).parent == tree.root else None, **_without_links(tree, notes, path)}
    else:
        first, last = line_range(path, len(every), first, last)
        if memory := memories.parse(notes[path]):  # its front matter reads like every other memory's
            first, last = max(first, memory.header_lines + 1), max(last, memory.header_lines + 1)
        gone = "".join(every[first - 1 : last])
        if not gone.strip():
            raise HiloError(f"{path}:{first} is blank.", f"`hilo read {path}` shows the note.")
        below, parents = next(filter(str.strip, every[last:]), ""), list[str]()
        for line in reversed(every[first - 1 : last]):
            if parent := phrases.stand_in(line, below):
                parents.append(below := parent)
        edited[path] = bom + "".join([*every[: first - 1], *reversed(parents), *every[last:]])
    return edited, [_phrase(sentence, path) for sentence in phrases.sentences(gone)]


def _of_query(
    db: Database, tree: Tree, notes: dict[str, str], query: str
) -> tuple[dict[str, str | None], list[Phrase]]:
    """Lines that hold the words go with every other copy. This finds those that a model worded differently."""
    if len(query) > MAX_QUERY_CHARS:
        raise UsageError(f"The query is above {MAX_QUERY_CHARS:,} characters.", "Shorten it, or name the lines.")
    if not content_words(query := phrases.statement(query)):
        raise UsageError("The query has no word that names anything.", "Give the fact's own words, or PATH:LINE.")
    wanted, edited, banned = Matcher([query]), dict[str, str | None](), [Phrase(query)]
    reworded = defaultdict[str, list[str]](list)
    for line, quote in db.execute("SELECT DISTINCT line, quote FROM line_sources WHERE tree = ?", (tree.id,)):
        if wanted.spans(quote) and not wanted.spans(line):
            sentences = [it for it in phrases.sentences(line) if phrases.resembles(it, query)]
            for path in origins.notes_holding(db, tree.id, line) if sentences else ():
                reworded[path] += sentences
    for path in sorted(reworded.keys() & notes.keys()):
        edited[path], removed = Matcher((), reworded[path]).cut(notes[path])
        banned += [_phrase(sentence, path) for sentence in removed]
    return edited, banned


def _without_links(tree: Tree, notes: dict[str, str], gone: str) -> dict[str, str]:
    """Contents pages without their entry for a note, which tells what it held. Other links keep their line."""
    left = notes.keys() - {gone}

    def only_leads_there(page: str, line: str) -> bool:
        if line.count("](") + line.count("[[") != 1:
            return False
        return bool(broken_links(tree, page, line.strip(), left)) and not broken_links(tree, page, line.strip(), notes)

    return {
        page: "".join(line for line in lines.split(notes[page]) if not only_leads_there(page, line))
        for page in filter(paths.is_contents_page, left)
    }


def _phrase(sentence: str, path: str) -> Phrase:
    return Phrase(sentence, None if phrases.names_a_fact(sentence) else path)


def _quotes(db: Database, tree: Tree, change: Change) -> Iterator[Phrase]:
    """What was said that the removed words rest on."""
    removed, added = origins.difference(change)
    remains = {key(sentence) for line in added for sentence in phrases.sentences(line)}
    for line in removed:
        origin = origins.recorded(db, tree.id, change.path, line)
        sources: list[Source] = origins.evidence(db, origin) if origin else []
        said = phrases.sentences(line) if sources else []
        gone, stays = (" ".join(it for it in said if (key(it) in remains) == kept) for kept in (False, True))
        for source in sources:
            for quote in _behind(gone, stays, source.quote):
                yield Phrase(quote, message=None if phrases.names_a_fact(quote) else source.message)


def _behind(gone: str, stays: str, quote: str) -> list[str]:
    """The sentences of a quote that what goes rests on. Where the wording cannot tell, that is the whole quote."""
    its_own = [it for it in phrases.sentences(quote) if phrases.resembles(gone, it) or phrases.resembles(it, gone)]
    return [it for it in its_own or [quote] if not phrases.resembles(stays, it)]


def _handovers(db: Database, view: View, forgotten: Forgotten) -> Iterator[Cell]:
    # Earlier and withdrawn ones too: an undo can put any of them back into effect.
    every = "SELECT id, text FROM handovers WHERE agent IN (SELECT value FROM json_each(?))"
    for handover, text in db.execute(every, (_users_of(view),)).fetchall():
        if (cut := forgotten.cut(text)) != text:
            yield Cell("handovers", handover, "text", text, cut)


def _waiting(db: Database, view: View, forgotten: Forgotten) -> int:
    earlier = Forgotten.load(db, view.tree.id)
    waiting = "SELECT seq, text FROM messages WHERE agent IN (SELECT value FROM json_each(?))"
    waiting += " AND state IN ('pending', 'frozen')"
    shown = ((seq, earlier.masked(text, seq)) for seq, text in db.execute(waiting, (_users_of(view),)).fetchall())
    return sum(forgotten.masked(text, seq) != text for seq, text in shown)


def _users_of(view: View) -> str:
    """The agents that use the tree, as JSON."""
    return json.dumps([view.agent.name] if view.tree.scope == "agent" else load_share(view.tree.root).agents)


def _credential_warnings(tree: Tree, change: Change) -> Iterator[str]:
    if risk := reversal.credential_at_risk(tree, change, may_go=True):
        raise HiloError(risk, "Nothing was changed.")
    if reversal.credential_lines(tree, change).keys() - set(plain(change.after or "").split("\n")):
        yield f"A credential goes from {change.path} for good: `hilo unforget` can only bring back its mask."


def _no_match(notes: dict[str, str], query: str, unchecked: list[str]) -> HiloError:
    hits = search_texts(notes, query, limit=3)
    closest = ", ".join(f"{hit.path}:{hit.start_line}" for hit in hits)
    return HiloError(
        " ".join(["No note, handover or waiting message holds those words in that order.", *unchecked]),
        f"The closest lines are {closest}; name one to forget it." if hits else "`hilo search` finds a fact's place.",
    )
