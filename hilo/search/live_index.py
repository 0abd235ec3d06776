"""A tree's passages as they are right now: its snapshot, overlaid with the notes that have changed since."""

from contextlib import suppress
from dataclasses import replace

from hilo.errors import HiloError
from hilo.index import vectors
from hilo.index.embedders import Embedder, edition
from hilo.index.snapshot import Snapshot, outdated, recipe, snapshot_file
from hilo.index.writer import in_memory, update_notes
from hilo.memory.folders import NotesUnavailableError
from hilo.memory.scopes import labelled
from hilo.memory.tree import Listing, Tree, change_mark
from hilo.search.corpus import Corpus, Stretch
from hilo.search.segment import Segment
from hilo.search.watch import Watch

# Reading more than this anew in every process would be slow, so the search saves its work as a snapshot.
_MANY_NOTES, _MANY_BYTES = 100, 200_000
_EMBEDDED_BY_A_SEARCH = 32


class LiveIndex:
    """One tree's snapshot and its overlay of changed notes. Not safe for several threads at once."""

    def __init__(self, tree: Tree, embedder: Embedder | None, watch: bool) -> None:
        self._tree, self._embedder = tree, embedder
        self._watch = Watch(tree) if watch else None
        self._edition: str | None = None
        self._listing: Listing | None = None
        self._unavailable: list[str] = []
        self._file_mark: str | None = None
        self._damaged_mark: str | None = None
        self._snapshot: Snapshot | None = None
        self._saved: Segment | None = None
        self._overlay = in_memory()
        self._corpus: Corpus | None = None

    @property
    def model(self) -> str | None:
        """The edition of the embedder whose vectors the snapshot holds."""
        return self._snapshot.about.model if self._snapshot else None

    @property
    def vectors_fit(self) -> bool:
        """Whether the snapshot's vectors are from this embedder, as of the last look."""
        return self._edition is not None and self._edition == self.model

    @property
    def is_damaged(self) -> bool:
        """Whether a search has run into damage in the file that is now the snapshot."""
        return self._file_mark is not None and self._file_mark == self._damaged_mark

    @property
    def problems(self) -> list[str]:
        unlisted = [labelled(self._tree.scope, it) for it in self._listing.problems] if self._listing else []
        return self._unavailable + unlisted + (self._corpus.problems if self._corpus is not None else [])

    def current(self, look: bool = True) -> Corpus:
        """The tree's passages now or, without `look`, as they were last seen."""
        if self._corpus is not None and not look:
            return self._corpus
        # The corpus is unset while the work lasts, so that after an error nothing stale is trusted.
        corpus, self._corpus = self._corpus, None
        listing = self._listing
        # An empty listing is never trusted, because mounting the notes' disk raises no file event.
        if self._watch is None or self._watch.may_have_changed() or not (listing and listing.notes) or corpus is None:
            listing = self._list()
        loaded, self._edition = self._edition, edition(self._embedder) if self._embedder else None
        if self._reopen() or listing != self._listing or corpus is None or loaded != self._edition:
            try:
                corpus = self._build(listing)
            except NotesUnavailableError:  # its disk went while the notes were read
                self._overlay = in_memory()  # the old one is half written
                corpus = self._build(listing := self._list())
        self._listing, self._corpus = listing, corpus
        return corpus

    def distrust_snapshot(self) -> None:
        """Go on without the snapshot until another takes its place."""
        self._damaged_mark = self._file_mark
        self._forget()

    def close(self) -> None:
        """Release the snapshot and the watch. A search under way in another thread reopens what it needs."""
        self._forget()
        self._file_mark = None
        if self._watch:
            self._watch.close()
            self._watch = None

    def _list(self) -> Listing:
        """The tree's notes. Any tree but the agent's is listed as empty while out of reach, and the rest searched."""
        self._unavailable = []
        try:
            return self._tree.list()
        except NotesUnavailableError as error:
            if self._tree.scope == "agent":
                raise
            self._unavailable = [str(error)]
            return Listing()

    def _forget(self) -> None:
        if self._snapshot:
            self._snapshot.close()
        self._overlay.close()
        self._overlay = in_memory()
        self._snapshot = self._saved = self._corpus = None

    def _reopen(self) -> bool:
        try:
            status = snapshot_file(self._tree).stat()
            mark = f"{status.st_ino}:{change_mark(status)}"
        except OSError:
            mark = None
        if mark == self._file_mark:
            return False
        self._forget()
        self._file_mark, self._snapshot = mark, Snapshot.open(self._tree)
        if self._snapshot and self._snapshot.about.recipe != recipe(self._tree):
            self._forget()
        return True

    def _changed(self, listing: Listing) -> set[str]:
        return outdated(self._snapshot.marks if self._snapshot else {}, listing.notes)

    def _build(self, listing: Listing) -> Corpus:
        changed = self._changed(listing)
        sizes = [int(listing.notes[path].partition(":")[0]) for path in changed if path in listing.notes]
        if (len(sizes) > _MANY_NOTES or sum(sizes) > _MANY_BYTES) and not self.is_damaged:
            self._save_keywords()
            changed = self._changed(listing)
        wanted = {path: listing.notes[path] for path in changed if path in listing.notes}
        held = dict(self._overlay.execute("SELECT path, mark FROM notes"))
        update_notes(self._overlay, self._tree, outdated(held, wanted), wanted)
        if wanted:
            self._embed_overlay()
        if self._saved is None:
            self._saved = Segment(self._snapshot.db if self._snapshot else in_memory())
        saved = Stretch(self._saved, self._tree.scope, changed, self.vectors_fit, self._tree.project)
        return Corpus([saved, replace(saved, segment=Segment(self._overlay), superseded=())])

    def _save_keywords(self) -> None:
        from hilo.index.indexer import refresh

        # If an indexer is at work or the disk refuses, the overlay gives the same answers, only later.
        with suppress(HiloError):
            refresh(self._tree, None, wait=0)
        self._reopen()

    def _embed_overlay(self) -> None:
        if not (self._snapshot and self._embedder and self.vectors_fit):
            return
        vectors.reuse(self._overlay, self._snapshot.db, vectors.unembedded(self._overlay))
        wanted = vectors.unembedded(self._overlay)
        if self._embedder.is_local and 0 < len(wanted) <= _EMBEDDED_BY_A_SEARCH:
            with suppress(HiloError):  # embedding the query will fail in the same way, and say so
                made = vectors.packed(self._embedder.embed(list(wanted)))
                vectors.store(self._overlay, wanted, zip(wanted, made, strict=True))
