import json
import os
import pty
import shlex
import shutil
import subprocess
import sys
import uuid
from datetime import timedelta
from pathlib import Path
from unittest import mock

import pytest

from hilo import clock
from hilo.actions.demo.run import WEEK
from hilo.capture import routes
from hilo.capture.intake import rounds
from hilo.conversations import index
from hilo.home import database
from hilo.home.layout import Home
from hilo.home.settings import agent_settings
from hilo.host_registry import CONNECTABLE
from hilo.hosts.connector import connector_for
from hilo.node import service
from tests.hosts.writers import WRITERS, Chat
from tests.support.cli import hilo
from tests.support.embeddings import EmbeddingServer
from tests.support.exports import turns
from tests.support.homes import make_agent

QUICK = ("--no-service", "--keywords-only")
OWN_SETTINGS = '{\n\t"model": "opus"\n}\n'


def session(text, folder="shop", days=1):
    """Write a Claude Code transcript of one prompt."""
    name, at = str(uuid.uuid4()), clock.now() - timedelta(days=days)
    (cwd := Path.home() / "work" / folder).mkdir(parents=True, exist_ok=True)
    (file := Path.home() / f".claude/projects/{folder}/{name}.jsonl").parent.mkdir(parents=True, exist_ok=True)
    record = {"type": "user", "sessionId": name, "uuid": name, "timestamp": clock.stamp(at), "cwd": str(cwd)}
    file.write_text(json.dumps(record | {"message": {"role": "user", "content": text}}) + "\n")
    os.utime(file, (at.timestamp(), at.timestamp()))
    return cwd


def setup(*options, **more):
    return hilo("setup", "--yes", *QUICK, *options, **more)


def finds(word, *options):
    return any(word in it["text"] for it in hilo("search", word, "--json", *options).json["conversations"])


def connections():
    with database.connect(Home.locate()) as db:
        return {(it.harness, it.project and it.project.name, it.agent) for it in routes.connected(db)}


def connection(name="scout"):
    return agent_settings(Home.locate(), name).connection


def files_outside_the_home():
    files = (it for it in Path.home().rglob("*") if it.is_file() and ".hilo" not in it.parts)
    return {it: it.read_bytes() for it in files}


def program(folder, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o700)


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """A folder at the front of PATH, with a systemctl that reaches no manager."""
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    program(tmp_path, "systemctl", "echo 'Failed to connect to bus' >&2; exit 1")
    return tmp_path


@pytest.fixture
def history():
    session("Why does the invoice rounding test fail on leap days?")
    session("We moved the warehouse scanner to Zigbee.", "depot", days=90)
    (Path.home() / ".claude/settings.json").write_text(OWN_SETTINGS)


def test_from_nothing_to_a_search_that_finds_something(history):
    shutil.copytree(WEEK, Path.home() / ".claude/projects", dirs_exist_ok=True)
    done = setup("--json").json
    assert {it["name"]: it["conversations"] for it in done["projects"]} == {"shop": 1, "depot": 1, "bakehouse": 7}
    assert (connections(), connection()) == ({("claude-code", None, "scout")}, "extractive")
    assert hilo(*shlex.split(done["search"])[1:], "--json").json["conversations"]
    assert finds("Zigbee")
    assert hilo("consolidate", "--dry-run", "--json").json["pending_messages"] == 1, "runs keep their 14 days"
    assert hilo("status", "--json").json["agents"][0]["problems"] == []


@pytest.mark.parametrize("kind", [it for it in WRITERS if it.partition("/")[0] in CONNECTABLE])
def test_every_hosts_history_is_counted_and_found(kind):
    host = connector_for(kind.partition("/")[0])
    folder, transcripts = host.folder(host.locate(None)), host.transcripts(host.locate(None))
    (root := folder if transcripts.is_relative_to(folder) else transcripts).mkdir(parents=True)
    (shop := Path.home() / "shop").mkdir()
    said = turns("The till runs Fortran.", "Noted.", at=clock.now() - timedelta(days=1))
    WRITERS[kind](root, Chat("chat-1", str(shop), said))
    done = setup("--json").json
    assert [it["transcripts"] for it in done["hosts"][0]["reads"]] == [1]
    assert done["connections"]["scout"][0]["estimated_tokens"] and finds("Fortran")


def test_old_history_leaves_nothing_to_nag_about(history):
    session("Can you migrate the depot's label printer?", "depot", days=60)
    setup()
    hilo("backfill", "--since", "all", "--yes")
    assert "label printer" in hilo("handover", "list").out
    assert "Nothing needs a look" in hilo("review").out
    assert "label printer" not in hilo("context", "--project", "depot").out
    assert "leap days" in hilo("context", "--project", "shop").out


