"""Giving some lines of a note to another project, or making them general."""

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from textwrap import dedent

from hilo.actions.projects.assign import destination, require_not_for_every_session
from hilo.consolidate.overlay import Overlay
from hilo.consolidate.project_pages import ALL_PROJECTS, link_project_notes
from hilo.errors import UsageError
from hilo.home import database
from hilo.memory import memories, memos, paths, reversal, revisions
from hilo.memory.changes import PROJECT, Change, Draft
from hilo.memory.etags import require_current
from hilo.memory.folders import holding
from hilo.memory.history import ledger
from hilo.memory.history.diffs import NoteChange, described
from hilo.memory.link_repair import Mender
from hilo.memory.projects import labels
from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.projects.relabelling import with_label
from hilo.memory.references import Located, existing_note, line_range
from hilo.memory.tree import CONTENTS_PAGE, PROFILE, Tree
from hilo.text import conflicts, lines
from hilo.text.lines import plain
from hilo.text.link_syntax import links_in, rewritten
from hilo.text.markdown import Block, blocks


@dataclass(frozen=True)
class Moved:
    project: str  # its name, or `general`
    path: str  # of the note that then holds the lines
    notes: list[NoteChange]
    revision: int | None = None  # None until it is done


def move(
    target: Located,
    name_or_folder: str,
    *,
    etag: str | None = None,
    dry_run: bool = False,
    approve: Callable[[Moved], None] = lambda preview: None,
) -> Moved:
    """Lines go to the project's note of the same name. A memory or a whole note stays where it is, with a new label.

    `approve` is called under the tree's lock, so it may compare and must not ask.
    """
    view, tree, project = target.view, target.view.tree, destination(target.view, name_or_folder)
    name = project.name if project else labels.GENERAL
    with database.connect(view.home) as db, reversal.up_to_date(db, view) as trees:
        path, projects = existing_note(tree, target.path)[0], Projects.load(db)
        require_current(tree, path, etag)
        before = ledger.kept_text(tree, path) or ""
        held = labels.labels_by_line(path, plain(before))
        present = held.labels if target.start_line is None else [held.at(max(target.start_line, 1))]
        if all(it.project(projects) == project for it in present):
            raise UsageError(f"That is {f'in {name}' if project else name} already.", "Choose another project.")
        if target.start_line is None or memories.parse(before):
            require_not_for_every_session(tree, path)
            changes = [Change(tree.id, path, before, with_label(before, name))]
        else:
            changes = _carried(tree, replace(target, path=path), before, project, projects)
        for change in changes:
            reversal.require_credentials_kept(tree, change)
        preview = Moved(name, changes[min(1, len(changes) - 1)].path, list(map(described, changes)))
        if dry_run:
            return preview
        approve(preview)
        draft = Draft(PROJECT, f"Moved {target.place} to {name}.", changes, owner=view.agent.tree.id)
        return replace(preview, revision=revisions.commit(db, trees, draft))


def _carried(tree: Tree, source: Located, before: str, project: Project | None, projects: Projects) -> list[Change]:
    """The changes to the note that is left, to the one that gains the lines, and to contents pages, in that order."""
    path, left, taken = source.path, *_cut(source, plain(before))
    for goal in (_as_spelled(tree, it) for it in _homes(tree, path, project, projects)):
        held = ledger.kept_text(tree, goal)
        gained = _appended(plain(held or f"# {_title(goal, project)}\n"), _with_links_mended(tree, path, goal, taken))
        # A note's front matter, or its last section, may name another project than its folder does.
        label = labels.labels_by_line(goal, gained).at(gained.count("\n"))
        if goal != path and label.project(projects) == project and not memories.parse(gained):
            break
    pages = [CONTENTS_PAGE, ALL_PROJECTS, labels.contents_page_of(project)] if project else []
    texts = {it: ledger.kept_text(tree, it) for it in (_as_spelled(tree, page) for page in pages)} | {goal: held}
    overlay = Overlay(tree, {it: text for it, text in texts.items() if text is not None})
    overlay.notes[goal] = gained
    link_project_notes(overlay, projects)
    others = sorted(overlay.changes(), key=lambda it: it.path != goal)
    return [Change(tree.id, path, before, lines.in_style_of(before, left)), *others]


