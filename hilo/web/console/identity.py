"""The identity editor, for all agents or for one."""

from starlette.responses import Response

from hilo.actions.agents import identity_form as editing
from hilo.actions.agents.identity_form import StaleSectionError
from hilo.errors import HiloError
from hilo.recall.identity import identity_of
from hilo.web.console.visit import Visit, route


def editor(visit: Visit) -> Response:
    home, agent = visit.home, visit.request.path_params.get("agent")
    names = editing.section_names(home, agent)
    name = visit.given("section") or next(iter(names), "")
    section = editing.editable(home, agent, name) if name else None
    text, error = section.text if section else "", None
    if visit.is_post and section:
        try:
            editing.save_section(home, agent, name, text := visit.given("text"), visit.given("etag"))
            said = f"Saved. {agent} now has its own {section.name}." if section.origin == "inherited" else "Saved."
            return visit.redirect(visit.request.url.path, said, section=section.name)
        except HiloError as refusal:
            error = refusal
    return visit.page(
        "identity",
        409 if isinstance(error, StaleSectionError) else 400 if error else 200,
        error=error,
        newer=error.current if isinstance(error, StaleSectionError) else None,
        names=names | ({section.name: section.origin} if section else {}),
        section=section,
        text=text,
        mode=identity_of(visit.agent).mode if agent else None,
    )


def remove(visit: Visit) -> Response:
    agent, back = visit.request.path_params.get("agent"), visit.request.url.path.removesuffix("/remove")
    section = editing.editable(visit.home, agent, visit.given("section"))
    if not visit.is_post:
        after = " The agent then inherits the global one." if section.origin == "override" else ""
        lines = [f"Its file is deleted. Identity has no history, so this cannot be undone.{after}"]
        return visit.confirm(f"Remove {section.name}", lines, back, [("section", section.name), ("etag", section.etag)])
    editing.remove_section(visit.home, agent, section.name, visit.given("etag"))
    return visit.redirect(back, f"Removed {section.name}.")


ROUTES = [
    route(f"{owner}/identity{rest}", handler, posts=True)
    for owner in ("", "/agents/{agent}")
    for rest, handler in (("", editor), ("/remove", remove))
]
