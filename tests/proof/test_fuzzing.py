"""Nothing that a host, a model or a user sends makes our parsers crash."""

import json
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import add_source, remove_source
from hilo.consolidate import runs
from hilo.consolidate.overlay import Overlay
from hilo.consolidate.runs import freeze
from hilo.consolidate.staging import Staging
from hilo.consolidate.turn.toolbox import Toolbox
from hilo.memory.paths import UnsafePathError
from hilo.memory.view import View
from hilo.search.searcher import Searcher, search_texts
from tests.hosts.writers import cursor_line, opencode_dump
from tests.support.conversations import say
from tests.support.effort import STRESS
from tests.support.homes import write_notes
from tests.support.turns import LINE, SAID, claim, notes_of

FIXTURES = Path(__file__).parents[1] / "fixtures" / "transcripts"
PLAIN = {"conversation": "c", "id": "1", "role": "user", "text": "Hi", "at": "2026-03-09T14:02Z", "workspace": "/w"}
SAMPLES = {
    "claude-code": "claude-code/projects/*/1*.jsonl",
    "codex": "codex/sessions/*/*/*/*.jsonl",
    "copilot": "copilot/events.jsonl",
    "openclaw": "openclaw/session-file.jsonl",
}
CURSOR = [
    cursor_line("user", "<timestamp>Sunday, Jul 26, 2026, 1:06 PM (UTC+3)</timestamp><user_query>Hi</user_query>"),
    cursor_line("assistant", "Hello.", {"type": "tool_use", "name": "Shell", "input": {"command": "make"}}),
    cursor_line("assistant", {"type": "tool_use", "name": "Write", "input": {"path": "/w/a.py"}}),
]
AWKWARD = [
    "",
    "\0",
    "\ud83d",
    "user",
    "text",
    "0001-01-01T00:00+23:00",
    "9999-12-31T23:59:59-23:00",
    "/a" * 5000,
]
PATH_PIECES = [*"/\\.~: \n\0é", "..", "a", "link", "C:", "@root/", "MEMORY.md", "PROFILE.md", ".md", "\udcff"]
QUERY_PIECES = [
    *"\"'`?\n.-#+*:()猫İ a",
    "in May ",
    "0000-00-00",
    "9999 years ago",
    "last ",
    "NEAR",
    "```",
    "\ud83d",
    "a",
]

values = st.recursive(
    st.sampled_from([None, True, 10**30, -1, *AWKWARD]) | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text", "role", "x"]), inner),
    max_leaves=3,
)
note_paths = st.lists(st.sampled_from(PATH_PIECES), max_size=6).map("".join)


def fuzzed(quick):
    return settings(max_examples=quick * (40 if STRESS else 1))


def damaged(data, value, others=values):
    """The value with one part, at any depth, replaced or left out."""
    if not (isinstance(value, dict | list) and value and data.draw(st.integers(0, 7))):
        return data.draw(others)
    copy, key = value.copy(), data.draw(st.sampled_from(list(value if isinstance(value, dict) else range(len(value)))))
    if data.draw(st.integers(0, 7)):
        copy[key] = damaged(data, value[key], others)
    else:
        del copy[key]
    return copy


def records_of(harness):
    if harness == "jsonl":
        return [PLAIN]
    if harness == "cursor":
        return CURSOR
    records = [json.loads(line) for line in next(FIXTURES.glob(SAMPLES[harness])).read_text().splitlines()]
    if harness == "copilot":
        return [records[0], *(it for it in records if it["type"].startswith(("user.", "assistant.m", "tool.")))][:10]
    return [records[0], *(it for it in records[1:] if '"role"' in json.dumps(it) or it["type"] == "event_msg")][:10]