@pytest.mark.parametrize(
    ("options", "typed", "code"),
    [((), None, 2), ((), "n\n", 1), ((), "", 1), (("--dry-run", "--yes"), None, 0), (("--dry-run", "--json"), None, 0)],
)
def test_without_a_yes_nothing_is_changed_or_sent(history, claude, options, typed, code):
    before = files_outside_the_home()
    ran = hilo("setup", *options, stdin=typed or "", terminal=typed is not None, code=code)
    assert ".claude/settings.json" in ran.out
    assert (files_outside_the_home(), Home.locate().root.exists(), claude.requests) == (before, False, [])


def test_only_connections_that_can_work_are_offered_with_their_payers(history, programs, monkeypatch):
    def offers():
        return {it["connection"]: it for it in hilo("setup", "--dry-run", "--json").json["connections"]["scout"]}

    assert list(offers()) == ["extractive"]
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key")
    program(programs, "claude", f"touch {programs}/ran")
    offered = offers()
    assert list(offered) == ["extractive", "claude-code", "claude-api"] and not (programs / "ran").exists()
    assert "ANTHROPIC_API_KEY" in offered["claude-api"]["payer"] and "logged in" in offered["claude-code"]["payer"]
    setup()
    hilo("agent", "set", "scout", "connection=claude-api")
    planned = hilo("consolidate", "--dry-run", "--json").json
    assert offered["claude-api"]["estimated_dollars"] == pytest.approx(planned["estimated_dollars"], rel=0.05)


@pytest.mark.parametrize(("typed", "chosen"), [("\n", "extractive"), ("Y\n", "extractive"), ("7\n2\n", "claude-api")])
def test_choosing_a_connection_is_the_one_question_and_spends_nothing(history, claude, typed, chosen):
    ran = hilo("setup", *QUICK, stdin=typed, terminal=True)
    assert "Paid by the account of the key in ANTHROPIC_API_KEY" in ran.out
    assert (connection(), claude.requests) == (chosen, [])


