"""The lists of runs and changes, and their diffs."""

import re

import pytest

from hilo.actions.runs.consolidate import start
from hilo.consolidate import runs
from hilo.consolidate.runs import progress
from hilo.home.database import transaction
from hilo.memory.agent import Agent
from tests.support.anthropic_server import Reply, faithful
from tests.support.cli import hilo
from tests.support.console_forms import AGENT, finished, follow, send, words
from tests.support.conversations import say, say_batches
from tests.support.daemons import eventually
from tests.support.homes import make_agent, write_notes
from tests.support.turns import claim, edit, take_turn

pytestmark = pytest.mark.agent(semantic=False)

RUNS = f"{AGENT}/runs"


def rows_of(page, kind):
    return [words(f"<main>{it}") for it in re.findall(rf'<tr class="{kind}">(.*?)</tr>', page, re.DOTALL)]


def test_a_diff_shows_reworded_lines_beside_the_words_that_they_rest_on(agent, console, claude):
    old, new = "- The shop deploys on Mondays.", "- 2026-03-09: The shop deploys on Tuesdays, no longer on Mondays."
    said = "heads up, we moved the shop deploys from Mondays to <b>Tuesdays</b>"
    write_notes(agent.tree, {"shop.md": f"# Shop\n\n{old}\n- The kiosk is red.\n"})
    done = take_turn(
        agent, claude, edit("shop.md", old, new), said=said, notes=["shop.md"], claims=[claim(text=new, quote=said)]
    )
    page = console.text(f"{RUNS}/{done.run}")
    assert rows_of(page, "removed") == [f"- {old}"] and "<b>" not in page
    (added,) = rows_of(page, "added")
    assert added.startswith(f"3 + {new} Correct Move Forget said by the owner {said} ")
    assert rows_of(page, "") == ["1 # Shop", "2", "4 - The kiosk is red. Correct Move Forget"]


def test_the_console_and_the_terminal_say_manual_and_undone(home, console, claude):
    agent = make_agent(home, semantic=False, batch_chars=600)
    say_batches(agent, 2)
    send(console, console.text(f"{AGENT}/do/consolidate"))
    run = follow(console, finished(console), "See the run")
    assert "Manual, started by you" in run

    def everywhere():
        pages = [words(console.text(it)) for it in (RUNS, f"{AGENT}/charts")]
        return [*pages, hilo("run", "list").out, hilo("run", "show").out]

    assert all("manual" in it and "night" not in it.lower() for it in everywhere())
    hilo("undo", hilo("run", "show", "--json").json["batches"][0]["revision"], "--yes")
    assert all("Partly undone" in it for it in everywhere())
    undone = send(console, follow(console, run, "Undo")).text
    assert all("Undone" in it and "Saved" not in it for it in (words(undone), *everywhere()))
    assert "Forget" not in undone and hilo("run", "show", "--json").json["undone"]


@pytest.mark.slow
def test_a_run_that_the_daemon_started_and_will_retry_is_shown_with_its_cause(home, node, console, claude):
    agent = make_agent(home, semantic=False)
    node.set_clock("2027-01-04T20:00Z")
    say(agent, "The shop deploys on Tuesdays.")
    claude.default = Reply(text="No.")
    node.start()
    eventually(lambda: node.agent().next_run_at)
    node.set_clock("2027-01-05T03:00:30Z")
    eventually(lambda: node.agent().last_outcome == "failed" and not node.agent().working_run)
    fleet = console.text("/")
    assert "Nothing needs you" not in fleet and "no receipt" in fleet
    assert re.search(r"The daemon tries again at 03:0\d UTC", fleet)
    run = follow(console, fleet, "Open the run to mend it")
    assert "Nightly, started by the schedule" in run and "no receipt" in run

    claude.default = faithful
    send(console, follow(console, run, "Try again"))
    assert "Saved: 1 of 1" in finished(console) and "nightly Saved" in words(console.text(RUNS))


