"""What a session starts with."""

from datetime import timedelta

import pytest

from hilo import clock
from hilo.actions.sessions.handovers import write_handover
from hilo.memory.view import View
from hilo.recall.context import PARTS
from hilo.recall.frames import length
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.homes import write_notes
from tests.support.hooks import hook

pytestmark = pytest.mark.agent(semantic=False)


def test_each_part_fits_the_hosts_cap_and_says_where_the_rest_is(agent, tmp_path):
    page = "".join(f"- [Subject {n}](subject-{n}.md): {'🎉 ' * 20}ends\n" for n in range(230))
    write_notes(agent.tree, {"MEMORY.md": page})
    (agent.tree.root / "PROFILE.md").write_text("- Be brief.\n" * 2000)
    write_handover(
        View(agent, folder=str(tmp_path)), f"## Done\n{'- A finished step.' * 3300}\n## Open\n- Ring Mara.", None
    )
    parts = {part: hook(agent, "session-start", "--part", part, cwd=str(tmp_path)) for part in PARTS}
    assert max(map(length, parts.values())) <= 10_000
    assert parts["handover"].index("Ring Mara") < parts["handover"].index("A finished step")
    assert "The rest: workspace_memory_handover" in parts["handover"]
    assert 'The rest: workspace_memory_read("PROFILE.md")' in parts["profile"]
    whole = hook(agent, "session-start", cwd=str(tmp_path))
    assert whole == "\n".join(filter(None, parts.values()))
    assert all(whole.count(line) == 1 for line in page.splitlines())


def test_a_new_session_gets_its_workspaces_newest_open_handover(agent, tmp_path, set_clock):
    shop, other = str(tmp_path / "shop"), str(tmp_path / "other")
    for name, folder, text in [
        ("old", shop, "## Open\n- Paint.\n- Sand."),
        ("new", shop, "## Open\n- Sweep.\n- Mop."),
        ("finished", shop, "## Done\n- Dusted.\n## Open\n- Nothing."),
        ("far", other, "## Open\n- Weed."),
    ]:
        set_clock(clock.now() + timedelta(minutes=1))
        write_handover(View(agent, folder=folder), text, name)

    def words(**fields):
        text = hook(agent, "session-start", cwd=shop, **fields)
        return [word for word in ("Paint", "Sand", "Sweep", "Mop", "Dusted", "Weed") if word in text]

    assert words(source="startup") == ["Paint", "Sweep", "Mop"]
    assert words(source="compact", session_id="old") == ["Paint", "Sand", "Sweep"]


def test_a_failed_run_is_one_line_with_its_fix(agent):
    assert "needs its owner" not in hook(agent, "session-start")
    say(agent, "Order flour.")
    hilo("consolidate", code=1)
    (line,) = [line for line in hook(agent, "session-start").split("\n") if "needs its owner" in line]
    assert "ANTHROPIC_API_KEY" in line and "the fix is `hilo " in line


def test_context_takes_sections_an_order_and_limits_and_stores_nothing(agent, db):
    write_notes(agent.tree, {"MEMORY.md": "- [Oven](oven.md)\n" * 100})
    (agent.tree.root / "PROFILE.md").write_text("- Be brief.\n")
    before = list(db.iterdump())
    text = hilo("context", "--sections", "contents,profile", "--limit", "contents=300").out
    assert text.index("Oven") < text.index("Cut short") < text.index("Be brief")
    assert "Using your memory" not in text
    assert len(hilo("context", "--max-chars", "700").out.strip()) <= 700
    assert list(db.iterdump()) == before
    assert "Choose from" in hilo("context", "--sections", "nope", code=2).err


def test_the_instructions_can_be_switched_off(agent):
    assert "Using your memory" in hilo("context").out
    hilo("agent", "set", "scout", "memory_instructions=false")
    assert hilo("context").out == ""


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("identity=", ["Own voice", "Global rules"]),
        ("identity=global", ["Global <b>voice</b>", "Global rules"]),
        ("identity=off", []),
        ("identity_by_harness=codex:off", []),
        ("identity_by_harness=hermes:off", ["Own voice", "Global rules"]),
    ],
)
def test_identity_modes(agent, setting, expected):
    hilo("identity", "edit", "voice", stdin="Global <b>voice</b>")
    hilo("identity", "edit", "rules", stdin="\ufeffGlobal rules\r\n")
    hilo("identity", "edit", "Voice", "-a", "scout", stdin="Own voice")
    hilo("agent", "set", "scout", setting)
    text = hook(agent, "session-start", "--harness", "codex")
    assert [it for it in ("Global <b>voice</b>", "Own voice", "Global rules") if it in text] == expected


@pytest.mark.parametrize(("name", "cause"), [("Memory.md", "reserved"), ("../x", "cannot be")])
def test_names_that_no_section_may_have(agent, name, cause):
    assert cause in hilo("identity", "edit", name, stdin="Text", code=2).err


def test_a_written_handover_is_in_effect_until_it_is_closed(agent):
    hilo("handover", "write", "--objective", "Move the table", "--next", "Copy rows", "--source", "db/42.sql")
    assert all(words in hilo("context").out for words in ("Move the table", "Copy rows", "db/42.sql", "history"))
    assert "Copy rows" in hilo("handover", "show").out
    hilo("handover", "close")
    assert "Copy rows" not in hilo("context").out
    assert hilo("handover", "list", "--json").json["handovers"] == []


def test_an_argument_that_is_not_text(agent):
    assert "not UTF-8" in hilo("context", "--conversation", "a\udcff", code=2).err
