"""`hilo search`, `index` and `mcp`."""

import math
import os
from functools import partial
from typing import Annotated

import typer

from hilo.cli.common import (
    AgentOption,
    HomeOption,
    JsonOption,
    UserOption,
    WorkspaceOption,
    YesOption,
    ask_first,
    load_agent,
    load_agent_or_client,
)
from hilo.cli.output import print_error, print_json, progress, say, warn
from hilo.cli.whose import Whose, with_whose
from hilo.home.layout import Home
from hilo.text.display import count


@with_whose
def search_command(
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help="A question, or a few words.")],
    scope: Annotated[str, typer.Option(help="all, knowledge, history (dated notes) or conversations.")] = "all",
    limit: Annotated[int | None, typer.Option(help="The most hits, up to 100. By default, a page.")] = None,
    project: Annotated[str | None, typer.Option(metavar="NAME", help="Only this project, or general.")] = None,
    since: Annotated[str | None, typer.Option(metavar="WHEN", help="From 2026-03-09, 14d or yesterday on.")] = None,
    until: Annotated[str | None, typer.Option(metavar="WHEN", help="Up to and including that day.")] = None,
    *,
    whose: Whose,
    as_json: JsonOption = False,
) -> None:
    """Search the notes and conversations of every project, as an agent does."""
    from hilo.actions.notes.search import answer_to, search_main_node
    from hilo.actions.notes.search_request import SearchRequest
    from hilo.cli.hits import print_answer

    request = SearchRequest(" ".join(query), scope.lower(), limit, project, since, until)
    remote = whose.remote()
    if remote:
        found = search_main_node(remote, request, whose.tree)
    else:
        found = answer_to(whose.view().searching(whose.tree), request)
    print_answer(found, limit, as_json)


def index_command(
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Read and embed everything again.")] = False,
    agent: AgentOption = None,
    home: HomeOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Refresh the search index from notes and conversations."""
    from hilo.actions.notes.index import refresh_conversations, refresh_index
    from hilo.index.embedders import disclosure

    chosen = load_agent(home, agent)
    if leaves_the_machine := disclosure(chosen.settings):
        ask_first(leaves_the_machine, yes)
    with progress("Embedding") as report:
        result = refresh_index(chosen, rebuild=rebuild, progress=report)
        seconds = 0 if result.embedder_error else math.inf
        refresh_conversations(chosen, rebuild=rebuild, seconds=seconds, progress=partial(report, stage="Conversations"))
    if as_json:
        print_json(result)
    else:
        warn(warning for warning in result.warnings if warning != result.embedder_error)
        by_meaning = chosen.settings.semantic and not result.embedder_error
        counts = f"{result.embedded:,} embedded, {result.reused:,} reused" if by_meaning else "keywords only"
        say(f"{'Indexed' if result.published else 'Up to date:'} {count(result.passages, 'passage')} ({counts}).")
    if result.embedder_error:
        print_error(result.embedder_error)
        raise typer.Exit(1)


def mcp_command(
    connected: Annotated[
        str | None, typer.Option(metavar="HOST", help="Serve the agent that `hilo connect` gave this folder, if any.")
    ] = None,
    workspace: WorkspaceOption = None,
    user: UserOption = None,
    agent: AgentOption = None,
    home: HomeOption = None,
) -> None:
    """Serve one agent's memory over MCP on stdio."""
    from hilo.actions.agents.choice import connected_agent
    from hilo.home import sdks
    from hilo.hosts.dialect import dialect_for

    folder = None
    if connected:
        folder, session = dialect_for(connected).place_of_server(os.environ)
        chosen = connected_agent(Home.open(home), connected, folder, session)
    else:
        chosen = load_agent_or_client(home, agent)

    sdks.load_mcp()
    from hilo.mcp.server import serve, serve_nothing

    if chosen:
        named = (workspace or os.environ.get("HILO_WORKSPACE"), os.environ.get("HILO_USER") if user is None else user)
        serve(chosen.home, chosen.name, folder, *named, connected)
    else:
        serve_nothing()
