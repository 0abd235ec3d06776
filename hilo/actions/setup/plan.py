"""All that a set-up would read and change. Planning changes nothing, and needs no home."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from hilo import clock
from hilo.actions.agents.connection_change import implied_by_connection
from hilo.actions.agents.roster import check_name
from hilo.actions.setup import history
from hilo.actions.setup.links import Earlier, Link, links_for
from hilo.actions.setup.offers import Offer, offer_of, offers_for
from hilo.capture.messages import Estimate, pending_size
from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.home.files import read_text
from hilo.home.layout import Home
from hilo.home.settings import AgentSettings, NodeSettings, agent_settings, node_settings
from hilo.home.settings_file import with_changes, written_values
from hilo.hosts.settings.host_files import Edit
from hilo.index.local_embedder import LocalEmbedder
from hilo.memory.agent import Agent
from hilo.memory.tree import Tree

# The manual's examples use this name too, so they can be copied as they stand.
FIRST_AGENT = "scout"


@dataclass(frozen=True)
class Reading:
    """A folder of transcripts that a link's sources read."""

    folder: Path
    transcripts: int
    bytes: int
    # What was said before this stays out.
    since: datetime | None


@dataclass(frozen=True)
class PlannedLink:
    link: Link
    # The files that would get Hilo's entries.
    files: list[Path]
    readings: list[Reading]
    # What the last days would add to the messages that wait for a run.
    recent: Estimate
    warnings: list[str]


@dataclass(frozen=True)
class Plan:
    home: Home
    # The agent that gets new hosts, and the settings asked for it. None where there are several and none is named.
    agent: str | None
    is_new_agent: bool
    changes: Mapping[str, str]
    # Every agent concerned, with the settings that it would have.
    agents: Mapping[str, Agent]
    links: list[PlannedLink]
    exclude: Sequence[Path]
    # Whether sources that have a start lose it. The owner may have set one to keep earlier sessions out.
    all_history: bool
    # For each agent of this computer, its connection. Only a new one has a choice, and the first is the default.
    offers: Mapping[str, list[Offer]]
    downloads: list[LocalEmbedder]
    left: list[str]
    problems: list[str]

    @property
    def choices(self) -> list[Offer]:
        return self.offers[self.agent] if self.agent and self.is_new_agent else []

    @property
    def takes_up_a_model(self) -> bool:
        return self.changes.get("connection", "extractive").lower() != "extractive"

    def choosing(self, offer: Offer) -> "Plan":
        assert self.agent
        changes, offers = {**self.changes, "connection": offer.connection}, {**self.offers, self.agent: [offer]}
        return replace(self, changes=changes, offers=offers)


def plan_setup(
    home: Home, named: str | None, changes: Mapping[str, str], exclude: Sequence[Path] = (), all_history: bool = False
) -> Plan:
    names, earlier = home.agent_names(), Earlier.of(home)
    name = named or (None if len(names) > 1 else names[0] if names else FIRST_AGENT)
    found = links_for(earlier, name, is_named=bool(named))
    if not name and (changes or not found.wanted):
        raise UsageError(f"There are several agents ({', '.join(names[:8])}).", "Choose one with --agent NAME.")
    is_new, has_choice = name is not None and name not in names, "connection" not in changes
    if name and is_new:
        check_name(name)
        changes = {"connection": "extractive", **changes}
    agents = {it.agent: Agent.load(home, it.agent) for it in found.wanted if it.agent != name}
    if name:
        changes = _with_implied(home, name, is_new, changes)
        agents = {name: _as_it_would_be(home, name, is_new, changes), **agents}
    links, problems = list[PlannedLink](), list(found.problems)
    for link in found.wanted:
        try:
            links.append(_planned(link, agents[link.agent], earlier, all_history))
        except (HiloError, OSError) as error:
            problems.append(f"{link.title} cannot be connected. {error}")
    offers = {}
    for agent in (it for it in agents.values() if not it.settings.on_main_node):
        waiting, is_chosen = _waiting(agent, links, earlier), agent.name == name and not has_choice
        is_open = agent.name == name and is_new and has_choice
        offers[agent.name] = offers_for(agent, waiting) if is_open else [offer_of(agent, waiting)]
        if is_chosen and (obstacle := offers[agent.name][0].obstacle):
            raise HiloError(obstacle, "Nothing was changed.")
    models = _missing_models(agents)
    return Plan(home, name, is_new, changes, agents, links, exclude, all_history, offers, models, found.left, problems)


