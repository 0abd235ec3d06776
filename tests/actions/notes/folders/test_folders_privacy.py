"""Hilo never writes in a notes folder, and lets its text go only where the owner has said."""

from dataclasses import replace
from pathlib import Path

import httpx2
import pytest

import hilo as library
from hilo.actions.notes import search
from hilo.memory.view import View
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.embeddings import EmbeddingServer
from tests.support.homes import make_agent
from tests.support.mcp_client import tools_of
from tests.support.nights import files_holding, sent_to
from tests.support.notes_folders import VAULT, added, folder_with, found, state_of
from tests.support.turns import stubborn, write

pytestmark = [pytest.mark.agent(semantic=False, connection="extractive"), pytest.mark.usefixtures("agent")]
DIARY = "folder:vault/Diary.md"


def test_no_command_run_backup_or_restore_changes_anything_in_the_folder(agent):
    before = state_of(vault := folder_with(VAULT | {"MEMORY.md": "- [Diary](Diary.md)\n", "PROFILE.md": "- Tea.\n"}))
    hilo("source", "add", "notes", vault, "--recall", "--share")
    say(agent, "Remember that Marisol lent me her kayak for the whole summer.")
    hilo("consolidate")
    hilo("remember", "The sourdough proves for fourteen hours.")
    archive = hilo("backup", "--json").json["archive"]
    aimed = [
        *(("revise", place, "Changed.") for place in (DIARY, f"{DIARY}:1", "vault/Diary.md", vault / "Diary.md")),
        *(("forget", place, "--yes") for place in (DIARY, "folder:vault/Recipes/Rye bread.md:6", "folder:her kayak")),
        ("project", "assign", DIARY, "general"),
    ]
    with_a_tree = [
        *(("remember", "New."), ("remember", "New.", "--profile"), ("revise", "vault/Diary.md", "Changed.")),
        *(("forget", "her kayak", "--yes"), ("classify",), ("domain", "add", "boats", "Boats.")),
    ]
    for command in (*aimed, *((*it, "--tree", "folder") for it in with_a_tree)):
        assert hilo(*command, code=None).code == 1, command
    for command in (
        *(("forget", "fourteen hours", "--yes"), ("unforget",), ("domain", "add", "boats", "Kayaks and canoes.")),
        *(("classify",), ("undo", "--yes"), ("review",), ("scan",), ("relink",), ("index", "--rebuild")),
        *(("capture",), ("source", "pause"), ("source", "resume")),
    ):
        assert hilo(*command, code=None).code < 2, command
    hilo("purge", "--yes", stdin="her kayak", code=1)
    call = tools_of(agent)
    assert (
        call("revise", path=DIARY, text="Changed.", etag="").is_error and call("forget", path=DIARY, etag="").is_error
    )
    assert call("remember", text="New.", tree="folder").is_error

    assert "Purged text is back" not in hilo("restore", archive, "--yes").out
    assert "Marisol lent me [purged]" in hilo("search", "Marisol", "--tree", "folder").out
    hilo("source", "remove", "vault")
    hilo("source", "add", "notes", vault)
    hilo("agent", "remove", "scout", "--yes")
    assert state_of(vault) == before


def test_revise_and_forget_name_the_file(agent):
    diary = added(VAULT) / "Diary.md"
    for command in (("revise", f"{DIARY}:1", "New."), ("forget", f"{DIARY}:1"), ("forget", "lent me her KAYAK")):
        assert f"Its owner can edit {diary}:1." in hilo(*command, code=1).err
    assert f"Its owner can edit {diary}." in hilo("forget", diary, code=1).err
    assert str(diary) in tools_of(agent)("forget", path=DIARY, etag="x").content[0].text
    hilo("remember", "Marisol lent me her kayak.")
    assert f"Its owner can edit {diary}:1." in hilo("forget", "Marisol lent me her kayak", "--yes").err


def test_purged_text_is_named_and_never_comes_back_into_the_index(agent):
    secret = "Zanzibar Quokka"
    notes = {"Plan.md": "Intro.\nMeet Zanzibar\r\nQuokka at noon.\n\nBring maps.\n", f"{secret}.md": "Likes maps.\n"}
    vault = added(notes)
    away = added({"Old.md": f"{secret} sails."}, path="usb").rename(Path.home() / "unplugged")
    with library.open() as memory:
        folder_with({"Fresh.md": f"Ask {secret} about maps.\n"})
        assert len(memory.search(secret).hits) == 3
        done = hilo("purge", "--yes", stdin=secret, code=1)
        assert all(
            f"{vault}/{it} is in a notes folder" in done.out for it in ("Plan.md:2", "Fresh.md:1", "[purged].md")
        )
        assert "Not looked through" in done.err and "quokka" not in (done.out + done.err).lower()
        assert memory.search(secret).hits == [] and files_holding(agent.home.root, "zanzibar", "quokka") == []
        assert memory.read("folder:vault/Plan.md:2-5").text == "Meet [purged]\n at noon.\n\nBring maps."
    away.rename(Path.home() / "usb")
    added({"Later.md": f"{secret} sails too."}, path="later")
    hilo("index", "--rebuild")
    assert found(secret) == [] and {"usb/Old.md", "later/Later.md"} <= set(found("sails"))
    assert files_holding(agent.home.root, "zanzibar", "quokka") == []


