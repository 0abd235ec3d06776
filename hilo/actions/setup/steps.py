"""Carrying out a set-up's plan. Each step does only what is still missing, so a second go mends a first."""

from collections.abc import Iterator
from dataclasses import replace

from hilo.actions.agents.home_setup import init_home
from hilo.actions.agents.roster import add_agent
from hilo.actions.agents.settings import set_agent_settings
from hilo.actions.notes.index import Progress, refresh_conversations, refresh_index
from hilo.actions.projects.exclude import exclude_folder
from hilo.actions.setup.links import Link
from hilo.actions.setup.plan import Plan, consolidated_since, edits_for, keeps_history
from hilo.capture import routes, sources
from hilo.capture.lock import capture_lock
from hilo.capture.routes import Connected
from hilo.capture.sources import Source
from hilo.consolidate.connections.checks import check_connection
from hilo.errors import HiloError
from hilo.home import daemon_link, database, locks
from hilo.home.database import transaction
from hilo.home.files import make_folder
from hilo.home.layout import Home
from hilo.home.waiting import countdown, within
from hilo.hosts.settings import host_files
from hilo.index.embedders import disclosure
from hilo.index.local_embedder import LocalEmbedder
from hilo.memory.agent import Agent

# A network that drops packets gives no error, so the wait has to end by itself.
DOWNLOAD_SECONDS = 45
# Keywords find everything by then, so nobody should wait longer for meaning.
EMBEDDING_SECONDS = 10


def make_home(plan: Plan) -> None:
    init_home(plan.home)
    if plan.agent and plan.is_new_agent:
        add_agent(plan.home, plan.agent, settings=plan.changes)
    elif plan.agent and plan.changes:
        set_agent_settings(plan.home, [plan.agent], plan.changes)
    # The exclusions come before the hosts, so that no hook or capture ever sees those folders.
    for folder in plan.exclude:
        exclude_folder(plan.home, folder)


def make_link(home: Home, link: Link, all_history: bool) -> None:
    """Connect the host, and give it a source if it has none. No transcript is read."""
    agent, host, location = Agent.load(home, link.agent), link.host, link.location
    with locks.hold(home.lock_file("connect"), "connecting a host"):
        # Planned again: a running host rewrites its files while the owner reads the summary.
        host_files.apply(home, edits_for(home, link))
        with capture_lock(agent), database.connect(home) as db, transaction(db):
            there = Connected(agent.name, host.name, link.project)
            routes.connect(db, replace(there, moved_to=location.moved_to, settings_file=location.settings_file))
            known = link.its_among(every := sources.of_agent(db, agent.name))
            for source in known:
                if link.ended_with(source):
                    sources.resume(db, source, discard=False)
                    routes.own_source(db, host.name, link.project, source.id)
                if all_history and sources.is_active(db, source):
                    sources.save(db, agent.name, _with_history(agent, source))
            if not known and link.transcripts:
                if not link.transcripts.exists():
                    make_folder(link.transcripts)
                # A folder that the owner keeps from one host's source is not wanted from another's either.
                left_out = tuple(it for source in every for it in source.exclude)
                new = Source(0, host.name, link.transcripts, link.project, left_out, consolidated_since())
                saved, _ = sources.save(db, agent.name, _with_history(agent, new))
                routes.own_source(db, host.name, link.project, saved.id)


def download(model: LocalEmbedder) -> None:
    too_late = HiloError(f"The search model {model.name} is slow to download.", "`hilo index` goes on with it.")
    within(countdown(DOWNLOAD_SECONDS, too_late), model.prepare)


def embed(agent: Agent, progress: Progress) -> bool:
    """Index the notes and the newest conversations by meaning, unless the daemon does. False if some are left."""
    if agent.settings.on_main_node or disclosure(agent.settings):  # a remote embedder would cost money
        return True
    if daemon_link.ask(agent.home, "index", agent=agent.name) is not None:
        return True
    refresh_index(agent, progress=progress)
    return refresh_conversations(agent, seconds=EMBEDDING_SECONDS, progress=progress)


def doubts_about_connection(plan: Plan) -> Iterator[str]:
    """Try a connection that the owner has just chosen, without spending tokens."""
    if plan.agent and plan.takes_up_a_model:
        try:
            check_connection(Agent.load(plan.home, plan.agent))
        except HiloError as error:
            yield f"No notes will be written until the connection works. {error}"


def _with_history(agent: Agent, source: Source) -> Source:
    """The source with no start. What lies before its present one is held, so that no run pays for it unasked."""
    if not (source.since and keeps_history(agent)):
        return source
    return replace(source, since=None, hold_before=source.since)