def consolidated_since() -> datetime:
    """How far back the first run reads. Older messages are held for a backfill."""
    return clock.now() - timedelta(days=14)


def keeps_history(agent: Agent) -> bool:
    """False where old messages would not be searched here, or the owner wants none kept."""
    settings = agent.settings
    return settings.conversation_search and not (settings.on_main_node or settings.retention_days)


def edits_for(home: Home, link: Link) -> list[Edit]:
    files = [*link.host.files(home, link.location), *filter(None, [link.host.learn(link.location)])]
    return [edit for it in files if (edit := it.connecting()).before != edit.after]


def _as_it_would_be(home: Home, name: str, is_new: bool, changes: Mapping[str, str]) -> Agent:
    node = node_settings(home) if home.config_file.exists() else NodeSettings()
    settings, asked = AgentSettings() if is_new else agent_settings(home, name), with_changes(AgentSettings, changes)
    if settings.on_main_node and changes:
        raise UsageError(f"{name} lives on the main node.", "Nothing was changed; set that there.")
    settings = replace(settings, **{key: getattr(asked, key) for key in changes})
    return Agent(home, name, settings, node, Tree(home.agents_folder / name))


def _with_implied(home: Home, name: str, is_new: bool, changes: Mapping[str, str]) -> dict[str, str]:
    written = {} if is_new else written_values(read_text(file := home.agent_file(name)), file)
    try:
        return {**implied_by_connection(name, written, changes), **changes}
    except UsageError as error:
        raise UsageError(error.cause, "For Ollama: --base-url http://localhost:11434/v1 --model MODEL.") from None


def _planned(link: Link, agent: Agent, earlier: Earlier, all_history: bool) -> PlannedLink:
    home, host, zone = agent.home, link.host, agent.settings.zone
    files, known = [it.file for it in edits_for(home, link)], earlier.sources_for(link)
    warnings = list(host.obstacles(home, link.location, link.project))
    if not link.is_live and (first := host.files(home, link.location)[0]).is_connected() and not first.is_current():
        warnings.append(f"{first.file} has entries of another Hilo home or install, which this one would replace.")
    paused = [it for it in known if it.paused and not link.ended_with(it)]
    for source in paused:
        warnings.append(
            f"{link.title}'s source stays paused. `hilo source resume {source.id} -a {agent.name}` goes on."
        )
    if not link.transcripts:
        return PlannedLink(link, files, [], Estimate(), warnings)
    active = {it.path: it.since for it in known if it not in paused}
    starts = active if known else {link.transcripts: consolidated_since()}
    if keeps_history(agent) and (all_history or not known):
        starts = dict.fromkeys(starts)
    found = {it: history.transcripts_in(host.name, it, zone) for it in starts}
    readings = [Reading(folder, len(its), sum(it.size for it in its), starts[folder]) for folder, its in found.items()]
    is_read = any(it.last_capture_at for it in known)
    unread = [] if is_read else [it for its in found.values() for it in its]
    recent = history.said_since(host.name, unread, consolidated_since(), zone)
    return PlannedLink(link, files, readings, recent, warnings)


def _waiting(agent: Agent, links: Sequence[PlannedLink], earlier: Earlier) -> list[Estimate]:
    # A host's links by project all look at the same transcripts.
    sizes = list({it.link.host.name: it.recent for it in links if it.link.agent == agent.name}.values())
    if agent.name in earlier.sources:
        with database.connect(agent.home) as db:
            sizes.append(pending_size(db, agent.name))
    return sizes


def _missing_models(agents: Mapping[str, Agent]) -> list[LocalEmbedder]:
    local = (it.settings for it in agents.values() if it.settings.embedder == "local" and not it.settings.on_main_node)
    return [
        it for it in dict.fromkeys(LocalEmbedder(it.embedder_model) for it in local if it.semantic) if it.is_missing
    ]
