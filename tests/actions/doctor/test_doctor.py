import json
import os

from tests.support.cli import hilo
from tests.support.homes import make_agent, write_notes


def details(result, code=0):
    return [it["detail"] for it in hilo("doctor", "--json", code=code).json["checks"] if it["result"] == result]


def test_a_sound_chain_passes(home, tmp_path):
    write_notes(make_agent(home, connection="extractive").tree, {"a.md": "- A fact.\n"})
    hilo("source", "add", "jsonl", tmp_path)
    hilo("index")
    (warning,) = details("warning")
    assert "hilo daemon install" in warning
    assert "✓ search: 1 passage indexed, 0 notes changed since; the model works." in hilo("doctor").out


def test_each_broken_link_is_named_with_its_fix(home, tmp_path):
    make_agent(home)
    (tmp_path / "gone").mkdir()
    hilo("source", "add", "jsonl", tmp_path / "gone")
    (tmp_path / "gone").rmdir()
    hilo("config", "set", "notify=nosuch://secret-token")
    home.root.chmod(0o755)
    failed = " ".join(details("failed", code=1))
    assert all(text in failed for text in ("Other users", "apprise", "is missing", "ANTHROPIC_API_KEY"))
    assert "secret-token" not in failed


def test_overlapping_memory_jobs_are_pointed_out(home, tmp_path, monkeypatch):
    (tmp_path / "projects/-work/memory").mkdir(parents=True)
    (tmp_path / "projects/-work/memory/MEMORY.md").touch()
    (tmp_path / "settings.json").write_text(json.dumps({"enabledPlugins": {"claude-mem@x": True, "mem0@x": False}}))
    (tmp_path / "crontab").write_text("#!/bin/sh\necho '# hilo consolidate'; echo '0 4 * * * hilo consolidate'\n")
    (tmp_path / "crontab").chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    for name, project in (("a", "work"), ("b", "work/shop"), ("c", "play")):
        make_agent(home, name, connection="extractive", semantic=False)
        hilo("source", "add", "claude-code", tmp_path / "projects", "--project", tmp_path / project, "-a", name)
    found = [it["detail"] for it in hilo("doctor", "--json").json["checks"] if it["name"] == "overlap"]
    starts = ("a and b both", "Claude Code's auto-memory", "Claude Code also runs claude-mem", "Line 2 of your crontab")
    assert len(found) == 4 and all(map(str.startswith, found, starts))