def _cut(source: Located, note: str) -> tuple[str, str]:
    """The note without the blocks that the lines are in, and those blocks. An item takes its sub-items along."""
    every = lines.without_ends(note)
    first, last = line_range(source.path, len(every), source.start_line, source.end_line)
    if paths.is_contents_page(source.path):
        raise UsageError(f"{source.path} is a contents page.", "Move the note that its line leads to.")
    if conflicts.touches(conflicts.spans(note), first, last):
        raise UsageError("A merge left two versions of those lines.", "Keep one first: see `hilo review`.")
    touched = [it for it in blocks(note) if it.first < last and it.last >= first - 1 and it.kind != "FrontMatter"]
    if all(it.kind == "Heading" for it in touched):
        raise UsageError("Those lines state nothing.", "Name a bullet, a paragraph or a table's row.")
    whole = touched if len(touched) > 1 else [_innermost(touched[0], first - 1, last - 1)]
    start, end = whole[0].first, whole[-1].last + 1
    head: list[str] = []
    if touched[0].kind == "Table" and len(touched) == 1 and first - 1 >= start + 2:
        head, start, end = every[start : start + 2], first - 1, min(last, end)
    while not every[end - 1].strip():
        end -= 1
    taken = dedent("\n".join([*head, *every[start:end]]))
    if not every[start - 1].strip() and not "".join(every[end : end + 1]).strip():
        start = max(start - 1, 0)  # or two blank lines would be left
    return "".join(f"{it}\n" for it in [*every[:start], *every[end:]]), taken


def _innermost(block: Block, first: int, last: int) -> Block:
    inner = next((it for it in block.children if it.kind == "Item" and it.first <= first and last <= it.last), None)
    return _innermost(inner, first, last) if inner else block


def _homes(tree: Tree, path: str, project: Project | None, projects: Projects) -> Iterator[str]:
    """The notes that might take the lines, the fittest first. Standing instructions stay such."""
    folder = f"{labels.folder_of(project)}/" if project else ""
    own = labels.without_project_name(path, projects)
    if path == tree.root_note_path(PROFILE) or (own != path and own.casefold() == "instructions.md"):
        if project:
            yield labels.instructions_of(project)
        elif tree.scope == "agent":  # a shared tree has no profile
            yield tree.root_note_path(PROFILE)
    else:
        yield folder + own.removeprefix(f"{labels.FOLDER}/")
    yield f"{folder}facts.md"
    yield from (f"{folder}facts-{number}.md" for number in count(2))


def _as_spelled(tree: Tree, path: str) -> str:
    """The path in the letter case of the folders and the note that exist."""

    def spellings() -> dict[str, str]:
        notes = memos.listing(tree).notes
        return {paths.folded(it): it for it in (*holding(notes), *notes)}

    known, spelled = memos.kept(tree, "spellings", spellings), ""
    for part in path.replace("/", "/\0").split("\0"):
        spelled = known.get(paths.folded(spelled + part), spelled + part)
    return spelled


def _with_links_mended(tree: Tree, path: str, goal: str, text: str) -> str:
    if not (links := links_in(text)):
        return text
    mends = Mender(tree, memos.listing(tree).notes, {path: goal}).mends(path, text, links)
    return rewritten(text, ((it.link, it.spelling) for it in mends))


def _title(path: str, project: Project | None) -> str:
    stem = posixpath.splitext(posixpath.basename(path))[0].replace("-", " ").replace("_", " ").capitalize()
    return f"{stem} for {project.name}" if project else stem


def _appended(note: str, text: str) -> str:
    note = note.rstrip("\n")
    is_one_list = text.startswith("- ") and note.rpartition("\n")[2].startswith(("- ", "  "))
    return f"{note}\n{text}\n" if is_one_list else f"{note}\n\n{text}\n"
