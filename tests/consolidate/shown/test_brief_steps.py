"""Steps in batches, from a real transcript."""

from itertools import count

import pytest

from hilo.actions.conversations.sources import add_source
from hilo.actions.runs.consolidate import start
from hilo.actions.runs.estimate import estimate
from tests.capture import records
from tests.support.anthropic_server import Reply, batch_of, receipt
from tests.support.turns import write

pytestmark = pytest.mark.agent(semantic=False)

ERROR = 'ERROR: relation "ledger_rows" does not exist'


@pytest.fixture
def session(agent, tmp_path):
    """A function that adds to a transcript: a prompt for each string, a command for each (command, error) pair."""
    file, numbers = tmp_path / "projects" / "shop" / "session.jsonl", count(1)
    records.write(file)
    add_source(agent, "claude-code", file.parent.parent, since="all")

    def add(*events):
        for event in events:
            if isinstance(event, str):
                records.append(file, records.claude(next(numbers), event))
                continue
            (command, error), number = event, next(numbers)
            call = {"type": "tool_use", "id": f"t{number}", "name": "Bash", "input": {"command": command}}
            result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": error, "is_error": bool(error)}
            records.append(file, records.claude(number, [call], "assistant"), records.claude(next(numbers), [result]))

    return add


def shown(claude):
    return [it.text for it in batch_of(claude.requests[0]).findall(".//*[@role='tool']")]


def test_a_run_of_steps_is_one_short_message_without_repeats(agent, claude, session):
    session("Migrate the ledger.", *[("make migrate", ERROR)] * 3, ("make schema-load", ""), ("make migrate", ""))
    assert start(agent).pending_messages == 0
    assert shown(claude) == [f"$ make migrate\nfailed\n! {ERROR}\n$ make schema-load\nok\n$ make migrate\nok"]


def test_a_long_turn_shows_a_few_steps_and_every_fix(agent, claude, session):
    session("Build it.", *((f"make part{n} {'x' * 300}", "") for n in range(40)), ("make", ERROR), ("make clean", ""))
    assert start(agent).pending_messages == 0
    assert shown(claude)[0].endswith("$ make clean\nok")
    assert len(shown(claude)[0]) < 1_400


def test_steps_alone_start_no_call(agent, claude, session):
    session("Migrate the ledger.")
    start(agent)
    claude.requests.clear()
    session(("make migrate", ERROR))
    assert (estimate(agent).batches, start(agent).pending_messages, claude.requests) == ([], 0, [])


@pytest.mark.parametrize(
    ("note", "outcome"),
    [("lessons/db.md", "saved"), ("preferences.md", "saved_with_warnings"), ("INSTRUCTIONS.md", "saved_with_warnings")],
)
def test_a_step_is_evidence_for_a_lesson_and_never_for_a_rule(agent, claude, db, session, note, outcome):
    session("Migrate the ledger.", ("make migrate", ERROR), ("make schema-load", ""))
    path, line = f"projects/shop/{note}", "Run make schema-load before migrating."

    def reply(request):
        batch = batch_of(request)
        cited = {"message_id": batch.find(".//*[@role='tool']").get("id"), "quote": "make schema-load"}
        claims = [{"path": path, "text": line} | cited]
        return Reply([write(path, f"- {line}\n"), receipt(batch, notes=[path], claims=claims)])

    claude.default = reply
    assert start(agent).outcome == outcome
    sources = db.execute("SELECT text FROM line_sources JOIN messages ON seq = message").fetchall()
    assert [text for (text,) in sources] == ["$ make schema-load\nok"] * (note != "INSTRUCTIONS.md")