def test_every_run_and_every_change_can_be_reached(agent, console, db):
    with transaction(db):
        made = [progress.begin(db, agent, runs.BACKFILL, []) and finish(db, agent) for _ in range(53)]
        remembered = [str(record(db, agent, number)) for number in range(52)]
    first = console.text(RUNS)
    last = follow(console, follow(console, first, "Older runs"), "Older changes")
    assert "Older" not in last and follow(console, last, "Newest runs").count(made[-1]) == 1
    assert set(re.findall(rf'href="{RUNS}/([\w-]+)"', first + last)) == {*made, *remembered}
    assert "not a whole number" in console.text(RUNS, 400, changes_before="x")


def finish(db, agent):
    progress.complete(db, run := runs.open_run(db, agent.name), renewal=False)
    return run.id


def record(db, agent, number):
    return db.execute(
        "INSERT INTO revisions (at, author, summary, state, owner) VALUES (?, 'owner', ?, 'applied', ?)",
        ("2026-03-09T10:00:00Z", f"Change {number}.", agent.tree.id),
    ).lastrowid


def test_a_large_revision_is_shown_in_parts(agent, console):
    write_notes(agent.tree, {f"n{number:02}.md": f"- Fact {number}.\n" for number in range(52)})
    listed = console.text(RUNS)
    assert "n00.md, n01.md, n02.md and 49 more" in listed
    first = console.text(re.search(rf'href="({RUNS}/\d+)"', listed)[1])
    assert len(rows_of(first, "added")) == 50
    assert len(rows_of(follow(console, first, "More of its notes"), "added")) == 2


def test_a_change_in_a_workspace_is_listed_shown_and_undone(home, shop, console):
    (tree,) = (it for it in Agent.load(home, "scout").enrolments() if it.id == "workspaces/shop")
    write_notes(tree, {"till.md": "- The till is grey.\n"})
    console.text(RUNS)
    write_notes(tree, {"till.md": "- The till is green.\n"})
    listed = console.text(RUNS)
    assert "till.md workspace shop" in words(listed) and "till.md" not in console.text("/agents/loner/runs")
    edited = re.search(rf'href="{RUNS}/(\d+)"', listed)[1]
    assert console.get(f"/agents/loner/runs/{edited}").status_code >= 400
    send(console, follow(console, console.text(f"{RUNS}/{edited}"), "Undo"))
    assert tree.read("till.md") == "- The till is grey.\n"

    saved = hilo("remember", "The van is blue.", "-a", "pilot", "--tree", "workspace", "--workspace", "shop", "--json")
    assert f'{RUNS}/{saved.json["revision"]}"' in console.text(RUNS)
    assert "The van is blue." in console.text(f"{RUNS}/{saved.json['revision']}")


def test_each_speaker_is_named_behind_a_line(home, shop, console, claude):
    agent = Agent.load(home, "scout")
    say(agent, "The kiosk opens at nine.", user="tg:41")
    say(agent, "The delivery comes on Fridays.", user="<i>guest</i>")
    page = console.text(f"{RUNS}/{start(agent).run}")
    assert "said by robin" in page and "said by &lt;i&gt;guest" in page and "the owner</span>" not in page
    path = next(it for it in agent.tree.list().notes if "kiosk" in agent.tree.read(it))
    why = hilo("why", f"{path}:3", "-a", "scout").out
    assert "said by robin" in why and "<i>guest</i>: The delivery" in why and "owner" not in why


@pytest.mark.parametrize(("zone", "named"), [("Europe/Madrid", "11:00 CET"), ("America/Sao_Paulo", "07:00 UTC-03")])
def test_every_time_names_its_zone(home, console, set_clock, zone, named):
    agent = make_agent(home, semantic=False, connection="extractive", timezone=zone)
    hilo("config", "set", f"timezone={zone}")
    set_clock("2027-01-05T10:00Z")
    say(agent, "We decided to deploy the shop on Tuesdays.", at="2027-01-05T10:00Z")
    run, revision = start(agent).run, hilo("remember", "Rex is the dog.", "--json").json["revision"]
    console.submit("/inbox/send")
    set_clock("2027-01-05T10:30Z")
    for path in (RUNS, f"{RUNS}/{run}", f"{RUNS}/{revision}", f"{AGENT}/charts", "/inbox"):
        assert set(re.findall(r"\d{4}-\d\d-\d\d (\d\d:\d\d \S+)", words(console.text(path)))) == {named}, path
