"""What was rewound is withdrawn, in each host and however far the message had come."""

import shutil

import pytest

from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import add_source
from hilo.consolidate.runs import freeze
from tests.capture.hosts import event
from tests.capture.records import Session, append, spoken, write
from tests.hosts.test_codex import PARENT, line, meta, prompt, reply
from tests.support.cli import hilo
from tests.support.nights import files_holding

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")

HELLO, MONGO, POSTGRES = "Remember that my dentist is Ana.", "We decided to use MongoDB.", "We decided to use Postgres."


@pytest.fixture(params=["at once", "in two captures"])
def meanwhile(request, agent):
    return lambda: request.param == "at once" or capture(agent)


def prompts(agent):
    assert capture(agent).warnings == []
    return [text for role, text in spoken(agent) if role == "user"]


def test_claude_code_withdraws_the_whole_branch_for_good(agent, session, meanwhile):
    work = Session(session)
    fork = work.turn(HELLO)
    work.turn(MONGO, "MongoDB it is.")
    work.run("npm i mongodb")
    work.turn("And index MongoDB.")
    before = session.read_bytes()
    meanwhile()
    work.turn(POSTGRES, parentUuid=fork)
    assert prompts(agent) == [HELLO, POSTGRES]
    session.with_name("copy.jsonl").write_bytes(before)
    capture(agent, reread=True)
    assert files_holding(agent.home.root, "mongodb") == []


def test_the_first_prompt_can_be_rewound_but_a_lost_link_is_no_rewind(agent, session):
    work = Session(session)
    work.turn(MONGO)
    work.turn(POSTGRES, parentUuid=None)
    work.turn(HELLO)
    work.turn("Go on.", parentUuid=None)
    assert prompts(agent) == [POSTGRES, HELLO, "Go on."]


def test_a_record_of_the_hosts_may_lie_between_the_fork_and_the_new_prompt(agent, session):
    work = Session(session)
    fork = work.turn(HELLO)
    work.turn(MONGO)
    work.add("<local-command-stdout>Set model</local-command-stdout>", parentUuid=fork)
    work.turn(POSTGRES)
    assert prompts(agent) == [HELLO, POSTGRES]


def test_two_terminals_on_one_session_lose_nothing(agent, session, meanwhile):
    work = Session(session)
    fork = work.turn(HELLO)
    work.turn(MONGO)
    left = work.run("npm i mongodb")
    meanwhile()
    right = work.turn(POSTGRES, parentUuid=fork)
    meanwhile()
    work.turn("Index it.", parentUuid=left)
    meanwhile()
    work.turn("Vacuum it.", parentUuid=right)
    assert sorted(prompts(agent)) == sorted([HELLO, MONGO, POSTGRES, "Index it.", "Vacuum it."])
    assert len(spoken(agent)) == 11 and capture(agent, reread=True).messages == 0

    # A real rewind in one terminal takes nothing that the other wrote meanwhile.
    work.turn("Drop it.", parentUuid=left)
    assert sorted(prompts(agent)) == sorted([HELLO, MONGO, POSTGRES, "Drop it.", "Vacuum it."])


@pytest.mark.parametrize("sign", ["hook", "entrypoint"])
def test_a_prompt_from_another_process_is_no_rewind(agent, session, meanwhile, sign):
    work = Session(session, entrypoint="cli")
    fork = work.turn(HELLO)
    work.turn(MONGO)
    meanwhile()
    if sign == "hook":
        work.add("", "attachment", attachment={"type": "hook_success", "hookEvent": "SessionStart"}, parentUuid=fork)
        work.turn(POSTGRES)
    else:
        work.turn(POSTGRES, parentUuid=fork, entrypoint="sdk-cli")
    assert prompts(agent) == [HELLO, MONGO, POSTGRES]


def test_lines_come_back_when_a_branch_goes_on(agent, session):
    work = Session(session)
    fork = work.turn(HELLO)
    left = work.turn(MONGO)
    hilo("consolidate")
    work.turn("What time is it?", parentUuid=fork)
    hilo("consolidate")
    work.turn("Go on.", parentUuid=left)
    hilo("consolidate")
    assert files_holding(agent.tree.memory, "MongoDB")


def test_a_rewind_reaches_across_compaction_and_a_late_hook_does_not_undo_it(agent, session, meanwhile):
    work = Session(session)
    fork = work.turn(HELLO)
    work.add("", "system", subtype="compact_boundary", logicalParentUuid=work.turn(MONGO), parentUuid=None)
    tip = work.turn("And index MongoDB.")
    work.turn(POSTGRES, parentUuid=fork)
    meanwhile()
    work.add("<task-notification>done</task-notification>", parentUuid=tip)
    assert prompts(agent) == [HELLO, POSTGRES]


