"""ETags: proof that whoever changes a note has read it as it is now."""

import hashlib

from hilo.errors import HiloError
from hilo.memory.scopes import labelled
from hilo.memory.tree import Tree


class StaleError(HiloError):
    def __init__(self, path: str, text: str) -> None:
        self.details, self.etag = text, etag_of(text)
        super().__init__(
            f"{path} has changed since it was read, so nothing was changed.",
            f"Work from its current text, whose ETag is {self.etag}.",
        )


def etag_of(text: str) -> str:
    """The ETag of a note's text as `Tree.read` gives it."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def require_current(tree: Tree, path: str, etag: str | None) -> None:
    """Raise if the note no longer has this ETag. The caller holds the tree's lock."""
    text = tree.read(path) or ""
    if etag is not None and etag.strip(' "').lower() != etag_of(text):
        raise StaleError(labelled(tree.scope, path), text)
