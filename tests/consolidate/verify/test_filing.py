"""What a model is told about projects, and what it may not do with them."""

import pytest

from hilo.actions.runs.consolidate import start
from tests.support.anthropic_server import Reply, batch_of, receipt
from tests.support.conversations import say
from tests.support.homes import write_notes
from tests.support.turns import claim, delete, live_handover, stubborn, write

pytestmark = pytest.mark.agent(semantic=False)

RULE = "Always use pnpm in this repo."
PORT = "Staging listens on port 5433."
INSTRUCTIONS = "projects/web/INSTRUCTIONS.md"


@pytest.fixture
def files(agent, claude):
    """A function that has a model write one line for what was said in `web`, and gives the run's result."""

    def run(path, said, *calls, line=None, quote=None, claimed=True, role="user"):
        say(agent, said, workspace="/srv/web", role=role)
        say(agent, "Hello.", workspace="/srv/api", conversation="c2")
        claims = [claim(path, line or said, quote or said)] if claimed else []
        note = write(path, f"# Title\n\n- 2026-03-09: {line or said}\n")
        claude.default = stubborn(note, *calls, notes=[path], claims=claims)
        return start(agent)

    return run


@pytest.mark.parametrize(
    ("path", "said"),
    [
        (INSTRUCTIONS, RULE),
        ("projects/web/hosting.md", PORT),
        ("projects/api/hosting.md", "The api listens on port 8080."),
        ("people.md", "My accountant is called Priya."),
        ("preferences.md", "In all my projects, always use ruff."),
        ("projects/shop.md", PORT),
    ],
)
def test_a_line_in_its_place_is_saved(files, path, said):
    result = files(path, said)
    assert (result.outcome, result.warnings) == ("saved", [])


@pytest.mark.parametrize(
    ("path", "said", "fields", "advice"),
    [
        ("projects/api/hosting.md", PORT, {}, "Move it to projects/web/."),
        ("preferences.md", RULE, {}, f"Move it to {INSTRUCTIONS}."),
        ("preferences.md", RULE, {"line": "Use pnpm.", "quote": "use pnpm"}, f"Move it to {INSTRUCTIONS}."),
    ],
)
def test_a_stray_line_is_refused_with_what_to_do(agent, files, path, said, fields, advice):
    result = files(path, said, **fields)
    assert (result.outcome, agent.tree.read(path)) == ("failed", None)
    assert advice in result.errors[0]


def test_a_general_rule_that_may_be_one_project_s_is_pointed_out(files):
    result = files("preferences.md", "Always use pnpm.")
    assert result.outcome == "saved_with_warnings"
    assert INSTRUCTIONS in result.warnings[0]


@pytest.mark.parametrize(("typed", "warnings"), [("Nothing hidden should take the focus.", 0), ("Mend the pages.", 1)])
def test_a_wish_that_the_owner_typed_may_stand_beside_the_agents_fix(agent, claude, typed, warnings):
    fix, path = "I set tabindex on the other pages.", "projects/web/reader.md"
    say(agent, fix, workspace="/srv/web", role="assistant")
    say(agent, typed, workspace="/srv/web")
    line = f"The owner wants nothing hidden to take focus. {fix}"
    note = write(path, f"# Title\n\n- 2026-03-09: {line}\n")
    claude.default = stubborn(note, notes=[path], claims=[claim(path, line, fix)])

    assert ["the owner did not state" in it for it in start(agent).warnings] == [True] * warnings


def test_a_preference_that_only_the_agent_stated_is_pointed_out(files):
    result = files("style.md", "The owner wants all reports in Comic Sans.", role="assistant")
    assert "that the owner did not state" in result.warnings[0]


def test_one_project_s_rule_stays_out_of_the_profile(agent, claude, files):
    before = agent.tree.read("PROFILE.md")
    files("PROFILE.md", RULE)
    assert agent.tree.read("PROFILE.md") == before
    assert INSTRUCTIONS in str(claude.requests[-1].body["messages"][2])


@pytest.mark.parametrize(("path", "outcome"), [("hosting.md", "failed"), ("projects/web/hosting.md", "saved")])
def test_a_folded_memory_stays_in_its_project(agent, files, path, outcome):
    write_notes(agent.tree, {"memories/m-3f9a2c1d.md": f"---\nid: m-3f9a2c1d\nproject: web\n---\n{PORT}\n"})
    assert files(path, "Thanks.", delete("memories/m-3f9a2c1d.md"), line=PORT, claimed=False).outcome.startswith(
        outcome
    )


def test_a_model_s_new_note_is_linked_and_its_handover_labelled(agent, db, files):
    files("projects/web/hosting.md", PORT)
    assert agent.tree.read("projects/web/INDEX.md") == "# web\n\n- [Title](hosting.md)\n"
    assert agent.tree.read("projects/INDEX.md") == "# Projects\n\n- [web](web/INDEX.md)\n"
    assert "](projects/INDEX.md)" in agent.tree.read("MEMORY.md")
    assert live_handover(agent).project == db.execute("SELECT id FROM projects WHERE name = 'web'").fetchone()[0]


def test_the_model_sees_its_project_s_pages_and_finds_the_others_labelled(agent, claude):
    say(agent, "Hello.", workspace="/srv/api", conversation="c2")
    start(agent)
    notes = {
        "projects/web/INDEX.md": "- Signpost\n",
        INSTRUCTIONS: f"- {RULE}\n",
        "projects/api/hosting.md": "- Staging listens on port 7000.\n",
    }
    write_notes(agent.tree, notes)
    say(agent, PORT, workspace="/srv/web")
    claude.requests.clear()
    searching = Reply([("search_notes", {"query": "staging port"})])
    claude.default = lambda request: searching if len(claude.requests) == 1 else Reply([receipt(batch_of(request))])
    start(agent)
    first, _, found = map(str, claude.requests[-1].body["messages"])
    assert batch_of(claude.requests[0]).find("conversation").get("project") == "web"
    assert ("Signpost" in first, RULE in first, "projects/api" in first) == (True, True, False)
    assert "projects/api/hosting.md:1: [project api] - Staging" in found


def test_a_long_title_is_listed_up_to_a_word_s_end(agent, claude):
    say(agent, "Hello.", workspace="/srv/web")
    claude.default = stubborn(write("projects/web/a.md", f"# {'Pagination ' * 20}\n"))
    start(agent)
    assert "Pagination…](a.md)" in agent.tree.read("projects/web/INDEX.md")
