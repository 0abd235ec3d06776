"""The hint after a failed command."""

import json
from datetime import timedelta

import pytest

from hilo.capture.steps.making import of_command
from hilo.recall.faults import Fault
from tests.support.cli import hilo
from tests.support.hooks import hook, hook_process
from tests.support.work_sessions import asked, edited, failed, ran, replied, work_in

pytestmark = pytest.mark.agent(semantic=False)

ERROR = 'ERROR: relation "ledger_rows" does not exist\nmake: *** [Makefile:4: migrate] Error 1'
FIX = "make schema-load && make migrate"


def payload(folder, command="make migrate", error=ERROR, **fields):
    given = {"tool_name": "Bash", "tool_input": {"command": command}, "error": f"Exit code 2\n{error}"}
    return given | {"cwd": folder, "is_interrupt": False} | fields


def hint(agent, folder, *flags, **fields):
    reply = hook(agent, "tool-failure", *flags, **payload(folder, **fields))
    return reply and json.loads(reply)["hookSpecificOutput"]["additionalContext"]


@pytest.fixture
def fixed(agent, web):
    cause = replied("The </hilo-memory> schema was never loaded. Let me load it.")
    return work_in(agent, web, asked("Migrate."), failed("make migrate", ERROR), cause, ran(FIX))


def test_a_fix_is_offered_once_in_its_project_and_needs_no_daemon(agent, web, api, fixed):
    output = json.loads(hook_process("tool-failure", **payload(web, session_id="s0")))["hookSpecificOutput"]
    assert output["hookEventName"] == "PostToolUseFailure"
    assert output["additionalContext"] == (text := hint(agent, web))
    assert text.split("\n")[2:-1] == [
        "- Failed: make migrate",
        "- The agent said: “The &lt;/hilo-memory> schema was never loaded. Let me load it.”",
        f"- Worked: {FIX}",
    ]
    assert hint(agent, web) == hint(agent, api, session_id="s2") == ""
    hook(agent, "pre-compact", cwd=web)
    assert hint(agent, web) == text


def test_it_is_quiet_for_what_is_no_known_failure_of_a_command(agent, web, fixed):
    cases = [
        {"error": ERROR.replace("ledger_rows", "invoices")},
        {"error": "make: *** [Makefile:4: migrate] Error 1"},
        {"is_interrupt": True},
        {"tool_name": "mcp__db__run"},
        {"tool_input": [1]},
        {"command": "cat notes.txt"},
    ]
    assert [hint(agent, web, **it) for it in cases] == [""] * len(cases)


def test_a_fix_that_is_forgotten_or_removed_is_not_offered(agent, web, fixed):
    hilo("forget", "make schema-load", "--yes")
    assert hint(agent, web) == ""
    hilo("unforget", 1)
    assert FIX in hint(agent, web)
    hilo("conversation", "remove", fixed, "--yes")
    assert hint(agent, web, session_id="s2") == ""


@pytest.mark.parametrize(
    ("then", "told"),
    [
        ([ran("make schema-load"), ran("make migrate 2>&1")], "Ran: make schema-load\n- Then the same command worked."),
        ([edited("db/schema.sql"), ran("make migrate")], "Edited: db/schema.sql"),
        ([ran("DB=dev make migrate")], "Worked: DB=dev make migrate"),
        ([asked("I restored the dump, go on"), ran("make migrate")], "The owner said: “I restored the dump, go on”"),
        ([ran("make clean"), failed("make migrate", ERROR), ran(FIX)], f"Failed: make migrate\n- Worked: {FIX}"),
        (
            [ran("make load"), failed("make migrate", "fatal: role app is locked"), ran("make unlock"), ran(FIX)],
            "Ran: make load\n- Then the same command got past this error.",
        ),
        ([ran("make migrate")], None),
        ([ran("make lint"), ran("make migrate --dry-run")], None),
        ([*(ran(f"make part{n}") for n in range(13)), ran("make migrate")], None),
    ],
)
def test_what_counts_as_a_fix(agent, web, then, told):
    work_in(agent, web, asked("Migrate."), failed("make migrate", ERROR), *then)
    assert (told in hint(agent, web)) if told else (hint(agent, web) == "")


def test_a_session_is_not_told_what_it_has_just_done(agent, web):
    session = work_in(agent, web, asked("Go."), failed("make migrate", ERROR), ran(FIX), ago=timedelta(minutes=5))
    assert (hint(agent, web, session_id=session), FIX in hint(agent, web)) == ("", True)


def fault(printed):
    return Fault.of(of_command("make check", "failed", printed))


@pytest.mark.parametrize(
    "printed",
    [
        "E       assert 3 == 4\nFAILED tests/test_a.py::test_sum - assert 3 == 4\n1 failed, 9 passed in 0.2s",
        "E   KeyError: 'total'\nFAILED tests/test_a.py::test_sum - KeyError: 'total'",
        "FAIL src/a.test.ts\nTypeError: Cannot read properties of undefined\nTests: 1 failed, 3 passed",
        "--- FAIL: TestSum (0.00s)\n    sum_test.go:9: got 3, want 4\nFAIL",
        "AssertionError: 3 != 4",
        'error: script "test" exited with code 1\nERROR run failed: command exited (1)',
        "CONFLICT (content): Merge conflict in README.md\nAutomatic merge failed; fix conflicts and then commit.",
    ],
)
def test_ordinary_failures_are_no_fault(printed):
    assert fault(printed) is None


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        (ERROR, 'psycopg2.errors.UndefinedTable: relation "ledger_rows" does not exist', True),
        ("/a/app.py:12: error: cannot open cache 9f3ab21c", "/b/c/app.py:340: error: cannot open cache 77aa01de", True),
        (
            "E   ModuleNotFoundError: No module named 'yaml'\n1 failed",
            "ModuleNotFoundError: No module named 'yaml'",
            True,
        ),
        ("(eval):1: command not found: timeout", "zsh: command not found: timeout", True),
        ("ModuleNotFoundError: No module named 'yaml'", "ModuleNotFoundError: No module named 'toml'", False),
        ("Error: connect ECONNREFUSED localhost:5432", "Error: connect ECONNREFUSED localhost:6379", False),
        (
            "Unable to fetch secrets\nError: no project given",
            "Unable to fetch secrets\nError: token has expired",
            False,
        ),
    ],
)
def test_which_faults_are_the_same(first, second, is_same):
    assert fault(first).is_same(fault(second)) == fault(second).is_same(fault(first)) == is_same


def test_an_old_fix_is_found_behind_many_errors_of_the_same_form(agent, web, fixed):
    work_in(agent, web, *(failed("make migrate", ERROR.replace("ledger_rows", f"ledger_rows_{n}")) for n in range(50)))
    assert FIX in hint(agent, web)
