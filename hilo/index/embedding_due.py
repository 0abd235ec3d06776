"""What a refresh would send to the embedder, worked out without changing the index."""

from contextlib import closing

from hilo.home.settings import AgentSettings
from hilo.index.embedders import chosen_edition
from hilo.index.parsing import read_note
from hilo.index.passages import gist, passages
from hilo.index.snapshot import PLACE_BITS, Snapshot, digest, outdated, recipe
from hilo.memory import memos
from hilo.memory.tree import Tree

_UNEMBEDDED = (
    "SELECT DISTINCT path FROM notes JOIN passages ON notes.id = passages.id >> ?"
    " WHERE passages.id NOT IN (SELECT id FROM vectors)"
)


def texts_to_embed(tree: Tree, settings: AgentSettings) -> set[str]:
    """The passages that have no vector of the chosen model. An interrupted refresh may have some of them already."""
    listed = memos.listing(tree).notes
    if (snapshot := Snapshot.open(tree)) is None:
        return _texts(tree, set(listed))
    with closing(snapshot):
        about, db = snapshot.about, snapshot.db
        if about.model != chosen_edition(settings):
            return _texts(tree, set(listed))
        paths = outdated(snapshot.marks if about.recipe == recipe(tree) else {}, listed)
        if about.unembedded:
            paths |= {path for (path,) in db.execute(_UNEMBEDDED, (PLACE_BITS,))}
        has_vector = "SELECT 1 FROM vectors WHERE digest = ?"
        texts = _texts(tree, paths & listed.keys())
        return {text for text in texts if not db.execute(has_vector, (digest(text),)).fetchone()}


def _texts(tree: Tree, paths: set[str]) -> set[str]:
    return {gist(it.text) for path in paths for it in passages(path, read_note(tree, path)[0])}
