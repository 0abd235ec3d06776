"""The timeline, one conversation, and taking one off the record."""

from datetime import date
from itertools import groupby

from starlette.responses import Response

from hilo.actions.conversations.browse import list_conversations
from hilo.actions.conversations.transcript import transcript
from hilo.actions.history.forget import forget_lines
from hilo.actions.notes.search_everywhere import owners_view
from hilo.actions.purge.conversations import Removal, remove, survey
from hilo.capture.steps.step import Step
from hilo.conversations.stretches import steps_in_words
from hilo.memory import reversal
from hilo.memory.etags import etag_of
from hilo.text.display import count
from hilo.web.console import prose
from hilo.web.console.memory import frame
from hilo.web.console.visit import Visit, route

_LISTED = 20
_TURNS_SHOWN = 150


def timeline(visit: Visit, project: str | None) -> dict[str, object]:
    """One page of conversations by day, for the macro of that name."""
    after, until = visit.given("after") or None, visit.given("until") or None
    found = list_conversations(owners_view(visit.agent), _LISTED, project, until=until, after=after)
    days = groupby(found.conversations, lambda it: date.fromisoformat(it.last_at[:10]))
    return {
        "days": [(day, list(of_day)) for day, of_day in days],
        "earlier": frame.with_query(visit, after=found.conversations[-1].conversation) if found.more else None,
        "latest": frame.with_query(visit, after="", until="") if after or until else None,
    }


def conversations(visit: Visit) -> Response:
    shown = timeline(visit, None)
    return frame.page(visit, owners_view(visit.agent), "conversations", until=visit.given("until"), **shown)


def conversation(visit: Visit) -> Response:
    view, message = owners_view(visit.agent), visit.given("message")
    whole = transcript(view, visit.given("id"))
    cited = next((number for number, it in enumerate(whole.turns) if it.holds(message)), None) if message else None
    return frame.page(
        visit,
        view,
        "conversation",
        summary=whole.summary,
        learnt=whole.learnt,
        turns=frame.paged(visit, whole.turns, _TURNS_SHOWN, usual=(cited or 0) // _TURNS_SHOWN + 1),
        cited=None if cited is None else whole.turns[cited],
        as_html=prose.said_as_html,
        as_step=Step.parse,
        steps_in_words=steps_in_words,
    )


def take_off(visit: Visit) -> Response:
    agent, names = visit.agent, [visit.given("id")]
    if not visit.is_post:
        preview = survey(agent, names)
        return frame.page(visit, owners_view(agent), "remove", preview=preview, seen=_digest(preview))
    done = remove(
        agent,
        names,
        so_far=bool(visit.given("so_far")),
        approve=lambda preview: reversal.require_same(visit.given("seen"), _digest(preview)),
    )
    numbers, warnings = forget_lines(agent, done.lines if visit.given("forget") else ())
    said = ["Removed. The host's own transcript stays where it is.", *warnings]
    if done.lines:
        said.append("Its lines are forgotten." if numbers else "Its lines stay in the notes.")
    if done.backups:
        said.append(f"{count(len(done.backups), 'backup')} may still hold it.")
    return visit.redirect(f"{frame.root(visit)}/conversations", " ".join(said))


def _digest(preview: Removal) -> str:
    return etag_of(repr(([it.conversation for it in preview.conversations], preview.lines)))


ROUTES = [
    route("/agents/{agent}/conversations", conversations),
    route("/agents/{agent}/conversation", conversation),
    route("/agents/{agent}/conversation/remove", take_off, posts=True),
]
