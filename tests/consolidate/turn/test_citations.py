"""Edits that carry their citations, and the short ids that they name."""

import pytest

from hilo.actions.runs.consolidate import start
from hilo.consolidate.turn.citations import separated
from tests.support.conversations import say
from tests.support.homes import write_notes
from tests.support.turns import LINE, SAID, claim, edit, live_handover, stubborn, write

pytestmark = pytest.mark.agent(semantic=False)

REAL_ID = "6513270e-269e-4d37-b2a7-4de452e6b438"


@pytest.mark.parametrize(
    ("text", "bare", "quotes"),
    [
        ('- A. [cite 1: "rows[0] is empty"] [cite 2: b]', "- A.", ["rows[0] is empty", "b"]),
        ("- A [cite 1: an open [ one]", "- A", ["an open [ one"]),
        ("- A.\n  [cite 3: a]\n", "- A.\n", ["a"]),
        ('- A. [Cite 1 "b"] [cite: 2] [cite 3:c]', "- A.", ["b", "", "c"]),
        ("- A [cite 1: an open [ one], [cite this](b.md)", "- A, [cite this](b.md)", ["an open [ one"]),
        ("- Still mine [cite 1: a] [cite 2: b]", "- Still mine [cite 1: a]", ["b"]),
        ("- Mine [cite 1: a]", "- Mine [cite 1: a]", []),
    ],
)
def test_citations_are_taken_out_of_new_lines(text, bare, quotes):
    left, citations = separated(text, "- Mine [cite 1: a]\n")
    assert (left, [it.quote for it in citations]) == (bare, quotes)


@pytest.mark.parametrize("cited", ["1", REAL_ID])
@pytest.mark.parametrize("inline", [True, False])
def test_either_id_and_either_form_give_a_source(agent, claude, db, cited, inline):
    say(agent, SAID, id=REAL_ID)
    released = {} if inline else {"notes": ["shop.md"], "claims": [claim(message_id=cited)]}
    claude.default = stubborn(write("shop.md", f"{LINE}{f' [cite {cited}: on Tuesdays]' * inline}\n"), **released)
    assert (start(agent).outcome, agent.tree.read("shop.md")) == ("saved", f"{LINE}\n")
    assert [line for (line,) in db.execute("SELECT line FROM line_sources")] == [LINE]
    assert REAL_ID not in str(claude.requests[0].body)


def test_a_cited_edit_that_failed_rejects_the_receipt(agent, claude):
    say(agent, SAID, id="1")
    claude.default = stubborn(edit("missing.md", "", f"{LINE} [cite 1: on Tuesdays]"))
    start(agent)
    assert "its edit failed" in str(claude.tool_results())


def test_a_search_for_unrelated_terms_finds_each(agent, claude):
    write_notes(agent.tree, {f"{word}.md": f"- We like {word}.\n" for word in ("postgres", "priya", "invoices")})
    say(agent, "Hello.")
    claude.default = stubborn(("search_notes", {"query": "postgres priya invoices redis kafka"}), batch_id="wrong")
    start(agent)
    assert claude.requests[1].body["messages"][2]["content"][0]["content"].count("We like") == 3


def test_a_handover_loses_its_citations_and_the_owner_s_look_alike_stays(agent, claude):
    say(agent, said := "Our papers mark sources as [cite smith: page 3].", id="1")
    handovers = [{"conversation_id": "c1", "text": "## Open\n- The paper. [cite 1: Our papers]"}]
    claude.default = stubborn(write("a.md", f"- {said} [cite 1: mark sources]\n"), handovers=handovers)
    start(agent)
    assert (agent.tree.read("a.md"), live_handover(agent).text) == (f"- {said}\n", "## Open\n- The paper.")


def test_a_search_says_when_it_shows_only_the_best(agent, claude):
    write_notes(agent.tree, {f"{n}.md": f"- Redis holds queue{n}.\n" for n in range(14)})
    say(agent, "Hello.")
    claude.default = stubborn(*(("search_notes", {"query": it}) for it in ("redis", "queue3")), batch_id="wrong")
    start(agent)
    results = claude.requests[1].body["messages"][2]["content"][:2]
    assert ["only the best" in it["content"] for it in results] == [True, False]
