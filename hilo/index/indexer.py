"""Bringing a tree's snapshot up to date with its notes."""

import sqlite3
from collections.abc import Mapping
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from datetime import datetime

from hilo.errors import HiloError
from hilo.home import locks
from hilo.home.files import make_folder
from hilo.home.settings import AgentSettings
from hilo.index.embedders import Embedder, chosen_edition, edition, settings_for
from hilo.index.snapshot import Snapshot, is_damage, outdated, recipe, snapshot_file
from hilo.index.staging import Staging, staging_file
from hilo.index.vectors import Journal, Progress, discard_journal, drop_all, reuse, unembedded
from hilo.index.writer import update_notes
from hilo.memory import memos
from hilo.memory.tree import Listing, Tree, change_mark

# With more than this to embed, the new text is published first, so that keyword search need not wait for vectors.
_LONG_EMBEDDING = 1_000


@dataclass(frozen=True)
class IndexResult:
    passages: int
    embedded: int  # texts that the embedder was asked for
    reused: int  # passages that got their vector without it
    published: bool
    warnings: list[str] = field(default_factory=list)
    embedder_error: str | None = None  # also among the warnings; keywords are up to date all the same


@dataclass(frozen=True)
class Freshness:
    built_at: datetime | None  # None if there is no usable snapshot
    passages: int
    changed_notes: int  # added, edited or deleted since
    vectors_fit: bool  # every passage has a vector of the chosen model, or semantic search is off

    @property
    def exists(self) -> bool:
        return self.built_at is not None

    @property
    def is_current(self) -> bool:
        return self.exists and not self.changed_notes and self.vectors_fit


def freshness(tree: Tree, settings: AgentSettings) -> Freshness:
    return memos.kept(tree, "freshness", lambda: _freshness(tree, settings), (snapshot_mark(tree), settings))


def snapshot_mark(tree: Tree) -> str | None:
    """A string that changes whenever a snapshot is published. None if there is none."""
    with suppress(OSError):
        return change_mark(snapshot_file(tree).stat())
    return None


def _freshness(tree: Tree, settings: AgentSettings) -> Freshness:
    listing, settings = memos.listing(tree), settings_for(tree, settings)
    if (snapshot := Snapshot.open(tree)) is None:
        return Freshness(None, 0, len(listing.notes), not settings.semantic)
    with closing(snapshot):
        about = snapshot.about
        changed = listing.within_reach(outdated(snapshot.marks if about.recipe == recipe(tree) else {}, listing.notes))
        fit = not settings.semantic or (about.model == chosen_edition(settings) and not about.unembedded)
        return Freshness(datetime.fromisoformat(about.built_at), about.passages, len(changed), fit)


def refresh(
    tree: Tree, embedder: Embedder | None, *, rebuild: bool = False, progress: Progress | None = None, wait: float = 600
) -> IndexResult:
    """Publish a snapshot of the notes as they are, unless the present one is just that.

    With no embedder, the vectors of unchanged text are kept. `rebuild` reads and embeds everything anew.
    `progress` hears how many of the texts to embed are done. `wait` is for another process's refresh, in seconds.
    """
    if not tree.root.is_dir():
        raise HiloError(f"There is no folder {tree.root} to index.", "See `hilo agent list`.")
    try:
        make_folder(tree.runtime)
        with locks.hold(tree.runtime / "index.lock", f"indexing {tree.id}", wait):
            try:
                return _refresh(tree, embedder, rebuild, progress)
            except sqlite3.DatabaseError as error:
                if rebuild or not is_damage(error):
                    raise
                return _refresh(tree, embedder, True, progress)
            finally:
                staging_file(tree).unlink(missing_ok=True)  # ours, or that of a refresh that was killed
    except (OSError, sqlite3.Error) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise HiloError(
            f"Cannot write the index in {tree.runtime}: {reason}.",
            "Check the disk's free space and the folder's permissions, then run `hilo index`.",
        ) from None


def summed(results: Mapping[Tree, IndexResult]) -> IndexResult:
    each = results.values()
    return IndexResult(
        passages=sum(it.passages for it in each),
        embedded=sum(it.embedded for it in each),
        reused=sum(it.reused for it in each),
        published=any(it.published for it in each),
        warnings=[
            warning if tree.scope == "agent" else f"In {tree.id}: {warning}"
            for tree, result in results.items()
            for warning in result.warnings
        ],
        embedder_error=next((it.embedder_error for it in each if it.embedder_error), None),
    )


def _refresh(tree: Tree, embedder: Embedder | None, rebuild: bool, progress: Progress | None) -> IndexResult:
    listing = tree.list()
    with ExitStack() as stack:
        if previous := Snapshot.open(tree):
            stack.callback(previous.close)
        reusable = None if rebuild else previous
        base = reusable if reusable and reusable.about.recipe == recipe(tree) else None
        model = reusable.about.model if reusable else None
        changed = listing.within_reach(outdated(base.marks if base else {}, listing.notes))
        vectors_fit = embedder is None or edition(embedder) == model
        if base and not changed and vectors_fit and (embedder is None or not base.about.unembedded):
            if embedder:
                discard_journal(tree.runtime)  # of a rebuild that was given up
            return _result(tree, listing, published=False)

        staging = stack.enter_context(closing(Staging(tree, from_snapshot=base is not None)))
        update_notes(staging.db, tree, changed, listing.notes)
        if reusable and model:
            reuse(staging.db, reusable.db, unembedded(staging.db))
        has_news = base is None or bool(changed)
        if embedder is None:
            staging.publish(model)
            return _result(tree, listing, published=True)

        wanted = unembedded(staging.db, all_of_them=not vectors_fit)
        if has_news and len(wanted) > _LONG_EMBEDDING and not (rebuild and previous):
            staging.publish(model, go_on=True)
            has_news = False
        journal = stack.enter_context(closing(Journal(tree, embedder)))
        try:
            journal.embed(wanted, progress)
        except HiloError as error:
            if rebuild and previous:
                raise
            if has_news:
                staging.publish(model)
            return _result(tree, listing, staging.published, journal.embedded, str(error))
        if not vectors_fit:
            drop_all(staging.db)
        reuse(staging.db, journal.db, wanted)
        staging.publish(edition(embedder))
        journal.discard()
        return _result(tree, listing, True, journal.embedded)


def _result(tree: Tree, listing: Listing, published: bool, embedded: int = 0, error: str | None = None) -> IndexResult:
    with closing(Snapshot(snapshot_file(tree))) as snapshot:
        about, warnings = snapshot.about, listing.problems + listing.skipped + _problems(snapshot.db)
    if error:
        warnings.append(f"Only keywords were indexed. {error}")
    reused = 0 if error else about.passages - about.unembedded - embedded
    return IndexResult(about.passages, embedded, reused, published, warnings, error)


def _problems(db: sqlite3.Connection) -> list[str]:
    return [problem for (problem,) in db.execute("SELECT problem FROM notes WHERE problem NOT NULL ORDER BY path")]
