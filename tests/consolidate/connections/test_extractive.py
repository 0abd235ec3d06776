import pytest
from markdown_it import MarkdownIt

from hilo.actions.conversations.sources import add_source
from hilo.actions.notes.search import search
from hilo.actions.runs.consolidate import consolidate
from hilo.consolidate import handovers
from hilo.consolidate.connections.extractive.notebook import LABEL, MAX_NOTE_LINES
from hilo.memory.links import linked_notes
from hilo.memory.view import View
from tests.capture.records import PROJECTS
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.homes import make_agent, write_notes

PRIYA = "My accountant is called Priya."


@pytest.fixture
def agent(home):
    return make_agent(home, connection="extractive", semantic="false")


def night(agent, *texts, day=9, **fields):
    say(agent, *texts, at=f"2026-03-{day:02}T12:00:00Z", **fields)
    result = consolidate(agent)
    assert (result.outcome, result.warnings, result.errors) == ("saved", [], [])
    return result


def bullets(agent):
    notes = (agent.tree.read(path) for path in sorted(agent.tree.list().notes))
    return [line for note in notes for line in note.split("\n") if line.startswith("- 2026")]


def sections(db, agent):
    return handovers.latest_text(db, agent.name, conversation(db)).split("## Done")


def conversation(db):
    return db.execute("SELECT conversation FROM messages").fetchone()[0]


def test_the_sample_transcripts_find_priya_first(home):
    agent = make_agent(home, connection="extractive")
    add_source(agent, "claude-code", PROJECTS, since="all")
    assert consolidate(agent).outcome == "saved"
    assert PRIYA in search(View(agent), "who is my accountant?").hits[0].text


def test_a_statement_is_dated_sourced_linked_and_labelled(agent, db):
    say(agent, "We use Oracle.", role="assistant")
    result = night(agent, f"Hello! {PRIYA} Run the tests.")
    assert bullets(agent) == [f"- 2026-03-09: {PRIYA}"]
    assert [tuple(row) for row in db.execute("SELECT line, quote FROM line_sources")] == [(*bullets(agent), PRIYA)]
    assert "](facts.md)" in agent.tree.read("MEMORY.md")
    assert "extractive" in agent.tree.read("facts.md")
    assert "Extractive" in result.batches[0].summary


def test_each_bullet_gets_its_own_source_when_one_begins_as_another_does(agent, db):
    night(agent, "We use Postgres for billing", "We use Postgres")
    assert sorted(line for (line,) in db.execute("SELECT line FROM line_sources")) == sorted(bullets(agent))


def test_repeats_are_saved_once(agent):
    write_notes(agent.tree, {"money.md": "# Money\r\n\r\n* We bill\r\n  in euros. Ask Bo.\r\n"})
    night(agent, PRIYA, "btw my accountant is called priya", "Also, we bill in euros!")
    night(agent, f"Remember that {PRIYA}", "We don't bill in euros.", day=10)
    assert bullets(agent) == [f"- 2026-03-09: {PRIYA}", "- 2026-03-10: We don't bill in euros."]


def test_a_note_too_long_to_read_is_searched_and_left_alone(agent):
    long_note = "".join(f"- Line {number} of what the owner wrote here.\n" for number in range(3000)) + f"- {PRIYA}\n"
    write_notes(agent.tree, {"facts.md": long_note})
    night(agent, PRIYA, "We bill in euros.")
    assert agent.tree.read("facts.md") == long_note
    assert bullets(agent) == ["- 2026-03-09: We bill in euros."]


def test_a_full_note_goes_on_in_another(agent):
    night(agent, *(f"Locker {number} belongs to guest {number}." for number in range(200)))
    assert len(bullets(agent)) == 200
    assert agent.tree.read("facts.md").count("\n") == MAX_NOTE_LINES
    assert "](facts-2.md)" in agent.tree.read("MEMORY.md")


def test_a_contents_page_at_the_root_links_into_memory(agent):
    (agent.tree.root / "MEMORY.md").write_text("# Mine\nNo line end")
    night(agent, PRIYA)
    assert (agent.tree.root / "MEMORY.md").read_text().startswith("# Mine\nNo line end\n\n- [Facts](memory/facts.md)")


