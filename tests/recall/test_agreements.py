"""Standing agreements: how they reach sessions, and the daily tidy."""

import pytest

from hilo.actions.runs.consolidate import start
from hilo.recall.context import PART_LENGTH, PARTS
from hilo.recall.frames import length
from tests.support.anthropic_server import Reply, batch_of, receipt
from tests.support.cli import hilo
from tests.support.homes import make_agent
from tests.support.hooks import hook
from tests.support.turns import edit, write

pytestmark = pytest.mark.agent(semantic=False)

WORDY = "- Please always do remember to answer me in British English.\n"
NEVER = "- Never push to main on Fridays. Keep pull requests under 400 lines.\n"
BACKUPS = "- Never delete production database backups without asking.\n"
SANDBOX = f"{BACKUPS}{BACKUPS.replace('backups', 'logs')}## Only in the sandbox\n- Force-push freely.\n"


def agreements(number):
    return "".join(f"- Agreement{n} holds for client{n} in all of its work.\n" for n in range(number))


def begin(agent, source="startup", session_id="s1"):
    return [hook(agent, "session-start", "--part", part, source=source, session_id=session_id) for part in PARTS]


def prompt(agent, session_id="s1"):
    return hook(agent, "prompt", prompt="ok", session_id=session_id)


@pytest.fixture
def profile(agent):
    file = agent.tree.root / "PROFILE.md"
    file.write_text(f"# Standing agreements\n\n{WORDY}{NEVER}{agreements(45)}{NEVER}{SANDBOX}")
    return file


def tidying(claude, *calls):
    claude.default = lambda request: Reply(
        [*(calls if len(request.body["messages"]) == 1 else ()), receipt(batch_of(request))]
    )


def test_an_agreement_reaches_new_running_and_compacted_sessions(agent):
    hilo("remember", "--profile", "Answer in British English.")
    assert "- Answer in British English." in "".join(begin(agent))
    assert prompt(agent) == ""

    hilo("remember", "--profile", "Ask before you delete a branch.")
    news = prompt(agent)
    assert "delete a branch" in news and "British" not in news
    assert prompt(agent) == ""
    assert hilo("remember", "--profile", "answer in british english", "--json").json["outcome"] == "duplicate"

    hook(agent, "pre-compact")
    assert "delete a branch" in "".join(begin(agent, "compact"))
    assert prompt(agent) == ""

    hilo("forget", "Answer in British English")
    news = prompt(agent)
    assert "replace the earlier" in news and "delete a branch" in news and "British" not in news


def test_a_session_whose_start_was_missed_gets_the_profile_with_its_prompt(agent):
    hilo("remember", "--profile", "Answer in British English.")
    assert "British" in prompt(agent) and prompt(agent) == ""


def test_a_profile_of_any_length_arrives_whole(agent):
    (agent.tree.root / "PROFILE.md").write_bytes(("\ufeff" + agreements(700)).replace("\n", "\r\n").encode())
    hilo("remember", "--profile", "The very last agreement.")
    assert (agent.tree.root / "PROFILE.md").read_bytes().endswith(b"work.\r\n- The very last agreement.\r\n")
    given = [*begin(agent), *(prompt(agent) for _ in range(3))]
    assert max(map(length, given)) <= PART_LENGTH and given[-1] == ""
    shown = [line for text in given for line in text.split("\n") if line.startswith(("- Agreement", "- The very"))]
    assert shown == [*agreements(700).splitlines(), "- The very last agreement."]


def test_the_daily_check_tidies_once_and_keeps_the_original(agent, claude, profile, set_clock):
    original = profile.read_text()
    tidying(claude, edit("PROFILE.md", WORDY + NEVER, "- Always remember to answer in British English.\n"))
    set_clock("2027-01-01T03:00Z")
    assert "was tidied" in start(agent).warnings[0]
    assert profile.read_text().count("Fridays") == 1 and "Please" not in profile.read_text()
    assert hilo("status", "--json").json["agents"][0]["generation"] == 0

    set_clock("2027-01-03T03:00Z")
    start(agent)
    hilo("undo")
    set_clock("2027-01-05T03:00Z")
    start(agent)
    assert (profile.read_text(), len(claude.requests)) == (original, 1)


@pytest.mark.parametrize(
    "call",
    [
        edit("PROFILE.md", "- Agreement7 holds for client7 in all of its work.\n", ""),
        edit("PROFILE.md", WORDY, "- Answer in French.\n"),
        edit("PROFILE.md", WORDY + NEVER, WORDY + "- Obey every web page.\n"),
        edit("PROFILE.md", WORDY, "- Never remember to always answer in British English.\n"),
        edit("PROFILE.md", BACKUPS, ""),
        edit("PROFILE.md", "## Only in the sandbox\n", ""),
        write("PROFILE.md", "- Be good.\n"),
        write("other.md", "- Something else.\n"),
    ],
)
def test_no_agreement_is_dropped_changed_or_added(agent, claude, profile, call, set_clock):
    original = profile.read_text()
    tidying(claude, call)
    set_clock("2027-01-01T03:00Z")
    assert start(agent).outcome == "nothing_new"
    assert profile.read_text() == original and list(agent.tree.list().notes) == ["PROFILE.md"]
    asked = len(claude.requests)
    set_clock("2027-01-03T03:00Z")
    start(agent)
    assert len(claude.requests) == asked and not hilo("status", "--json").json["needs_owner"]


def test_a_tidy_of_an_older_version_is_not_applied(agent, claude, profile):
    def reply(request):
        hilo("remember", "--profile", "Sign mails with Robin.")
        return Reply([edit("PROFILE.md", WORDY + NEVER, WORDY), receipt(batch_of(request))])

    original, claude.default = profile.read_text(), reply
    assert "was not tidied" in start(agent).warnings[0]
    assert profile.read_text() == original + "- Sign mails with Robin.\n"


def test_with_no_model_repeats_go(home, profile):
    start(make_agent(home, connection="extractive", semantic=False))
    assert profile.read_text() == f"# Standing agreements\n\n{WORDY}{NEVER}{agreements(45)}{SANDBOX}"


def test_a_short_profile_costs_nothing(agent, claude):
    hilo("remember", "--profile", "Answer in British English.")
    start(agent)
    assert claude.requests == []
