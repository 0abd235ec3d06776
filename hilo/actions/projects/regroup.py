"""Renaming a project, or merging one into another. The notes of every tree follow, in one revision."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from unicodedata import normalize

from hilo.capture.projects import chosen
from hilo.consolidate import late_labels
from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.home.database import Database
from hilo.memory import purged, reversal, revisions
from hilo.memory.changes import PROJECT, Cell, Change, Draft
from hilo.memory.history.ledger import readable_notes
from hilo.memory.moves import Mover
from hilo.memory.paths import folded, spelled_as_in
from hilo.memory.projects import labels, names, registry
from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.projects.relabelling import can_be_joined, joined, with_label
from hilo.memory.tree import Tree
from hilo.memory.view import View


@dataclass(frozen=True)
class Regrouped:
    old_name: str
    name: str
    notes_moved: int = 0
    notes_relabelled: int = 0
    links_mended: int = 0
    # For each note that stays where it is, and why. It keeps its project.
    warnings: list[str] = field(default_factory=list)
    revision: int | None = None


def rename(view: View, name_or_folder: str, new_name: str, *, dry_run: bool = False) -> Regrouped:
    project, name = _on_record(view, name_or_folder), normalize("NFC", new_name.strip())
    if not names.is_safe(name) or view.tree.masked(name) != name:
        raise UsageError(
            f"{view.tree.masked(name)[:80]!r} cannot be a project's name.",
            f"Use up to {names.MAX_CHARS} letters, digits, dots, dashes and underscores, and not `{labels.GENERAL}`.",
        )
    with database.connect(view.home) as db:
        if purged.Purged.load(db).is_in(name):
            raise UsageError("That name holds purged text.", "Choose another.")

        def cells() -> list[Cell]:
            if (holder := Projects.load(db).named(name)) and holder.name.casefold() == name.casefold():
                # On a Mac's disk, the two folders would be one.
                same = "To change only its letter case, rename it to something else first."
                raise UsageError(
                    f"There is a project named {holder.name} already.",
                    same if holder == project else f"`hilo project merge {project.name} {holder.name}` joins the two.",
                )
            return registry.renaming(project, name)

        summary = f"Renamed the project {project.name} to {name}."
        return _regroup(db, view, project, replace(project, name=name), cells, summary, dry_run)


def merge(view: View, name_or_folder: str, into: str, *, dry_run: bool = False) -> Regrouped:
    project, kept = _on_record(view, name_or_folder), _on_record(view, into)
    if project.id == kept.id:
        raise UsageError(f"Those are one project already, {kept.name}.", "`hilo project list` shows the projects.")
    if project.excluded != kept.excluded:
        off, on = (project, kept) if project.excluded else (kept, project)
        raise HiloError(
            f"{off.name} is excluded and {on.name} is not.",
            f"First run `hilo project exclude {on.name}` or `hilo project include {off.name}`.",
        )
    with database.connect(view.home) as db:
        summary = f"Merged the project {project.name} into {kept.name}."
        return _regroup(db, view, project, kept, lambda: registry.merging(project, kept), summary, dry_run)


def _on_record(view: View, name_or_folder: str) -> Project:
    with database.connect(view.home) as db:
        late_labels.catch_up(view.home, db)
    if not (project := chosen(view, name_or_folder, of_anyone=True)).id:
        raise UsageError(f"{name_or_folder[:200]} is excluded, and is no project.", "See `hilo project list`.")
    return project


def _regroup(
    db: Database, view: View, old: Project, new: Project, cells: Callable[[], list[Cell]], summary: str, dry_run: bool
) -> Regrouped:
    """`cells` is called once the trees are locked, which keeps any other rename or merge out."""
    with revisions.writing(view.home, db, view.home.tree_ids()) as trees:
        purged.require_finished(db)
        projects, done, changes = Projects.load(db), Regrouped(old.name, new.name), list[Change]()
        reversal.require_same((old.name, new.id), (projects.by_id[old.id].name, projects.by_id[new.id].id))
        its_cells = cells()
        for tree in trees.values():
            done, its_changes = _in_tree(db, tree, projects, old, new, done)
            changes += its_changes
        if dry_run:
            return done
        draft = Draft(PROJECT, summary, changes, cells=its_cells, owner=view.agent.tree.id)
        kept_names = (old.name, new.name) if old.id == new.id else ()
        revision = revisions.commit(db, trees, draft, lambda _: registry.keep_names(db, old, *kept_names))
        for tree in trees.values():
            reversal.drop_empty_folders(tree, changes)
    return replace(done, revision=revision)


def _in_tree(
    db: Database, tree: Tree, projects: Projects, old: Project, new: Project, so_far: Regrouped
) -> tuple[Regrouped, list[Change]]:
    notes, unread = readable_notes(db, tree)
    mover = Mover(tree, notes, purged.Purged.load(db), joined)
    plan = mover.plan(notes, _new_paths(notes, projects, old, new))
    changes, relabelled = {it.path: it for it in plan.changes}, 0
    for path, text in (notes | {it.path: it.after for it in plan.changes}).items():
        if text is None:
            continue
        if bears_old := projects.named(labels.label_of(path, text).in_front_matter) == projects.get(old.id):
            relabelled += 1
        after = with_label(text, new.name) if bears_old else text
        if (after := _with_new_name(path, after, old, new) if plan.moves else after) != text:
            changes[path] = Change(tree.id, path, notes.get(path), after)
    where = "" if tree.scope == "agent" else f"In {tree.id}: "
    warnings = [*unread, *(f"{path} stays where it is. {why}" for path, why in plan.refused.items())]
    done = replace(
        so_far,
        notes_moved=so_far.notes_moved + len(plan.moves),
        notes_relabelled=so_far.notes_relabelled + relabelled,
        links_mended=so_far.links_mended + plan.links_mended,
        warnings=[*so_far.warnings, *(where + it for it in warnings)],
    )
    return done, [it for it in changes.values() if it.before != it.after]


def _new_paths(notes: dict[str, str], projects: Projects, old: Project, new: Project) -> dict[str, str]:
    """Where each note of the old folder goes. One that cannot join its namesake there goes into a subfolder."""
    wanted, folder = {}, labels.folder_of(new)
    own_pages = {folded(it) for it in (labels.contents_page_of(new), labels.instructions_of(new))}
    for path, text in notes.items():
        is_in_old = projects.named(labels.label_of(path, "").of_folder) == projects.get(old.id)
        if is_in_old and (goal := spelled_as_in(f"{folder}/{(rest := path.split('/', 2)[2])}", notes)) != path:
            fits = goal not in notes or folded(goal) in own_pages or can_be_joined(text)
            wanted[path] = goal if fits else f"{folder}/{old.name}/{rest}"
    return wanted


def _with_new_name(path: str, text: str, old: Project, new: Project) -> str:
    """The two contents pages that name a project, with its new name and with one entry for it."""
    was = re.escape(old.name)
    if folded(path) == folded(labels.contents_page_of(new)):
        return re.sub(rf"\A(\ufeff?# ){was}(?=\r?\n)", rf"\g<1>{new.name}", text)
    if folded(path) != folded(f"{labels.FOLDER}/INDEX.md"):
        return text
    if f"[{new.name}](" in text:
        text = re.sub(rf"(?m)^- \[{was}\]\([^)\n]*\)\r?\n", "", text)
    return text.replace(f"[{old.name}](", f"[{new.name}](")
