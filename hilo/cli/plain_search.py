"""`hilo search` as it is usually typed, without the parser, whose imports take longer than the search.

Any other spelling, and whatever the parser would refuse, is left to the parser.
"""

from typing import Any

from hilo.cli.output import tell_of_upgrade
from hilo.home.layout import Home

_OPTIONS = {"-a": "agent"} | {f"--{it}": it for it in ("agent", "home", "scope", "limit", "project", "since", "until")}


def ran(words: list[str]) -> bool:
    if words[:1] != ["search"] or not (given := _understood(words[1:])):
        return False
    home, name = Home.open(given.pop("home", None)), given.pop("agent", None)
    if name is not None and name not in home.agent_names():
        return False  # it may live on another computer

    from hilo.actions.agents.choice import choose_agent, choose_view
    from hilo.actions.notes.search import answer_to
    from hilo.actions.notes.search_request import SearchRequest
    from hilo.cli.hits import print_answer

    try:
        as_json, request = given.pop("json", False), SearchRequest(**given)
        if (agent := choose_agent(home, name)).settings.on_main_node:
            return False
        print_answer(answer_to(choose_view(agent, None, None), request), request.limit, as_json)
    finally:
        tell_of_upgrade(home)
    return True


def _understood(words: list[str]) -> dict[str, Any] | None:
    given, query, rest = dict[str, Any](), [], iter(words)
    for word in rest:
        if word == "--json":
            given["json"] = True
        elif word in _OPTIONS and (value := next(rest, "")):
            given[_OPTIONS[word]] = value
        elif word.startswith("-"):
            return None
        else:
            query.append(word)
    limit = given.get("limit")
    if not query or (limit and not (limit.isascii() and limit.isdecimal() and len(limit) < 10)):
        return None
    return given | {"query": " ".join(query), "scope": given.get("scope", "all").lower(), "limit": limit and int(limit)}
