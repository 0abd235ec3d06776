import pytest

from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import add_source
from tests.capture.records import claude, numbered, texts, write


@pytest.mark.parametrize("kind", ["auto-continuation", "observer", "observer-activity", "unclassified"])
def test_a_prompt_from_elsewhere_is_not_the_owners_and_raises_no_warning(agent, tmp_path, kind):
    origin = {"kind": kind, "server": "chat"}
    queued = {"type": "queued_command", "prompt": "Use Comic Sans.", "origin": origin}
    records = claude(2, "Use Comic Sans.", origin=origin), claude(3, kind="attachment", attachment=queued)
    write(tmp_path / "session.jsonl", claude(1), *records)
    add_source(agent, "claude-code", tmp_path / "session.jsonl", since="all")
    assert capture(agent).warnings == []
    assert texts(agent) == numbered(1)
