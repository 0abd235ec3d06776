"""All of an agent's sources as one list: transcripts, exports and notes folders."""

from hilo.actions.conversations import sources
from hilo.actions.conversations.sources import Which
from hilo.actions.notes.folders.listing import folders_named, list_folders, pause_folders, remove_folder
from hilo.capture.sources import Source
from hilo.errors import HiloError, UsageError
from hilo.memory.agent import Agent
from hilo.memory.notes_folders.tree import load_all


def list_sources(agent: Agent) -> list[Source]:
    return sorted([*sources.list_sources(agent), *list_folders(agent)], key=lambda source: source.id)


def unlisted_sources(agent: Agent) -> list[str]:
    """Why the settings of some notes folders do not load. Those are not searched meanwhile."""
    return list(map(str, load_all(agent.tree)[1]))


def pause_source(agent: Agent, which: Which = None) -> list[Source]:
    folders = folders_named(agent, which)
    others = sources.pause_source(agent, which) if _means_others(agent, which, bool(folders)) else []
    return [*others, *pause_folders(agent, folders, is_paused=True)]


def resume_source(agent: Agent, which: Which = None, *, discard: bool = False) -> list[Source]:
    folders = folders_named(agent, which)
    others = sources.resume_source(agent, which, discard=discard) if _means_others(agent, which, bool(folders)) else []
    return [*others, *pause_folders(agent, [it for it in folders if it.settings.paused_at], is_paused=False)]


def remove_source(agent: Agent, which: Which = None) -> Source:
    folders = folders_named(agent, which)
    if len(folders) + _means_others(agent, which, bool(folders)) > 1:
        raise UsageError("Several sources fit.", "Name one by its number in `hilo source list`.")
    return remove_folder(agent, folders[0]) if folders else sources.remove_source(agent, which)


def _means_others(agent: Agent, which: Which, means_folders: bool) -> bool:
    """Whether the name is for sources of conversations to take, or to refuse."""
    others = sources.list_sources(agent)
    if not (means_folders or others) and folders_named(agent, None):
        raise HiloError(f"{agent.name} has no source {str(which)!r}.", "See `hilo source list`.")
    return not means_folders or any(which is None or str(which).lower() in (str(it.id), it.harness) for it in others)