@pytest.mark.parametrize("harness", ["jsonl", "cursor", *SAMPLES])
def test_transcript_readers(agent, db, tmp_path, harness):
    records = records_of(harness)

    @fuzzed(10 if harness in ("copilot", "cursor") else 30)
    @given(st.data(), st.binary(max_size=20))
    def read(data, noise):
        lines = [json.dumps(damaged(data, it) if data.draw(st.booleans()) else it).encode() for it in records]
        with tempfile.TemporaryDirectory(dir=tmp_path) as folder:
            (file := Path(folder, "rollout-1.jsonl")).write_bytes(b"\n".join([*lines, noise, b""]))
            source = add_source(agent, harness, file, since="all").source
            capture(agent)
            assert capture(agent, reread=True).messages == 0
            remove_source(agent, source.id)

    read()
    assert db.execute("SELECT 1 FROM messages").fetchone()
    assert freeze.freeze(db, agent, runs.NIGHTLY).batches


@pytest.mark.parametrize(("version", "tables"), [(1, ["message", "part"]), (2, ["session_message"])])
def test_opencodes_rows(agent, db, tmp_path, version, tables):
    @fuzzed(5)
    @given(st.data())
    def read(data):
        with tempfile.TemporaryDirectory(dir=tmp_path) as folder:
            with closing(sqlite3.connect(Path(folder, "opencode.db"), isolation_level=None)) as host:
                host.executescript(opencode_dump(version))
                for table in tables:
                    for name, text in host.execute(f"SELECT id, data FROM {table} LIMIT 8").fetchall():
                        changed = json.dumps(damaged(data, json.loads(text)))
                        host.execute(f"UPDATE {table} SET data = ? WHERE id = ?", (changed, name))
            source = add_source(agent, "opencode", folder, since="all").source
            capture(agent)
            assert capture(agent, reread=True).messages == 0
            remove_source(agent, source.id)

    read()
    assert db.execute("SELECT 1 FROM messages").fetchone()


def test_receipts(agent, db):
    say(agent, SAID)
    capture(agent)
    record = freeze.freeze(db, agent, runs.NIGHTLY).next_batch
    batch = freeze.assemble(db, View(agent), record.id, freeze.spans_of(db, record.id), agent.settings.zone)
    sound = {
        "batch_id": record.id,
        "notes": ["shop.md"],
        "handovers": [{"conversation_id": "c1", "text": "Nothing is open."}],
        "claims": [claim(message_id=batch.parts[0].id)],
        "removals": [{"path": "old.md", "reason": "Outdated."}],
    }

    def judged(receipt):
        with closing(Searcher(agent.tree, None)) as searcher:
            toolbox = Toolbox(batch, Staging([Overlay(agent.tree, {})]), searcher)
            toolbox.call("write_note", {"path": "shop.md", "content": LINE})
            assert toolbox.call("submit_receipt", receipt).is_error == bool(toolbox.verdict.stops)
            return toolbox.verdict

    @fuzzed(200)
    @given(st.data())
    def submit(data):
        receipt = damaged(data, sound, values | note_paths)
        if not (verdict := judged(receipt)).stops:
            assert (receipt["batch_id"], receipt["handovers"][0]["conversation_id"]) == (record.id, "c1")
            assert all(source.quote.lower() in SAID.lower() for source in verdict.proposal.sources)

    assert judged(sound).proposal.sources
    submit()
    assert notes_of(agent.tree) == {}


def test_paths(tree, tmp_path):
    write_notes(tree, {"a/a.md": "Inside."})
    (tree.memory / "link").symlink_to(tmp_path)

    @fuzzed(500)
    @given(note_paths)
    def resolve(path):
        with suppress(UnsafePathError):
            file = tree.file(path).resolve()
            assert file.is_relative_to(tree.memory) or file in (tree.root / "MEMORY.md", tree.root / "PROFILE.md")

    resolve()


@fuzzed(200)
@given(st.text() | st.lists(st.sampled_from(QUERY_PIECES)).map("".join))
def test_queries(query):
    assert len(search_texts({"a.md": "a 猫 in May"}, f"{query}!", 1)) <= 1
