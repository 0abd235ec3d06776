"""What `hilo setup` shows before its question, and at its end."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from hilo.cli.output import print_table, say, warn
from hilo.home.daemon_state import daemon_state
from hilo.home.settings import LOCAL_EMBEDDER_MODEL
from hilo.host_registry import CONNECTABLE, HOSTS
from hilo.text.display import count, money

if TYPE_CHECKING:
    from hilo.actions.setup.findings import Findings
    from hilo.actions.setup.links import Link
    from hilo.actions.setup.offers import Offer
    from hilo.actions.setup.plan import Plan
    from hilo.memory.agent import Agent

ServicePlan = Literal["install", "running", "skipped", "no_manager"]

READING = "Reading history (MB); what is read can be searched"
EMBEDDING = "Indexing by meaning; keywords work already"
_PROJECTS_LISTED = 10
_WARNINGS_LISTED = 8


@dataclass
class Outcome:
    connected: list["Link"] = field(default_factory=list)
    keys_stored: list[str] = field(default_factory=list)
    lacks_vectors: bool = False
    found: "Findings | None" = None
    warnings: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def tidy(path: Path) -> str:
    return str(Path("~", path.relative_to(Path.home())) if path.is_relative_to(Path.home()) else path)


def print_plan(plan: "Plan", service: ServicePlan, err: bool) -> None:
    say("Hilo will", "bold", err=err)
    for verb, what in _steps(plan, service):
        say(f"  {verb:<9} {what}", err=err)
    for remark in _remarks(plan):
        say(remark, err=err)
    warn([*(warning for it in plan.links for warning in it.warnings), *plan.problems])
    for name, offers in plan.offers.items():
        say(f"\n{_heading(plan.agents[name], is_one_of_many=len(plan.offers) > 1)}", "bold", err=err)
        for number, offer in enumerate(offers, 1):
            first, *more = _offer_in_words(offer)
            label = f"  {f'{number}  ' if len(offers) > 1 else ''}{offer.connection:<12} "
            say("\n".join([label + first, *(" " * len(label) + it for it in more)]), err=err)
        warn(filter(None, (it.obstacle for it in offers)))


def _steps(plan: "Plan", service: ServicePlan) -> Iterator[tuple[str, str]]:
    from hilo.actions.setup.plan import keeps_history
    from hilo.node.service import service_path

    if plan.is_new_agent:
        yield "make", f"an agent named {plan.agent}, in {tidy(plan.home.root)}"
    elif plan.changes:
        yield "set", f"{plan.agent}'s {', '.join(f'{key}={value}' for key, value in plan.changes.items())}"
    yield from (("exclude", tidy(it)) for it in plan.exclude)
    for it in plan.links:
        link, agent = it.link, plan.agents[it.link.agent]
        verb = "connect" if not link.is_live else "mend" if it.files else "keep"
        whose = f", for {link.agent}" if len(plan.agents) > 1 else ""
        yield verb, link.title + whose + (f", by editing {', '.join(map(tidy, it.files))}" if it.files else "")
        if not (link.is_live or HOSTS[link.host.name].is_one_person):
            yield "", "(whoever can write to it can then draw on the notes)"
        for reading in it.readings:
            start = reading.since and f"{reading.since.astimezone(agent.settings.zone):%Y-%m-%d %H:%M}"
            reach = f"its history since {start}" if start else "all its history"
            reach += " of that folder, from" if link.project else ", from" if start else ":"
            size = f"{count(reading.transcripts, 'transcript')}, {_megabytes(reading.bytes)}"
            what = f"{reach} {size}" if reading.transcripts else "its conversations, once there are any"
            yield "read", f"{what}, in {tidy(reading.folder)}"
            if start and keeps_history(agent):
                yield "", "(what is earlier stays out; --all-history makes it searchable too)"
    for model in plan.downloads:
        size = " (23 MB)" if model.name == LOCAL_EMBEDDER_MODEL else ""
        yield "download", f"the search model{size} from Hugging Face; --keywords-only does without"
    if service == "install":
        yield "start", f"a service, now and at each login: {tidy(service_path(plan.home))}"
        if any(it.payer and it.connection != "claude-code" for offers in plan.offers.values() for it in offers):
            yield "", f"(a key that the connection needs is stored for it in {tidy(plan.home.root / 'keys')})"
    elif service == "running":
        yield "keep", "the service, which is running"
    else:
        yield "start", "no service" + (", since no service manager answers here" if service == "no_manager" else "")


def _remarks(plan: "Plan") -> Iterator[str]:
    from hilo.index.embedders import disclosure

    yield from plan.left
    if not (plan.links or plan.left or plan.problems):
        yield f"No host was found. Hilo looked for {', '.join(HOSTS[it].title for it in CONNECTABLE)}."
    if any(it.settings.on_main_node for it in plan.agents.values()):
        yield "An agent of the main node sends its messages there, with credentials masked."
    elif sent := {disclosure(it.settings) for it in plan.agents.values()} - {None}:
        yield from sorted(map(str, sent))
    elif plan.links:
        yield "Search stays on this computer, credentials are masked, and `hilo uninstall` undoes the edits."


def _heading(agent: "Agent", is_one_of_many: bool) -> str:
    whose = f"{agent.name}'s notes" if is_one_of_many else "Notes"
    when = "on no schedule, since it is paused" if agent.settings.paused else f"at {agent.settings.schedule}"
    return f"{whose} are written {when}, from new conversations and at first the last 14 days, by:"


def _offer_in_words(offer: "Offer") -> list[str]:
    if offer.connection == "extractive":
        return ["Rules that pick out your own sentences. Free, and nothing is sent."]
    sent = f"The model {offer.model}. Conversations and notes are sent to {offer.server or 'Anthropic'}."
    payer = f"Paid by {offer.payer}." if offer.payer else "No account pays for it."
    amount = f"About {round(offer.estimated_tokens, -3):,} tokens at first"
    if offer.payer:
        price = f"roughly {money(offer.estimated_dollars)}" if offer.estimated_dollars else "at an unknown price"
        amount += f", {price}" + (" at API prices" if offer.connection == "claude-code" else "")
    amount = amount if offer.estimated_tokens else "Nothing waits yet"
    return [sent, payer, f"{amount}. The cap is {offer.daily_tokens:,} tokens a day."]


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB" if size >= 1_000_000 else "under 1 MB"


def print_outcome(plan: "Plan", service: ServicePlan, outcome: Outcome) -> None:
    say()
    unlisted = len(outcome.warnings) - _WARNINGS_LISTED
    warn([f"{unlisted:,} more files have problems, which `hilo source list` names."] if unlisted > 0 else [])
    warn(outcome.warnings[-_WARNINGS_LISTED:])
    for link in outcome.connected:
        has_next_step = not link.is_live or link.host.awaits_approval(link.host.folder(link.location))
        say(f"{link.title} is connected." + (f" {link.host.next_step}" if has_next_step else ""), "green")
    for variable in outcome.keys_stored:
        say(f"Stored this terminal's {variable} in {tidy(plan.home.root / 'keys')} for the service.")
    if daemon_state(plan.home).running:
        say("The daemon is running. It keeps the search and the notes up to date.", "green")
    else:
        say("No daemon is running, so notes are written only by `hilo consolidate`.")
        if service == "no_manager":
            say("  `hilo daemon start` runs it until the next reboot; or have a supervisor run `hilo daemon run`.")
        else:
            say("  `hilo daemon install` starts it, now and at each login.")
        if outcome.lacks_vectors:
            say("  Until then, or until `hilo index`, older conversations are found by keywords alone.")
    assert outcome.found
    _print_findings(plan, outcome.found)


def _print_findings(plan: "Plan", found: "Findings") -> None:
    zone = next(iter(plan.agents.values())).settings.zone

    def day(stamp: str | None) -> str:
        return f"{datetime.fromisoformat(stamp).astimezone(zone):%Y-%m-%d}" if stamp else ""

    if not found.conversations:
        later = "New ones are captured as they happen." if plan.links else "Run `hilo setup` again once a host is here."
        say(f"\nThere are no conversations to search yet. {later} `hilo demo` shows a sample week.")
        return
    totals = f"{count(found.conversations, 'conversation')} and {count(found.messages, 'message')}"
    say(f"\nFound {totals}, back to {day(found.first_at)}.", "bold")
    if listed := found.projects[:_PROJECTS_LISTED]:
        print_table(
            ("Project", "Conversations", "Last"), ((it.name, it.conversations, day(it.last_used_at)) for it in listed)
        )
    if more := len(found.projects) - len(listed):
        say(f"and {more:,} more, which `hilo project list` shows")
    if found.search:
        say(f"\nTry: {found.search}", "bold")


def described(plan: "Plan", service: ServicePlan, outcome: Outcome | None) -> dict[str, object]:
    hosts = [
        {
            "host": it.link.host.name,
            "project": it.link.project,
            "agent": it.link.agent,
            "connected": it.link in outcome.connected if outcome else it.link.is_live,
            "edits": it.files,
            "reads": it.readings,
        }
        for it in plan.links
    ]
    doubts = [warning for it in plan.links for warning in it.warnings]
    doubts += [it.obstacle for offers in plan.offers.values() for it in offers if it.obstacle]
    return {
        "home": plan.home.root,
        "agent": plan.agent,
        "applied": outcome is not None,
        "hosts": hosts,
        "left_out": plan.left,
        "connections": plan.offers,
        "downloads": [it.name for it in plan.downloads],
        "service": service,
        "daemon_running": daemon_state(plan.home).running,
        **(asdict(outcome.found) if outcome and outcome.found else {}),
        "warnings": doubts + (outcome.warnings if outcome else []),
        "problems": outcome.problems if outcome else plan.problems,
    }
