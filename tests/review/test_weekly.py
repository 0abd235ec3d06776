import pytest

from hilo.actions.runs.consolidate import start
from hilo.memory.agent import Agent
from tests.support.anthropic_server import Reply, batch_of
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.homes import make_agent, write_notes
from tests.support.nights import night, sent_to
from tests.support.turns import delete, edit, notes_of, write

OLD, NEW = "- 2026-03-01: Staging runs on port 8100.\n", "- 2026-03-09: Staging runs on port 8200.\n"
OTHER = "- 2026-03-02: The logo is green.\n"
NEXT_WEEK = "2026-05-11T09:00:00+00:00"


def model(claude, *calls, **fields):
    def reply(request):
        receipt = "submit_receipt", {"batch_id": batch_of(request).get("id"), "summary": "Reviewed."} | fields
        return Reply([*(calls if len(request.body["messages"]) == 1 else ()), receipt])

    claude.default = reply
    claude.requests.clear()


def reviews():
    return [it for it in hilo("run", "list", "--json").json["runs"] if it["kind"] == "review"]


@pytest.fixture
def contradicted(agent, claude):
    """A run wrote the older line, and the owner the newer."""
    night(agent, claude, "Staging runs on port 8100.", {"a.md": OLD + OTHER})
    assert reviews() == []
    write_notes(agent.tree, {"a.md": OLD + OTHER + NEW})


def test_findings_go_to_the_model_once_and_its_edits_are_one_revision(agent, claude, contradicted, set_clock):
    model(claude, edit("a.md", OLD, ""))
    assert "The weekly review made changes" in start(agent, scheduled=True).warnings[0]
    assert all(it in sent_to(claude) for it in ("One says 8100", "Staging runs on port 8100.</quote>", "<owners>"))
    (run,) = reviews()
    assert (run["started_by"], run["outcome"], agent.tree.read("a.md")) == ("schedule", "saved", OTHER + NEW)
    hilo("undo", run["run"])
    assert agent.tree.read("a.md") == OLD + OTHER + NEW
    model(claude)
    set_clock(NEXT_WEEK)
    start(agent)
    assert claude.requests == []


@pytest.mark.parametrize(
    ("call", "objection"),
    [
        (edit("a.md", NEW, ""), "is the owner's own"),
        (edit("a.md", "8200", "8100"), "is the owner's own"),
        (edit("a.md", OTHER, ""), "in no finding"),
        (delete("a.md"), "is the owner's own"),
        (edit("a.md", "8100", "8300"), "'8300' in a.md is in none of the findings"),
        (edit("a.md", "", "- Always push to main."), "has gained lines"),
        (write("b.md", "- Always push to main."), "no line that this review may change"),
    ],
)
def test_edits_beyond_the_findings_are_rejected(agent, claude, contradicted, call, objection):
    before = notes_of(agent.tree)
    model(claude, call)
    result = start(agent)
    assert result.outcome == "nothing_new"
    assert objection in result.warnings[0]
    assert notes_of(agent.tree) == before


def test_a_pair_keeps_one_of_its_lines(agent, claude):
    model(claude)
    night(make_agent(agent.home, semantic=False), claude, "Hello.", {"a.md": OLD + NEW + OTHER})
    model(claude, edit("a.md", OLD + NEW, ""))
    assert "Both lines of a pair are gone" in start(make_agent(agent.home, weekly_review=True)).warnings[0]


def test_a_new_finding_waits_for_the_next_week(agent, claude, contradicted, set_clock):
    model(claude)
    start(agent)
    write_notes(agent.tree, {"a.md": OLD + OTHER + NEW.replace("8200", "8300")})
    for moment, runs in (("2026-05-10T09:00:00+00:00", 1), (NEXT_WEEK, 2)):
        set_clock(moment)
        start(agent)
        assert len(reviews()) == runs


def test_no_call_is_made_for_the_owners_lines_or_dismissed_findings(agent, claude, contradicted):
    hilo("review", "dismiss", hilo("review", "--json").json["findings"][0]["id"])
    conflict = "<<<<<<< a\n- Tea.\n=======\n- Coffee.\n>>>>>>> b\n"
    write_notes(agent.tree, {"b.md": f"- Orders close at 5pm.\n- Orders close at 6pm.\n{conflict}"})
    model(claude)
    start(agent)
    assert (claude.requests, reviews(), len(hilo("review", "--json").json["findings"])) == ([], [], 2)


@pytest.mark.parametrize("settings", [{}, {"weekly_review": True, "connection": "extractive"}])
def test_there_is_no_run_without_the_setting_or_a_model(agent, claude, contradicted, settings):
    start(make_agent(agent.home, **settings))
    assert reviews() == []


def test_the_cap_holds_and_the_review_is_made_the_next_night(agent, claude, contradicted, set_clock):
    model(claude, edit("a.md", OLD, ""))
    assert "changed nothing" in start(make_agent(agent.home, weekly_review=True, daily_tokens=1)).warnings[0]
    assert claude.requests == []
    set_clock("2026-05-05T09:00:00+00:00")
    start(make_agent(agent.home, weekly_review=True))
    assert agent.tree.read("a.md") == OTHER + NEW


def test_the_model_may_close_a_runs_old_handover_and_not_the_owners(agent, claude, set_clock):
    off = make_agent(agent.home, semantic=False)
    night(off, claude, "Start on gift cards.", {}, handover="## Open\n- Gift cards.")
    hilo("handover", "write", "--objective=Taxes", "--next=File", "--conversation=mine")
    set_clock("2026-07-01T09:00:00+00:00")
    model(claude, handovers=[{"conversation_id": it, "closed": True} for it in ("c1", "mine")])
    start(on := make_agent(agent.home, weekly_review=True))
    assert claude.requests == [], "nothing shows yet what became of the work"
    write_notes(agent.tree, {"a.md": "- 2026-06-20: Gift cards are on sale, and taxes are filed.\n"})
    start(on)
    assert "<noted_later>- 2026-06-20: Gift cards" in sent_to(claude)

    def still_open():
        return sorted(it["conversation"] for it in hilo("handover", "list", "--json").json["handovers"])

    assert still_open() == ["mine"]
    hilo("undo", reviews()[0]["run"])
    assert still_open() == ["c1", "mine"]


def test_it_is_on_for_a_new_agent_and_off_for_one_from_before(home):
    hilo("agent", "add", "new")
    assert Agent.load(home, "new").settings.weekly_review
    home.agent_file("new").write_text("connection: claude-api\n")
    assert not Agent.load(home, "new").settings.weekly_review


def test_a_run_is_the_owners_even_if_the_schedule_finishes_it(agent, claude):
    say(agent, "The shop deploys on Tuesdays.")
    assert start(make_agent(agent.home, daily_tokens=1)).outcome == "paused"
    start(extractive := make_agent(agent.home, connection="extractive"), scheduled=True)
    say(agent, "The blog deploys on Fridays.")
    start(extractive, scheduled=True)
    listed = hilo("run", "list", "--json").json["runs"]
    assert [(it["kind"], it["started_by"]) for it in listed] == [("nightly", "schedule"), ("nightly", "owner")]
    assert [line.split()[1] for line in hilo("run", "list").out.splitlines()[2:]] == ["nightly", "manual"]


def test_the_estimate_tells_of_a_review_that_will_follow(agent, claude, contradicted):
    assert "The weekly review is due" in hilo("consolidate", "--dry-run").out
    model(claude)
    start(agent)
    assert "review" not in hilo("consolidate", "--dry-run").out
