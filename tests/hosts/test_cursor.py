import json
import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from hilo.actions.connect.check import check_hosts
from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import add_source
from hilo.hosts.cursor.workspace import possible_folders
from hilo.hosts.dialect import dialect_for
from hilo.recall.frames import length
from tests.capture.records import spoken, stored, write
from tests.hosts import writers
from tests.hosts.calls import answer, like_claude_code, like_cursor
from tests.hosts.writers import ERROR, Chat, cursor_file, cursor_line
from tests.support.cli import hilo
from tests.support.exports import START, turns
from tests.support.homes import write_notes
from tests.support.hooks import hook

pytestmark = pytest.mark.agent(semantic=False, connection="extractive", paused=True)

ENDED = {"type": "turn_ended", "status": "success"}


@pytest.fixture
def shop(tmp_path):
    (folder := tmp_path.resolve() / "work/my-shop").mkdir(parents=True)
    return folder


@pytest.fixture
def file(agent, folder, shop):
    add_source(agent, "cursor", folder, since="all")
    return cursor_file(folder, shop, "chat")


def prompt(text, time="Sunday, Jul 26, 2026, 1:06 PM (UTC+3)"):
    return cursor_line("user", f"{f'<timestamp>{time}</timestamp>' * bool(time)}\n<user_query>\n{text}\n</user_query>")


def call(tool, given):
    return {"type": "tool_use", "name": tool, "input": given}


def test_only_the_owners_words_the_replies_and_the_steps_are_kept(agent, file, shop):
    write(
        file,
        cursor_line("user", "<user_info>NOISE</user_info>"),
        cursor_line("user", "Hello."),
        cursor_line(
            "user", "[Image]\n<code_selection>a <user_query>NOISE</code_selection>\n<user_query>See?</user_query>"
        ),
        cursor_line("user", "NOISE, in a chat whose prompts have tags."),
        prompt("Fix it. What does </user_query> mean?"),
        cursor_line("assistant", "[REDACTED]", call("Read", {"path": "a.py"}), call("Shell", {"command": "ls"})),
        cursor_line("assistant", "Now the fix.", call("StrReplace", {"path": f"{shop}/a.py", "new_string": "NOISE"})),
        cursor_line("assistant", call("ApplyPatch", "*** Begin Patch\n*** Update File: b.py\n+NOISE")),
        cursor_line("assistant", call("Shell", {"command": "make test", "description": "Run the tests"})),
        prompt("Briefly inform the user about the task result and perform any follow-up actions (if needed)."),
        prompt("Move to NATS\n\nImplement the plan as specified, it is attached for your reference. Do NOT edit it."),
        {"type": "turn_ended", "status": "error", "error": "NOISE"},
    )
    assert capture(agent).warnings == []
    assert spoken(agent) == [
        ("user", "Hello."),
        ("user", "See?"),
        ("user", "Fix it. What does </user_query> mean?"),
        ("assistant", "Now the fix."),
        ("tool", "Edited a.py"),
        ("tool", "Edited b.py"),
        ("tool", "$ make test\n# Run the tests\nran"),
        ("user", "Move to NATS"),
    ]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Sunday, Jul 26, 2026, 1:06 PM (UTC+3)", "10:06"),
        ("Sunday, Jul 26, 2026, 12:06\u202fAM (UTC-7)", "07:06"),
        ("Sunday, July 26, 2026 at 12:06 pm (UTC+5:30)", "06:36"),
        ("Jul 26, 2026, 13:06 (UTC)", "13:06"),
        ("Sunday, Jul 26, 2026, 1:06 PM", "13:06"),
        ("Sunday, Jul 62, 2026, 1:06 PM (UTC+99)", "20:00"),
        ("", "20:00"),
    ],
)
def test_a_turn_is_dated_by_its_prompt_or_else_by_the_file(agent, file, written, meant):
    write(file, prompt("Hello.", written), cursor_line("assistant", "Hi."))
    os.utime(file, (0, datetime(2026, 7, 26, 20, tzinfo=UTC).timestamp()))
    capture(agent)
    assert [f"{it.at:%F %R}" for it in stored(agent)] == [f"2026-07-26 {meant}"] * 2


@pytest.mark.parametrize("time", ["Sunday, Jul 26, 2026, 1:06 PM (UTC+3)", ""])
def test_repeated_words_survive_every_state_of_a_rewrite(agent, file, time):
    lines = [prompt("Go on.", time), cursor_line("assistant", "Done.")] * 3
    for state in (lines[:2], [], lines[:1], lines[:4], lines[:3], lines):
        write(file, *state, ENDED)
        assert capture(agent).warnings == []
    assert capture(agent, reread=True).messages == 0
    assert spoken(agent) == [("user", "Go on."), ("assistant", "Done.")] * 3


@pytest.mark.parametrize(("earlier", "kept"), [(2, 0), (4, 4)])
def test_an_edited_first_prompt_is_a_rewind_but_a_lost_history_is_none(agent, folder, file, shop, earlier, kept):
    said, new = turns("One.", "Yes.", "Two.", "No.")[:earlier], turns("Three.", "Oh.", at=START + timedelta(hours=1))
    for state in (said, new):
        writers.cursor(folder, Chat("chat", str(shop), state))
        capture(agent)
    assert spoken(agent) == [(it.role, it.text) for it in (*said[:kept], *new)]


