"""Every row of the verification table, through the real SDK."""

import pytest

from hilo.actions.runs.consolidate import start
from tests.support.anthropic_server import Reply, batch_of, receipt
from tests.support.conversations import say
from tests.support.credentials import fake_api_key
from tests.support.homes import write_notes
from tests.support.turns import (
    LINE,
    SAID,
    claim,
    delete,
    distinct_lines,
    edit,
    live_handover,
    notes_of,
    take_turn,
    write,
)

SHOP = write("shop.md", f"# Shop\n\n{LINE}\n")
GOOD = {"notes": ["shop.md"], "claims": [claim()]}


@pytest.fixture
def stopped(agent, claude):
    def check(reason, *calls, **fields):
        before = notes_of(agent.tree)
        result = take_turn(agent, claude, *calls, **fields)
        assert (result.outcome, result.batches_verified, result.pending_messages) == ("failed", 0, 1)
        assert reason in result.errors[0]
        assert notes_of(agent.tree) == before
        assert live_handover(agent) is None
        return result

    return check


@pytest.fixture
def warned(agent, claude, db):
    def check(reason, *calls, **fields):
        result = take_turn(agent, claude, *calls, **fields)
        assert (result.outcome, result.pending_messages) == ("saved_with_warnings", 0), result
        assert [warning for warning in result.warnings if reason in warning], result.warnings
        assert len(claude.requests) == 1
        assert db.execute("SELECT renewed FROM runs").fetchone()[0]

    return check


def sources(db):
    return [tuple(row) for row in db.execute("SELECT path, line, role, quote FROM line_sources")]


def handover(text):
    return [{"conversation_id": "c1", "text": text}]


def test_a_true_receipt_is_saved_and_earns_a_source(agent, claude, db):
    result = take_turn(agent, claude, SHOP, **GOOD)
    assert (result.outcome, result.warnings, result.notes) == ("saved", [], ["shop.md"])
    assert agent.tree.read("shop.md") == f"# Shop\n\n{LINE}\n"
    assert sources(db) == [("shop.md", LINE, "user", SAID)]


def test_nothing_worth_saving_is_a_success(agent, claude):
    result = take_turn(agent, claude, handovers=[{"conversation_id": "c1", "closed": True}])
    assert (result.outcome, result.notes) == ("saved", [])
    assert live_handover(agent).closed


def test_no_receipt(agent, claude):
    say(agent, SAID)
    claude.script, claude.default = [Reply([SHOP])], Reply(text="All done.")
    assert "no receipt" in start(agent).errors[0]
    assert notes_of(agent.tree) == {}
    assert "submit_receipt" in claude.requests[-1].body["messages"][-1]["content"]


def test_another_batchs_id_gets_two_repairs(stopped, claude):
    stopped("another batch", SHOP, **GOOD, batch_id="other")
    assert len(claude.requests) == 3


def test_a_repaired_receipt_is_saved(agent, claude):
    say(agent, SAID)
    claude.script = [lambda request: Reply([receipt(batch_of(request), notes=["ghost.md"])])]
    assert start(agent).outcome == "saved"
    assert claude.tool_results()[0]["is_error"]
    assert "ghost.md is listed but does not exist" in claude.tool_results()[0]["content"]


def test_a_malformed_receipt(stopped):
    stopped("malformed", SHOP, notes="shop.md")


def test_a_listed_note_that_does_not_exist(stopped):
    stopped("ghost.md", SHOP, notes=["shop.md", "ghost.md"])


def test_a_receipt_sent_along_with_a_failed_edit_is_rejected(agent, claude):
    write_notes(agent.tree, {"shop.md": "# Shop\n"})
    take_turn(agent, claude, edit("shop.md", "not there", LINE), notes=["shop.md"])
    assert "its edit failed" in claude.tool_results()[-1]["content"]