def test_parallel_calls_and_compaction_are_no_rewind(agent, session):
    work = Session(session)
    work.add(HELLO)
    first, fork, second = work.call("Bash", command="make a"), work.last, work.call("Bash", command="make b")
    work.result(first, parentUuid=fork)
    work.result(second, parentUuid=fork)
    work.add("", "system", subtype="compact_boundary", parentUuid=None)
    work.add("Summary", isCompactSummary=True)
    work.turn(POSTGRES)
    assert prompts(agent) == [HELLO, POSTGRES] and len(spoken(agent)) == 5


@pytest.mark.parametrize("stage", ["frozen", "consolidated"])
def test_the_notes_end_up_without_what_was_rewound(agent, db, session, stage):
    work = Session(session)
    fork = work.turn(HELLO)
    work.turn(MONGO)
    if stage == "frozen":
        capture(agent)
        freeze.freeze(db, agent)
    else:
        hilo("consolidate")
        assert files_holding(agent.tree.memory, "MongoDB")
    work.turn(POSTGRES, parentUuid=fork)
    told = hilo("consolidate").err + hilo("consolidate").err
    assert files_holding(agent.tree.memory, "MongoDB") == [] and "MongoDB" not in hilo("context").out
    assert files_holding(agent.tree.memory, "Postgres") and files_holding(agent.tree.memory, "dentist")
    if stage == "consolidated":
        hilo("undo", told.partition("`hilo undo ")[2].partition("`")[0], "--yes")
        assert files_holding(agent.tree.memory, "MongoDB")


def test_codex_rolls_back_turns(agent, folder, meanwhile):
    add_source(agent, "codex", folder, since="all")
    write(
        file := folder / "rollout-a.jsonl",
        meta(),
        prompt(HELLO),
        prompt(MONGO, 1),
        reply("Yes", "r", 2),
        prompt("Go", 3),
    )
    meanwhile()
    append(file, line("event_msg", 4, type="thread_rolled_back", num_turns=2), prompt(POSTGRES, 5))
    assert prompts(agent) == [HELLO, POSTGRES] and len(spoken(agent)) == 2


def test_codex_reverts_a_thread_in_another_file(agent, folder, meanwhile):
    add_source(agent, "codex", folder, since="all")
    first = folder / f"sessions/2026/03/09/rollout-2026-03-09-{PARENT}.jsonl"
    write(first, *(it | {"ordinal": number} for number, it in enumerate([meta(), prompt(HELLO), prompt(MONGO, 1)])))
    meanwhile()
    second = folder / f"sessions/2026/03/10/rollout-2026-03-10-{PARENT}_2.jsonl"
    write(second, meta(history_base={"end_ordinal_exclusive": 2}), prompt(POSTGRES, 5))
    assert prompts(agent) == [HELLO, POSTGRES]
    shutil.copy(first, first.with_name("rollout-copy.jsonl"))
    assert prompts(agent) == [HELLO, POSTGRES]


def test_hermes_undoes_rows_but_compaction_does_not(agent, hermes, meanwhile):
    hermes.say("Long ago", active=0, compacted=1)
    hermes.say(HELLO, active=0, compacted=0)
    hermes.say(HELLO, after=0, active=1, compacted=0)
    hermes.say(MONGO, active=1, compacted=0)
    meanwhile()
    hermes.db.execute("UPDATE messages SET active = 0 WHERE content = ?", (MONGO,))
    hermes.say(POSTGRES, active=1, compacted=0)
    assert prompts(agent) == ["Long ago", HELLO, POSTGRES]


@pytest.mark.parametrize("is_file", [False, True])
def test_openclaw_branches_but_passing_over_an_unanswered_prompt_is_no_rewind(agent, openclaw, meanwhile, is_file):
    def add(*events):
        openclaw.sessions.mkdir(exist_ok=True)
        return append(openclaw.sessions / "s.jsonl", *events) if is_file else openclaw.add("s", *events)

    def child(parent, *said):
        return event(*said) | {"parentId": f"{parent:08x}"}

    add(child(0, 1, "Hello?"), child(0, 2, HELLO), child(2, 3, "Yes", "assistant"))
    add(child(3, 4, MONGO), child(4, 5, "Fine", "assistant"))
    meanwhile()
    add(child(3, 6, POSTGRES))
    assert prompts(agent) == ["Hello?", HELLO, POSTGRES] and len(spoken(agent)) == 4
