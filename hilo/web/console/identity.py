"""The identity editor, for all agents or for one."""

from starlette.responses import Response

from hilo.actions.agents import identity_form as editing
from hilo.actions.agents.identity_form import StaleSectionError
from hilo.errors import UsageError
from hilo.recall.identity import identity_of
from hilo.web.console.visit import REFUSALS, Visit, route, status_of


def editor(visit: Visit) -> Response:
    home, agent = visit.home, visit.request.path_params.get("agent")
    names = editing.section_names(home, agent)
    shown: dict[str, object] = {
        "names": names,
        "mode": identity_of(visit.agent).mode if agent else None,
        "section": None,
    }
    if not (name := visit.given("section") or next(iter(names), "")):
        return visit.page("identity", **shown)
    try:
        section = editing.editable(home, agent, name)
    except UsageError as refusal:
        return visit.page("identity", 400, error=refusal, wanted=name, **shown)
    if opening := visit.pinned(section.etag, section=section.name):
        return opening
    text, etag, error = visit.given("text", section.text), visit.given("etag"), None
    if visit.is_post:
        try:
            editing.save_section(home, agent, name, text, etag)
            said = f"Saved. {agent} now has its own {section.name}." if section.origin == "inherited" else "Saved."
            return visit.redirect(visit.request.url.path, said, section=section.name)
        except REFUSALS as refusal:
            error = refusal
    # Only the page that refuses a stale save offers to replace the newer text.
    newer = error.current if isinstance(error, StaleSectionError) else None
    shown |= {"names": names | {section.name: section.origin}, "section": newer or section, "text": text}
    return visit.page(
        "identity", status_of(error), error=error, etag=newer.etag if newer else etag, replaces=bool(newer), **shown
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