@pytest.mark.parametrize("handovers", [[], handover("  "), [{"conversation_id": "other", "text": "x"}]])
def test_a_conversation_with_no_handover(stopped, handovers):
    stopped("c1 has no handover", SHOP, **GOOD, handovers=handovers)


def test_a_handover_above_64000_characters(stopped):
    stopped("64,001", SHOP, **GOOD, handovers=handover("x" * 64_001))


@pytest.mark.parametrize("size", [8_001, 64_000])
def test_a_handover_above_8000_characters_is_kept_whole(warned, agent, size):
    warned(f"{size:,}", SHOP, **GOOD, handovers=handover("x" * size))
    assert len(live_handover(agent).text) == size


@pytest.mark.parametrize("field", ["notes", "claims", "removals"])
@pytest.mark.parametrize("path", ["/abs.md", "../outside.md", "a/../../outside.md", "link/x.md", "linked.md"])
def test_an_unsafe_path_in_the_receipt(stopped, agent, tmp_path, field, path):
    (tmp_path / "x.md").write_text("private\n")
    (agent.tree.memory / "link").symlink_to(tmp_path)
    (agent.tree.memory / "linked.md").symlink_to(tmp_path / "x.md")
    entry = {"notes": path, "claims": claim(path), "removals": {"path": path, "reason": "old"}}[field]
    stopped("The path", SHOP, **{field: [entry]})


def test_the_tools_refuse_unsafe_paths(agent, claude, tmp_path):
    (tmp_path / "x.md").write_text("private\n")
    (agent.tree.memory / "link").symlink_to(tmp_path)
    paths = [str(tmp_path / "x.md"), "../CLAUDE.md", "link/x.md", ".hidden.md", "a\\b.md"]
    calls = [call for path in paths for call in (write(path, "x"), delete(path), ("read_note", {"path": path}))]
    say(agent, SAID)
    claude.script = [Reply(calls)]
    start(agent)
    assert [result["is_error"] for result in claude.tool_results()] == [True] * len(calls)
    assert (tmp_path / "x.md").read_text() == "private\n"


@pytest.mark.parametrize("place", ["note", "handover"])
def test_credential_material(stopped, home, place):
    key = fake_api_key()
    content, text = (f"- key {key}\n", "fine") if place == "note" else (LINE, f"use {key}")
    result = stopped("holds a credential", write("shop.md", content), notes=["shop.md"], handovers=handover(text))
    assert key not in str(result)
    assert key.encode() not in home.database_file.read_bytes()


def test_undeclared_loss_of_a_note(stopped, tree):
    write_notes(tree, {"a.md": distinct_lines("a", 12)})
    stopped("a.md loses 4 of its 12 lines", write("a.md", distinct_lines("a", 8)), notes=["a.md"])


def test_declared_loss_of_a_note(warned, tree):
    write_notes(tree, {"a.md": distinct_lines("a", 12)})
    warned("as declared", delete("a.md"), removals=[{"path": "a.md", "reason": "obsolete"}])
    assert notes_of(tree) == {}


@pytest.mark.parametrize(("total", "kept"), [(3, 0), (16, 12)])
def test_three_lines_or_a_quarter_may_go(agent, claude, total, kept):
    write_notes(agent.tree, {"shop.md": distinct_lines("a", total) + "\n" * 20})
    assert take_turn(agent, claude, write("shop.md", distinct_lines("a", kept) + LINE), **GOOD).outcome == "saved"


def test_lines_reworded_in_another_note_are_not_lost(agent, claude):
    write_notes(agent.tree, {"a.md": distinct_lines("a", 60)})
    moved = distinct_lines("a", 60).replace("c\n", "z\n") + LINE
    result = take_turn(
        agent, claude, delete("a.md"), write("shop.md", moved), **GOOD, removals=[{"path": "a.md", "reason": "moved"}]
    )
    assert result.outcome == "saved"