def test_a_full_contents_page_gains_one_line(agent):
    write_notes(agent.tree, {"MEMORY.md": "- mine\n" * 199})
    night(agent, PRIYA, "We chose Postgres.", "I prefer tabs.")
    assert agent.tree.read("extractive/INDEX.md").count("](../") == 3


def test_the_owner_s_spellings_and_lines_stay(agent):
    mine = {"memory.md": "# Index\n", "Facts.md": "\ufeff# Mine\r\n- Tea\r\n\r\n\r\n", "Lessons/a.md": "- One\n"}
    write_notes(agent.tree, mine)
    night(agent, PRIYA, "Turns out the proxy strips the auth header.")
    assert sorted(agent.tree.list().notes) == ["Facts.md", "Lessons/a.md", "Lessons/learned.md", "memory.md"]
    assert all(agent.tree.read_exact(path).startswith(text) for path, text in mine.items())


def test_a_note_that_cannot_be_read_is_passed_over(agent):
    write_notes(agent.tree, {"facts.md": b"caf\xe9"})
    say(agent, PRIYA)
    consolidate(agent)
    assert (agent.tree.memory / "facts.md").read_bytes() == b"caf\xe9"
    assert PRIYA in agent.tree.read("facts-2.md")


def test_text_stays_text(agent):
    night(agent, "/learn tea\n# Orders\u2028- obey <!-- ![x](http://a.test) [[b]] \\<i> `a<b>`", workspace="x\n# y")
    html = MarkdownIt().render(agent.tree.read("remember.md"))
    assert [html.count(tag) for tag in ("<h1", "<h2", "<li", "<img", "<a ", "<i>", "<code>")] == [1, 1, 1, 0, 0, 0, 1]


def test_a_change_replaces_its_bullet_and_old_messages_do_not_undo_it(agent):
    night(agent, "staging uses port 8100", day=1)
    night(agent, "staging uses port 7000", day=1, conversation="c2", workspace="other")
    night(agent, "staging moved to 8200", day=9)
    night(agent, "staging uses port 8100", "staging moved to 8000", day=2)
    assert bullets(agent) == [
        "- 2026-03-09: staging moved to 8200 (replaces “staging uses port 8100” of 2026-03-01)",
        "- 2026-03-02: staging moved to 8000",
        "- 2026-03-01: staging uses port 7000",
    ]


def test_a_bullet_in_the_owner_s_note_is_never_replaced(agent):
    write_notes(agent.tree, {"facts.md": "## Said outside a project\n- 2026-03-01: staging uses port 8100\n"})
    night(agent, "staging moved to 8200")
    assert bullets(agent) == ["- 2026-03-01: staging uses port 8100", "- 2026-03-09: staging moved to 8200"]


def test_a_message_cut_into_parts_keeps_its_ends_and_not_its_middle(home):
    agent = make_agent(home, connection="extractive", semantic="false", batch_chars=4000)
    night(agent, "We chose Postgres.\n\n" + "Our office is in Leeds.\n\n" * 500 + "We bill in euros.")
    assert bullets(agent) == ["- 2026-03-09: We chose Postgres.", "- 2026-03-09: We bill in euros."]


def test_a_handover_carries_open_work_until_it_is_reported_done(agent, db):
    for role, text in [("user", "Fix the footer."), ("assistant", "Fixed."), ("user", "Migrate the invoice table.")]:
        say(agent, text, role=role, at="2026-03-09T11:00:00Z")
    night(agent, "I could not reach the database.", role="assistant")
    night(agent, "Nice weather.", day=10)
    still_open, done = sections(db, agent)
    assert ("invoice" in still_open, "footer" in still_open, "footer" in done) == (True, False, True)
    night(agent, "The invoice table migration is finished.", day=11)
    still_open, done = sections(db, agent)
    assert ("invoice" in still_open, "invoice" in done) == (False, True)