def test_a_purged_line_with_a_credential_in_it_goes_whole():
    line = "At the Lisbon flat the password is x7Kq9vLm2Zp4Rw8T for guests"
    added({"Wifi.md": f"Wifi\n{line}\n"})
    hilo("purge", "--yes", stdin=line, code=1)
    assert hilo("read", "folder:vault/Wifi.md").out == "Wifi\n[purged]\n"


def test_a_remote_embedder_gets_the_notes_only_once_the_owner_allows_that_one(home, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    with EmbeddingServer() as server, EmbeddingServer() as other:
        make_agent(home, connection="extractive", **server.settings)
        hilo("remember", "Tea is at four.")
        vault = added({"Money.md": "Priya is the accountant.\n"})
        hilo("index", "--yes")
        assert "--remote-embedder" in hilo("search", "bookkeeper").err and found("Priya")
        assert not any("accountant" in it for it in server.texts)

        assert f"is sent to text-embedding-3-small at {server.url}" in (
            hilo("source", "add", "notes", vault, "--remote-embedder").out
        )
        hilo("index", "--yes")
        assert found("bookkeeper") == ["vault/Money.md"]

        make_agent(home, connection="extractive", **other.settings)
        hilo("index", "--yes")
        assert other.texts and not any("accountant" in it for it in other.texts)


def test_consolidations_model_is_shown_nothing_and_its_tools_reach_nothing(home, claude):
    agent = make_agent(home, semantic=False)
    before = state_of(vault := added(VAULT, "--recall", "--share"))
    say(agent, "Who lent me the kayak? I want to return it.")
    calls = [
        ("search_notes", {"query": "kayak lent"}),
        *(("read_note", {"path": it}) for it in (DIARY, "vault/Diary.md")),
    ]
    claude.default = stubborn(*calls, write(DIARY, "Changed.\n"), notes=[DIARY])
    hilo("consolidate", code=None)
    assert "A notes folder cannot be read or changed" in (sent := sent_to(claude))
    assert "Marisol" not in sent and state_of(vault) == before


def test_tokens_and_hosts_with_several_people_get_a_folder_only_once_it_is_shared(agent, fleet, monkeypatch):
    monkeypatch.setenv("HILO_AGENT", "scout")
    hilo("agent", "set", "scout", "conversation_hosts=hermes,python")
    token = hilo("computer", "add", "desk", "scout", "--conversations", "--json").json["token"]
    vault = added(VAULT, "--recall")

    def over_http(route, **body):
        headers = {"Authorization": f"Bearer {token}"}
        return httpx2.post(f"{fleet.url}/api/v1/agents/scout/{route}", json=body, headers=headers, verify=False).text

    def answers():
        hermes, guest = tools_of(agent, host="hermes"), tools_of(agent, user="guest")
        with library.open(user=lambda: "guest") as memory:
            shown = [str(memory.search("kayak")), memory.recall("who was it that lent me her kayak?")]
        shown += [over_http("search", query="kayak"), over_http("read", path=DIARY)]
        shown += map(str, (hermes("search", query="kayak"), hermes("read", path=DIARY), guest("read", path=DIARY)))
        shown.append(str(hermes("read", path="vault/Diary.md")))
        return {"Marisol" in it for it in shown}

    assert answers() == {False}
    assert str(vault) not in over_http("read", path=DIARY) + over_http("search", query="kayak", tree="folder")
    hilo("source", "add", "notes", vault, "--share")
    assert answers() == {True}


def test_the_daemon_searches_just_the_folders_that_the_asker_had(agent, monkeypatch):
    added(VAULT), added({"Boat.md": "A kayak."}, "--share", path="boats")
    sent = {}
    monkeypatch.setattr(search.daemon_link, "ask", lambda *_, **arguments: sent.update(arguments))
    search.search(replace(View(agent), hears="shared").with_folders(), "kayak")

    def folders(asker):
        return [it.name for it in search.sent_view(agent, sent["trees"], None, asker).notes_folders]

    assert folders(sent["asker"]) == ["boats"]
    assert folders({"user_is_unknown": False}) == []  # from a process of an earlier release