def test_loss_of_the_tree_stops_even_if_declared(stopped, tree):
    write_notes(tree, {f"n{n}.md": distinct_lines(f"n{n}x", 10) for n in range(12)})
    gone = [f"n{n}.md" for n in range(8)]
    stopped("loses 80 of its 120", *map(delete, gone), removals=[{"path": path, "reason": "old"} for path in gone])


@pytest.mark.parametrize("section_lines", [2, 10])
def test_a_placeholder_does_not_replace_a_section(stopped, tree, section_lines):
    first = "## A\n" + distinct_lines("a", 10)
    write_notes(tree, {"a.md": first + "## B\n" + distinct_lines("b", section_lines)})
    stopped("placeholder", write("a.md", first + "(remainder as before)\n"), notes=["a.md"])


@pytest.mark.parametrize("page", ["- entry\n" * 201, "é" * 12_001])
def test_a_large_contents_page_is_never_truncated(warned, tree, page):
    warned("MEMORY.md has", write("MEMORY.md", page), notes=["MEMORY.md"])
    assert tree.read("MEMORY.md") == page


@pytest.mark.parametrize("page", ["MEMORY.md", "people/INDEX.md"])
def test_a_broken_link_in_a_contents_page(warned, page):
    warned("gone.md", write(page, "- [Gone](gone.md)\n"), notes=[page])


def test_links_that_work(agent, claude):
    write_notes(agent.tree, {"road map.md": "x\n", "Q4 [final] & notes.md": "y\n"})
    links = "[a](road%20map.md#top) [b](<Q4 [final] & notes.md>) [[Shop]] [c](https://example.test/x.md) `[d](code.md)`"
    result = take_turn(agent, claude, SHOP, write("MEMORY.md", links), notes=["shop.md", "MEMORY.md"], claims=[claim()])
    assert result.warnings == []


def test_a_path_listed_twice(warned):
    warned("listed twice", SHOP, notes=["shop.md", "./shop.md"], claims=[claim()])


def test_a_changed_note_left_unlisted(warned, tree):
    warned("not listed", SHOP, claims=[claim()])
    assert LINE in tree.read("shop.md")


def test_a_stray_file_is_dropped(warned, tree):
    warned("dropped", SHOP, write("run.sh", "echo"), notes=["shop.md", "run.sh"], claims=[claim()])
    assert not (tree.memory / "run.sh").exists()


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"quote": "The shop deploys on Fridays."}, "quote is not in"),
        ({"quote": " "}, "quote is not in"),
        ({"message_id": "other"}, "no message of this batch"),
        ({"text": "The shop closes at six."}, "not in the added lines"),
        ({"text": "shop deploys", "quote": "on Tuesdays"}, "share no content word"),
    ],
)
def test_a_false_claim_earns_no_source(warned, db, fields, reason):
    warned(reason, SHOP, notes=["shop.md"], claims=[claim(**fields)])
    assert sources(db) == []


def test_a_claim_on_an_old_line_earns_no_source(warned, tree, db):
    write_notes(tree, {"shop.md": f"{LINE}\n"})
    warned("not in the added lines", edit("shop.md", "", "- Something else."), **GOOD)
    assert sources(db) == []


def test_a_changed_note_with_no_claim(warned):
    warned("no claim", SHOP, notes=["shop.md"])


def test_a_source_goes_to_the_line_that_is_meant(agent, claude, db):
    take_turn(agent, claude, write("shop.md", f"{LINE} Never on holidays.\n{LINE}\n"), **GOOD)
    assert sources(db) == [("shop.md", LINE, "user", SAID)]


def test_a_claim_may_span_a_wrapped_bullet(agent, claude, db):
    take_turn(agent, claude, write("shop.md", "# Shop\n- The shop deploys\n  on Tuesdays.\n- Other.\n"), **GOOD)
    assert [source[1] for source in sources(db)] == ["- The shop deploys", "  on Tuesdays."]
