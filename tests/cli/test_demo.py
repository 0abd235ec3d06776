import os
import tempfile
from pathlib import Path

import pytest

from hilo.consolidate.verify.findings import CHECKS
from tests.support.cli import hilo


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def test_the_week_becomes_notes_that_searches_find(scratch):
    demo = hilo("demo", "--json").json
    assert demo["consolidation"]["outcome"] == "saved"
    assert {search["mode"] for search in demo["searches"]} == {"hybrid"}
    for search, word in zip(demo["searches"], ("Priya", "8200", "Postgres"), strict=True):
        assert word in search["hits"][0]["text"]
    assert any("GRANT CREATE" in hit["text"] for hit in demo["past_error"]["conversations"])
    notes = "".join(demo["notes"].values())
    assert notes.count("small commits") == 1
    assert [word for word in ("coffee", "delivery", "Sundays", "SMTP") if word in notes] == []
    assert not list(scratch.glob("hilo-demo-*"))
    assert not Path(os.environ["HILO_HOME"]).exists()


def test_it_shows_notes_checks_and_searches_and_can_keep_its_home(scratch):
    shown = hilo("demo", "--keep").out
    assert "- 2026-03-05: My accountant is called Priya." in shown
    assert all(f"✓ {meaning}" in shown for meaning in CHECKS.values())
    [home] = scratch.glob("hilo-demo-*")
    assert str(home) in shown
    assert hilo("search", "August", "--home", home, "--json").json["hits"]


@pytest.mark.parametrize(("connection", "cause"), [("claude-api", "ANTHROPIC_API_KEY"), ("oracle", "connection")])
def test_a_connection_that_cannot_work_says_why_and_leaves_nothing(scratch, connection, cause):
    ran = hilo("demo", "--connection", connection, code=None)
    assert ran.code != 0
    assert cause in ran.err
    assert not list(scratch.glob("hilo-demo-*"))
