"""Access that was taken away after a backup stays away when that backup is restored."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing

from hilo.actions.agents.shares import remove_agents
from hilo.home import database
from hilo.home.computers import copy_tokens, list_computers
from hilo.home.layout import Home
from hilo.home.shares import load_shares
from hilo.memory.scopes import of_tree


def carry_over(old: Home, new: Home, with_tokens: bool) -> Iterator[str]:
    """Repeat the revocations, and yield a line for each. An agent that the restore brings back regains its shares."""
    # An older copy of the database would bring revoked tokens back.
    yield from unchecked_tokens(new, known=_of_computers(old, new) if with_tokens else ())
    before, restored, agents = load_shares(old), load_shares(new), old.agent_names()
    allowed = {share.root.relative_to(old.root): share.agents for share in (*before.workspaces, *before.users)}
    for share in (*restored.workspaces, *restored.users):
        still = allowed.get(share.root.relative_to(new.root), share.agents)
        if lost := [agent for agent in share.agents if agent in agents and agent not in still]:
            scope = of_tree(share.root.parent.name)
            remove_agents(new, scope, share.name, lost)
            yield f"{', '.join(lost)} lost the {scope} {share.name} after this backup, and that stays so."


def unchecked_tokens(new: Home, known: Collection[str] = ()) -> Iterator[str]:
    if live := [it.name for it in list_computers(new) if not it.revoked_at and it.name not in known]:
        yield f"The tokens of {', '.join(live)} work as they did at this backup. Revoke again any that you did since."


def _of_computers(old: Home, new: Home) -> set[str]:
    """Keep tokens as they were just now, so that a revoked or replaced one stays dead. Returns the computers' names."""
    try:
        source = database.read_only(old.database_file)
    except sqlite3.Error:
        return set()
    with closing(source), database.connect(new) as db:
        return copy_tokens(source, db, new.agent_names())