def test_yes_alone_never_chooses_a_paid_connection(history, claude):
    setup()
    assert (connection(), claude.requests) == ("extractive", [])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--connection", "claude-api"), "no API key in ANTHROPIC_API_KEY"),
        (("--connection", "claude-code"), "no `claude` program"),
        (("--connection", "openai-chat"), "--base-url"),
        (("--connection", "gemini"), "extractive"),
        (("--agent", "../up"), "cannot be an agent's name"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_made(history, options, cause):
    ran = setup(*options, code=None)
    assert ran.code and cause in ran.err and not Home.locate().root.exists()


def test_a_second_go_changes_nothing(history):
    setup()
    before = files_outside_the_home()
    again = hilo("setup", "--yes", "--no-service", "--json").json
    assert (files_outside_the_home(), again["messages"], again["hosts"][0]["edits"]) == (before, 2, [])
    assert len(hilo("source", "list", "--json").json["sources"]) == 1


def test_it_goes_on_after_an_interruption_with_the_newest_already_searchable(history, monkeypatch):
    def interrupt(agent, **more):
        refresh(agent, **more)
        raise KeyboardInterrupt

    refresh = index.refresh
    monkeypatch.setattr(rounds, "ROUND_BYTES", 1)
    with mock.patch.object(index, "refresh", interrupt):
        assert "`hilo setup` goes on" in setup(code=130).err
    assert finds("rounding") and not finds("Zigbee")
    setup()
    assert finds("Zigbee")


def test_it_mends_lost_entries_and_a_lost_source(history):
    setup()
    before = files_outside_the_home()
    (Path.home() / ".claude/settings.json").write_text(OWN_SETTINGS)
    hilo("source", "remove", "claude-code")
    session("The kiosk font is too small.")
    assert "mend" in setup().out
    assert before.items() <= files_outside_the_home().items() and finds("kiosk")


def test_one_broken_host_does_not_stop_the_others(history):
    (Path.home() / ".codex").mkdir()
    (Path.home() / ".codex/config.toml").write_text("model = ")
    assert "config.toml is not valid TOML" in setup(code=1).err
    assert connections() == {("claude-code", None, "scout")} and finds("Zigbee")
    (Path.home() / ".codex/config.toml").write_text("")
    setup()
    assert ("codex", None, "scout") in connections()


def test_offline_it_works_by_keywords(history, tmp_path, monkeypatch):
    monkeypatch.setenv("HILO_MODEL_CACHE", str(tmp_path / "models"))
    monkeypatch.setattr("huggingface_hub.model_info", mock.Mock(side_effect=OSError("Network is unreachable")))
    ran = hilo("setup", "--yes", "--no-service")
    assert "download  the search model" in ran.out and "by keywords for now" in ran.err
    assert "Try: hilo search" in ran.out and finds("Zigbee")


def test_without_a_service_manager_it_says_what_to_do_and_installs_none(history):
    assert "`hilo daemon start`" in hilo("setup", "--yes", "--keywords-only").out
    assert not (Path.home() / ".config").exists()
    assert hilo("status", "--json").json["problems"] == []


def test_with_no_host_it_says_so():
    assert "No host was found" in setup().out


def test_an_existing_home_keeps_its_connection_exclusions_and_backlog(home, history):
    make_agent(home, connection="claude-api", semantic=False)
    off, unread = session("Acme's takeover is secret.", "acme", days=40), session("My rash itches.", "me", days=40)
    hilo("connect", "claude-code", "--exclude", off)
    hilo("source", "add", "claude-code", Path.home() / ".claude/projects", "--exclude", unread)
    (Path.home() / ".codex").mkdir()
    settings = home.agent_file("scout").read_bytes()
    assert "no API key" in hilo("setup", "--yes", "--no-service", "--all-history").err
    assert home.agent_file("scout").read_bytes() == settings
    assert finds("Zigbee") and not finds("takeover") and not finds("rash")
    assert hilo("consolidate", "--dry-run", "--json").json["pending_messages"] == 1
    assert [it["exclude"] for it in hilo("source", "list", "--json").json["sources"]] == [[str(unread)]] * 2


def test_a_remote_embedder_is_named_and_sent_nothing(home, history):
    with EmbeddingServer() as server:
        make_agent(home, connection="extractive", **server.settings)
        hilo("remember", "Invoices go out on the 3rd.")
        server.requests.clear()
        ran = hilo("setup", "--yes", "--no-service")
        assert f"will be sent to {server.url}" in ran.out and "Try: " in ran.out and server.requests == []


def test_a_folder_can_be_excluded_before_it_is_read(history):
    setup("--exclude", Path.home() / "work/depot")
    assert finds("rounding") and not finds("Zigbee")


def test_an_owner_who_keeps_messages_briefly_gets_no_old_ones(home, history):
    make_agent(home, connection="extractive", retention_days=30)
    setup()
    assert finds("rounding") and not finds("Zigbee")


@pytest.mark.parametrize("how", ["connect claude-code", "source add claude-code .claude/projects"])
def test_a_host_that_is_read_for_one_project_stays_so(home, history, how):
    make_agent(home, connection="extractive")
    session("The shop's old till used Fortran.", days=200)
    hilo(*how.split(), "--project", "work/shop")
    (Path.home() / ".codex").mkdir()
    assert "hilo connect codex --project DIR" in setup("--all-history").out
    assert connections() == {("claude-code", "shop", "scout")}
    assert finds("Fortran") and not finds("Zigbee")


def test_several_agents_keep_their_own_projects_also_across_an_uninstall(home, history):
    for name in ("main", "store"):
        make_agent(home, name, connection="extractive", semantic=False)
    assert "--agent" in hilo("setup", "--yes", "--no-service", code=2).err
    hilo("connect", "claude-code", "-a", "store", "--project", "work/depot")
    hilo("connect", "claude-code", "-a", "main")
    (Path.home() / ".codex").mkdir()
    before = connections()
    hilo("uninstall")
    assert "hilo connect codex -a NAME" in hilo("setup", "--yes", "--no-service", "--all-history").out
    assert connections() == before
    assert finds("Zigbee", "-a", "store") and not finds("Zigbee", "-a", "main") and not finds("rounding", "-a", "store")
    setup("-a", "store")
    assert connections() == before | {("codex", None, "store")}


def test_a_host_that_was_disconnected_stays_so(history):
    (Path.home() / ".codex").mkdir()
    setup()
    hilo("disconnect", "codex")
    assert "you disconnected it" in setup().out
    assert connections() == {("claude-code", None, "scout")}


def test_a_host_that_was_removed_is_not_brought_back(history):
    (codex := Path.home() / ".codex").mkdir()
    setup()
    shutil.rmtree(codex)
    setup()
    assert not codex.exists()


def test_uninstall_leaves_every_host_as_it_was_and_keeps_the_notes(history):
    for host in map(connector_for, CONNECTABLE):
        host.folder(host.locate(None)).mkdir(parents=True, exist_ok=True)
    before = files_outside_the_home()
    setup()
    assert {host for host, *_ in connections()} == set(CONNECTABLE)
    hilo("remember", "Invoices go out on the 3rd.")
    assert "Cancelled" in hilo("uninstall", stdin="n\n", terminal=True, code=1).err
    assert len(hilo("uninstall", "--dry-run", "--json").json["hosts"]) == len(connections()) == len(CONNECTABLE)
    hilo("uninstall")
    assert (files_outside_the_home(), connections()) == (before, set())
    assert "3rd" in hilo("search", "invoices").out and finds("Zigbee")
    assert "nothing changed" in hilo("uninstall").out


def test_what_a_source_leaves_out_stays_out_across_an_uninstall(home, history):
    make_agent(home, connection="extractive")
    hilo("connect", "claude-code")
    hilo("source", "add", "claude-code", ".claude/projects", "--exclude", "work/depot")
    hilo("uninstall")
    session("The kiosk font is too small.")
    hilo("capture")
    assert not finds("kiosk")
    setup("--all-history")
    assert finds("kiosk") and not finds("Zigbee")


@pytest.mark.parametrize("how", ["connect claude-code", "source add claude-code .claude/projects"])
def test_what_lies_before_a_sources_start_stays_out_until_it_is_asked_for(home, history, how):
    make_agent(home, connection="extractive")
    hilo(*how.split(), "--since", "now")
    summary = setup().out
    assert "its history since" in summary and "--all-history" in summary
    hilo("uninstall")
    setup()
    assert not finds("rounding") and not finds("Zigbee")
    assert "all its history" in setup("--all-history").out and finds("rounding") and finds("Zigbee")
    assert hilo("consolidate", "--dry-run", "--json").json["pending_messages"] == 0


def test_the_owners_pause_outlasts_an_uninstall(history):
    setup()
    hilo("source", "pause")
    session("The kiosk font is too small.")
    hilo("uninstall")
    assert "hilo source resume" in setup().err and not finds("kiosk")


def test_uninstall_takes_out_stray_entries_but_not_another_homes(history, tmp_path):
    before = files_outside_the_home()
    with mock.patch.object(routes, "connect", side_effect=KeyboardInterrupt):
        setup(code=130)
    hilo("init", "--home", other := tmp_path / "other")
    assert "nothing changed" in hilo("uninstall", "--home", other).out
    assert "another Hilo home" in hilo("setup", "--dry-run", "--home", other).err
    hilo("uninstall")
    assert files_outside_the_home() == before


@pytest.mark.parametrize("harm", [lambda it: shutil.rmtree(it.root), lambda it: it.database_file.unlink()])
def test_uninstall_needs_no_sound_home(history, harm):
    for host in map(connector_for, CONNECTABLE):
        host.folder(host.locate(None)).mkdir(parents=True, exist_ok=True)
    before = files_outside_the_home()
    setup()
    service.install(Home.locate(), start=False)
    harm(Home.locate())
    assert "removed its service" in hilo("uninstall").out
    assert files_outside_the_home() == before


def test_uninstall_with_no_home_makes_none():
    assert "nothing changed" in hilo("uninstall").out and not Home.locate().root.exists()


def test_in_a_real_terminal_it_asks_once_shows_progress_and_starts_the_service(history, programs):
    daemon = f"{sys.executable} -m hilo daemon run </dev/null >/dev/null 2>&1 &"
    program(programs, "systemctl", f'case "$*" in *restart*) {daemon} ;; esac')
    ours, theirs = pty.openpty()
    command, shown = [sys.executable, "-m", "hilo", "setup", "--keywords-only"], b""
    child = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"})
    os.close(theirs)
    try:
        while b"Go on?" not in shown:
            shown += os.read(ours, 4096)
        assert not Home.locate().root.exists()
        os.write(ours, b"\n")
        while b"Try: " not in shown:
            shown += os.read(ours, 4096)
        assert child.wait() == 0 and b"Reading history" in shown and b"The daemon is running" in shown
        unit = Path.home() / ".config/systemd/user/hilo.service"
        assert unit.exists() and hilo("setup", "--yes", "--json").json["service"] == "running"
        hilo("uninstall")
        assert not unit.exists() and "was not running" in hilo("daemon", "stop").out
    finally:
        child.kill()
        os.close(ours)
        hilo("daemon", "stop", code=None)