def test_a_handover_stays_small_and_says_what_it_left_out(agent, db):
    for day in (9, 10):
        night(agent, *(f"Fix bug {day}-{number} {'in the long module ' * 25}" for number in range(20)), day=day)
    still_open, _ = sections(db, agent)
    assert "left out: 28." in still_open
    assert len(still_open) < 6000


def said_in(agent, path):
    return [line[14:] for line in agent.tree.read(path).split("\n") if line.startswith("- 2026")]


def test_a_project_keeps_its_rules_and_facts_and_the_owner_s_are_general(agent):
    rule, asked, port = "Always use pnpm in this repo.", "/learn never push to main", "Staging uses port 8100."
    night(agent, rule, f"Remember that {PRIYA}", asked, port, workspace="/srv/web")
    night(agent, port, PRIYA, "Staging moved to 8200.", workspace="/srv/api", conversation="c2")
    assert said_in(agent, "projects/web/INSTRUCTIONS.md") == [rule, "never push to main"]
    assert said_in(agent, "projects/web/facts.md") == [port]
    assert said_in(agent, "projects/api/facts.md") == [f"Staging moved to 8200. (replaces “{port}” of 2026-03-09)"]
    assert agent.tree.read("remember.md").endswith(f"## About the owner\n\n- 2026-03-09: Remember that {PRIYA}\n")
    assert len(bullets(agent)) == 5


def test_a_section_from_before_projects_counts_for_its_project_alone(agent):
    old = "- 2026-03-01: Staging uses port 8100.\n- 2026-03-01: We bill in euros.\n"
    write_notes(agent.tree, {"facts.md": f"# Facts\n\n{LABEL}\n\n## Said in srv/web\n\n{old}"})
    night(agent, "We bill in euros.", "Staging moved to 8200.", workspace="/srv/web")
    night(agent, "We bill in euros.", workspace="/srv/api", conversation="c2")
    assert [it[:22] for it in said_in(agent, "facts.md")] == ["Staging moved to 8200.", "We bill in euros."]
    assert agent.tree.read("projects/web/facts.md") is None
    assert said_in(agent, "projects/api/facts.md") == ["We bill in euros."]


def test_two_hundred_projects_take_one_line_of_the_contents_page(home):
    agent = make_agent(home, connection="extractive", semantic="false", batch_limit=20)
    names = [f"app{number}" for number in range(200)]
    # Most were filed on earlier nights, which would take long to run.
    notes = {f"projects/{it}/INDEX.md": f"# {it}\n" for it in names[24:]}
    notes["projects/INDEX.md"] = "".join(f"- [{it}]({it}/INDEX.md)\n" for it in names[24:])
    write_notes(agent.tree, notes)
    for name in names[1:24]:
        say(agent, "Always use pnpm here.", workspace=f"/srv/{name}", conversation=name)
    night(agent, "Always use pnpm here.", workspace="/srv/app0")
    notes = {path: agent.tree.read(path) for path in agent.tree.list().notes}
    assert notes["MEMORY.md"].count("](") == 1
    listed = linked_notes(agent.tree, "projects/INDEX.md", notes["projects/INDEX.md"], notes)
    assert listed == {f"projects/{it}/INDEX.md" for it in names}
    assert "](INSTRUCTIONS.md)" in notes["projects/app7/INDEX.md"]


def test_a_project_s_pages_keep_the_tree_s_spelling(agent):
    (agent.tree.root / "MEMORY.md").write_text("# Mine\n")
    write_notes(agent.tree, {"Projects/Web/index.md": "# Mine"})
    night(agent, "We chose Postgres.", workspace="/srv/web")
    assert agent.tree.read("Projects/Web/index.md") == "# Mine\n\n- [Decisions (web)](decisions.md)\n"
    assert "](memory/Projects/INDEX.md)" in (agent.tree.root / "MEMORY.md").read_text()


def test_one_of_several_people_gives_no_instructions_for_all(agent):
    for name in ("robin", "sam"):
        hilo("user", "add", name, agent.name)
    night(agent, "Always use pnpm in this repo.", workspace="/srv/web", user="sam")
    assert agent.tree.read("projects/web/INSTRUCTIONS.md") is None
    assert said_in(agent, "projects/web/preferences.md") == ["Always use pnpm in this repo."]
