"""Access that was taken away after a backup stays away when that backup is restored."""

from collections.abc import Iterator

from hilo.actions.shares import remove_agents
from hilo.home.layout import Home
from hilo.home.shares import load_shares
from hilo.memory.scopes import of_tree


def carry_over(old: Home, new: Home) -> Iterator[str]:
    """Yields what it did. An agent that the restore brings back gets its shares back too."""
    before, restored, agents = load_shares(old), load_shares(new), old.agent_names()
    allowed = {share.root.relative_to(old.root): share.agents for share in (*before.workspaces, *before.users)}
    for share in (*restored.workspaces, *restored.users):
        still = allowed.get(share.root.relative_to(new.root), share.agents)
        if lost := [agent for agent in share.agents if agent in agents and agent not in still]:
            scope = of_tree(share.root.parent.name)
            remove_agents(new, scope, share.name, lost)
            yield f"{', '.join(lost)} lost the {scope} {share.name} after this backup, and that stays so."
