"""Which project an explicit memory or a standing agreement is saved for."""

from hilo.capture.projects import chosen_or_general, settled
from hilo.errors import UsageError
from hilo.memory.changes import OWNER
from hilo.memory.projects.catalog import Project
from hilo.memory.view import View


def for_memory(view: View, text: str, named: str | None, general: bool, author: str) -> Project | None:
    """The named project, else the one that the caller works in, unless the memory is about the owner.

    What is put into a workspace's or a user's tree is meant for all who share that, so it gets no label unasked.
    """
    if named or general:
        return _as_told(view, named, general, author)
    if (here := settled(view).project) is None or view.tree.scope != "agent":
        return None
    from hilo.rules.about_owner import is_about_owner

    return None if is_about_owner(text) else here


def for_agreement(view: View, text: str, named: str | None, general: bool, author: str) -> Project | None:
    """The named project, else none. Only the owner may put a rule for "this repo" into the profile."""
    if named or general:
        return _as_told(view, named, general, author)
    if author == OWNER or (here := settled(view).project) is None:
        return None
    from hilo.rules.about_owner import names_this_place

    return here if names_this_place(text) else None


def _as_told(view: View, named: str | None, general: bool, author: str) -> Project | None:
    if named and general:
        raise UsageError("A memory is either general or one project's.", "Nothing was saved; leave out one of the two.")
    if author != OWNER:
        view = settled(view)  # only the owner may save anything from an excluded project
    return chosen_or_general(view, named) if named else None
