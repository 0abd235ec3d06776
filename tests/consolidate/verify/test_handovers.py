"""Closing handovers: a conversation's own, and those of others."""

import pytest

from hilo.actions.history.undo import undo
from hilo.actions.runs.consolidate import start
from hilo.consolidate.handover_text import first_open_item
from hilo.memory.view import View
from tests.support.conversations import say
from tests.support.turns import live_handover, stubborn

pytestmark = pytest.mark.agent(semantic=False)

WORK = "## Open\n- Mend the export.\n## Done\n- Found the cause."


@pytest.fixture
def finish(agent, claude):
    """A function that leaves work open in c1, and has the receipt for a later conversation close it."""

    def run(first, second, quote="export is mended"):
        say(agent, "The export is broken.", workspace=first)
        claude.default = stubborn(handovers=[{"conversation_id": "c1", "text": WORK}])
        start(agent)
        (message,) = say(agent, "The export is mended.", conversation="c2", workspace=second)
        closing = {"conversation_id": "c1", "closed": True, "message_id": message, "quote": quote}
        claude.default = stubborn(handovers=[{"conversation_id": "c2", "closed": True}, closing])
        return start(agent)

    return run


@pytest.mark.parametrize("place", ["/srv/web", None])
def test_finished_work_is_closed_until_an_undo(agent, claude, finish, place):
    result = finish(place, place)
    assert "Mend the export." in claude.requests[-1].body["messages"][0]["content"]
    closed = live_handover(agent)
    assert (result.outcome, closed.closed, first_open_item(closed.text)) == ("saved", True, "")
    assert "Found the cause." in closed.text
    undo(View(agent), result.run)
    assert (live_handover(agent).closed, live_handover(agent).text) == (False, WORK)


@pytest.mark.parametrize("case", [("/srv/web", "/srv/api"), ("/srv/web", None), (None, None, "all is well")])
def test_another_project_or_a_false_quote_closes_nothing(agent, finish, case):
    assert "was not closed" in finish(*case).warnings[0]
    assert not live_handover(agent).closed


def test_closing_keeps_the_done_list(agent, claude):
    for handover in ({"text": WORK}, {"closed": True}):
        say(agent, "Go on.")
        claude.default = stubborn(handovers=[{"conversation_id": "c1"} | handover])
        start(agent)
    assert live_handover(agent).text == "## Done\n- Found the cause."