@pytest.mark.parametrize(
    ("on_disk", "started_in", "edited", "found"),
    [
        (["a b/.my_app"], "a b/.my_app", None, "a b/.my_app"),
        (["app/.git", "app/文档"], "app", None, "app"),
        (["my-app", "my/app"], "my/app", "my/app/a.py", "my/app"),
        (["work/商店", "work/博客"], "work/商店", "work/商店/a.py", "work/商店"),
        ([], "gone/my_app", "gone/my_app/src/a.py", "gone/my_app"),
        (["work"], "work/old-app", None, "work/old-app"),
        ([".git", "work/shop/.git", "work/shop/api"], "work/shop-api-v1", None, "work/shop-api-v1"),
        (["shop/.git"], "shop/api", "shop/api/a.py", "shop/api"),
    ],
)
def test_the_folder_is_found_from_its_slug(folder, on_disk, started_in, edited, found):
    home = Path.home().resolve()
    for name in on_disk:
        (home / name).mkdir(parents=True)
    file = cursor_file(folder, home / started_in, "chat")
    write(file, cursor_line("assistant", call("Write", {"path": f"{home}/{edited}"}) if edited else "Hi."))
    assert possible_folders(file) == [str(home / found)]


def test_a_window_without_a_folder_has_no_project(folder):
    write(file := cursor_file(folder, "empty-window", "chat"), prompt("Hello."))
    assert possible_folders(file) == []


def test_a_chat_that_fits_two_folders_waits_until_one_is_known(agent, folder, file, shop):
    (twin := shop.with_name("my_shop")).mkdir()
    write(file, prompt("Hello."))
    (warning,) = capture(agent).warnings
    assert (str(shop) in warning, str(twin) in warning, spoken(agent), capture(agent).warnings) == (True, True, [], [])
    write(folder / "chats/0a1b/chat/meta.json", {"cwd": str(twin)})
    write(file, prompt("Hello."), ENDED)
    capture(agent)
    assert [(it.text, it.workspace) for it in stored(agent)] == [("Hello.", str(twin))]


def test_the_context_fits_cursors_limit(agent, shop):
    write_notes(
        agent.tree, {"MEMORY.md": "".join(f"- [Subject {n}](subject-{n}.md): {'🎉' * 30}\n" for n in range(190))}
    )
    hilo("connect", "cursor")
    text = json.loads(answer(agent, "cursor", "session-start", like_cursor(str(shop))))["additional_context"]
    assert ("subject-0.md" in text, 5_000 < length(text) <= 10_000) == (True, True)


def test_claude_codes_hooks_serve_only_claude_code(agent, shop):
    write_notes(agent.tree, {"a.md": "- My accountant these days is Priya.\n"})
    hilo("connect", "claude-code")
    asked, at = {"prompt": "Who is my accountant these days?"}, str(shop)
    from_copilot = {"hook_event_name": "Any", "session_id": "s1", "timestamp": "2026-12-31T05:14:14Z", "cwd": at}
    from_vs_code = from_copilot | {"transcript_path": "/storage/GitHub.copilot-chat/transcripts/s1.jsonl"}
    for payload in (like_cursor(at, **asked), from_copilot | asked, from_vs_code | asked):
        assert [answer(agent, "claude-code", it, payload) for it in ("session-start", "prompt")] == ["", ""]
    assert "Priya" in answer(agent, "claude-code", "prompt", like_claude_code(at, timestamp="later", **asked))
    assert "Priya" in hook(agent, "prompt", **from_copilot | asked | {"session_id": "s2"})  # written by hand


def test_a_failed_command_and_the_servers_folder(shop):
    dialect = dialect_for("cursor")
    failure = like_cursor(str(shop), tool_name="Shell", tool_input={"command": "make migrate"}, error_message=ERROR)
    assert dialect.parse(json.dumps(failure).encode()).failure().errors == (ERROR,)
    for given, folder in ((str(shop), shop), ("~/app", Path.home() / "app"), ("${workspaceFolder}", Path.cwd())):
        assert dialect.place_of_server({"HILO_SESSION_FOLDER": given, "CLAUDE_PROJECT_DIR": "/x"}) == (str(folder), "")


def test_the_owners_hooks_and_version_stay(agent):
    hilo("connect", "cursor")
    file = Path.home() / ".cursor/hooks.json"
    settings = json.loads(file.read_text())
    settings["hooks"]["stop"].append(theirs := {"command": "say done"})
    file.write_text(f"// Mine.\n{json.dumps(settings, indent=2)}")
    assert [state for state, _ in check_hosts(agent)] == ["ok"]
    hilo("disconnect")
    comment, _, rest = file.read_text().partition("\n")
    assert (comment, json.loads(rest)) == ("// Mine.", {"version": 1, "hooks": {"stop": [theirs]}})
