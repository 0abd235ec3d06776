"""Describing top-level folders, which makes them domains."""

import os
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.memory import memos, paths, reversal, revisions
from hilo.memory.changes import OWNER, Change, Draft
from hilo.memory.domains import INDEX_PAGE, description_in, domains_of, is_domain_page, with_description
from hilo.memory.history import ledger
from hilo.memory.memories import FOLDER as MEMORIES
from hilo.memory.memories import LESSONS
from hilo.memory.tree import ROOT_PREFIX, Tree, UnreadableNoteError
from hilo.memory.view import View

MAX_DESCRIPTION_CHARS = 500


@dataclass(frozen=True)
class Domain:
    name: str
    description: str | None  # None for a folder that is no domain
    notes: int  # contents pages aside


@dataclass(frozen=True)
class Described:
    name: str
    description: str | None
    revision: int | None  # None if nothing changed


def list_domains(view: View) -> list[Domain]:
    """Every top-level folder, with its description if it is a domain."""
    with database.connect(view.home) as db:
        revisions.recover(view.home, db, [view.tree.id])
    described, sizes = memos.kept(view.tree, "domains", lambda: _descriptions_and_sizes(view.tree))
    return [Domain(name, described.get(name), sizes[name]) for name in _folders(view.tree)]


def _descriptions_and_sizes(tree: Tree) -> tuple[dict[str, str], Counter[str]]:
    notes, pages = memos.listing(tree).notes, {}
    for path in filter(is_domain_page, notes):
        with suppress(UnreadableNoteError):  # `hilo index` and `hilo classify` report it
            pages[path] = tree.read(path) or ""
    return domains_of(pages), Counter(path.partition("/")[0] for path in notes if not paths.is_contents_page(path))


def add_domain(view: View, name: str, description: str) -> Described:
    """Make a folder a domain, or change a domain's description."""
    if len(description) > MAX_DESCRIPTION_CHARS:
        raise UsageError(f"The description is above {MAX_DESCRIPTION_CHARS} characters.", "Shorten it.")
    description = " ".join(description.split())
    if not re.search(r"\w", description) or re.search(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", description):
        raise UsageError("The description is empty or is not text.", "Say in a sentence what belongs in the domain.")
    folder = _folder(view.tree, name)
    if any(view.tree.masked(text) != text for text in (folder, description)):
        raise UsageError("The name or the description holds a credential.", "Nothing was changed; leave it out.")
    if re.search(r"[\[\]|#]", folder) or paths.is_markdown(folder):
        raise UsageError(f"Links could not name a folder {folder!r}.", "Leave out [, ], |, # and an ending of .md.")
    if not takes_notes(folder):
        raise UsageError(f"{folder}/ has a purpose of its own, so no note is filed there.", "Choose another name.")
    if os.path.lexists(place := view.tree.file(folder)) and not place.is_dir():
        raise HiloError(f"{folder} is a file.", "Choose another name.")
    return _describe(view, folder, description)


def remove_domain(view: View, name: str) -> Described:
    """Remove a domain's description. The folder and its notes stay."""
    return _describe(view, _folder(view.tree, name), "")


def takes_notes(folder: str) -> bool:
    from hilo.search.corpus import is_history

    return paths.folded(folder) not in (LESSONS, MEMORIES, ROOT_PREFIX.rstrip("/")) and not is_history(f"{folder}/")


def _describe(view: View, folder: str, description: str) -> Described:
    tree = view.tree
    with database.connect(view.home) as db, reversal.up_to_date(db, view) as trees:
        names = sorted(it for it in tree.list().notes if is_domain_page(it) and it.startswith(f"{folder}/"))
        pages = {path: ledger.kept_text(tree, path) for path in names or [f"{folder}/{INDEX_PAGE}"]}
        described = [path for path, text in pages.items() if description_in(text or "")]
        if not (described or description):
            raise HiloError(f"There is no domain {folder}.", "See `hilo domain list`.")
        changes = []
        for path in described or list(pages)[:1]:
            text = pages[path]
            if description_in(text or "") != description:
                after = with_description(f"# {folder}\n" if text is None else text, description)
                changes.append(Change(tree.id, path, text, after))
        for change in changes:
            reversal.require_credentials_kept(tree, change)
        summary = f"Described the domain {folder}." if description else f"Removed the domain {folder}."
        draft = Draft(OWNER, summary, changes, owner=view.agent.tree.id)
        return Described(folder, description or None, revisions.commit(db, trees, draft) if changes else None)


def _folder(tree: Tree, name: str) -> str:
    """A checked top-level folder name, spelled as on disk if the folder exists."""
    try:
        folder = paths.checked(name.strip())
    except paths.UnsafePathError as error:
        raise UsageError(error.cause, "Name a top-level folder, such as health.") from None
    if "/" in folder:
        raise UsageError(f"{folder} is not a top-level folder.", "Give one name, such as health.")
    alike = [it for it in _folders(tree) if paths.folded(it) == paths.folded(folder)]
    return alike[0] if alike and folder not in alike else folder


def _folders(tree: Tree) -> list[str]:
    entries = tree.memory.iterdir() if tree.memory.is_dir() else ()
    names = (it.name for it in entries if it.is_dir() and not it.is_symlink() and not it.name.startswith("."))
    return sorted(names, key=lambda name: (paths.folded(name), name))
