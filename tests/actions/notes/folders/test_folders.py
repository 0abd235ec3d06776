"""A notes folder as its owner uses it: added, searched, read, paused and removed."""

import json
import re
import shutil
from html import unescape
from pathlib import Path
from unicodedata import normalize

import pytest

import hilo as library
from hilo.actions.notes.search import WarmSearchers
from hilo.index.snapshot import Snapshot
from hilo.mcp.server import build_server
from hilo.memory.view import View
from tests.support.cli import hilo
from tests.support.mcp_client import tools_of
from tests.support.nights import files_holding
from tests.support.notes_folders import BREAD, VAULT, added, folder_with, found, obsidian_excludes
from tests.support.repositories import repository
from tests.support.web import console_of

pytestmark = [pytest.mark.agent(semantic=False, connection="extractive"), pytest.mark.usefixtures("agent")]
CITED = "folder:vault/Recipes/Rye bread.md"


def test_a_hit_is_labelled_and_read_by_its_citation_in_the_terminal_over_mcp_and_in_python(agent):
    file = added(VAULT) / "Recipes/Rye bread.md"
    hilo("remember", "The sourdough starter is called Doris.")
    assert f"{CITED}:6 · Bread · read-only notes folder\n" in (printed := hilo("search", "sourdough").out)
    assert "Doris" in printed and "Doris" not in hilo("search", "sourdough", "--tree", "folder").out
    assert found("sourdough", "--tree", "agent") == []
    read = hilo("read", f"{CITED}:6")
    assert read.out == "The sourdough proves for fourteen hours.\n" and f"notes folder · {file}" in read.err

    call = tools_of(agent)
    (hit,) = call("search", query="fourteen hours").structured_content["hits"]
    excerpt = call("read", path=hit["path"], tree=hit["tree"], start_line=6).structured_content
    assert (excerpt["text"], excerpt["file"], excerpt["etag"]) == (hit["text"], str(file), None)

    with library.open() as memory:
        (hit,) = memory.search("fourteen hours").hits
        assert (hit.label, hit.source) == (CITED, "folder")
        assert (
            memory.read(hit.label).text
            == memory.read(hit.path.lower()).text
            == memory.read(str(file)).text
            == BREAD.strip()
        )


def test_the_console_shows_a_hit_and_its_note_with_no_way_to_change_it(home):
    file = added(VAULT) / "Recipes/Rye bread.md"
    with console_of(home) as console:
        hits = console.text("/agents/scout/memory", q="sourdough")
        (address,) = set(re.findall(r'href="([^"#]*memory/note\?[^"#]*Rye[^"#]*)', hits))
        note = console.text(unescape(address))
    assert "read-only notes folder" in hits and "fourteen hours" in note and str(file) in note
    assert not re.search(r"memory/(edit|forget|revise)", hits + note)


def test_an_agent_is_told_of_the_folders_that_it_may_search(agent):
    added(VAULT)
    told = [build_server(agent.home, "scout", WarmSearchers(), host=it).instructions for it in ("codex", "hermes")]
    assert ["folder:vault/" in it for it in told] == [True, False]


def test_a_process_that_stays_sees_each_edit_move_and_new_exclusion_at_once():
    vault = added(VAULT)
    with library.open() as memory:

        def places(query):
            return [hit.path for hit in memory.search(query).hits]

        assert places("kayak") == ["vault/Diary.md"]
        folder_with({"Trips/2026/Fjord.md": "Paddle the kayak at dawn.\n", "Diary.md": "Gave it back.\n"})
        assert places("kayak") == ["vault/Trips/2026/Fjord.md"]
        (vault / "Trips").rename(vault / "Plans")
        assert places("kayak") == ["vault/Plans/2026/Fjord.md"]
        folder_with(obsidian_excludes("Plans/"))
        assert places("kayak") == []
        hilo("source", "add", "notes", vault, "--exclude", "Recipes")
        assert places("sourdough") == []


def test_what_is_excluded_cannot_be_read_and_leaves_the_index(agent):
    vault = added(VAULT | {".trash/Old.md": "Old."})
    assert (
        "Nothing matches the exclusion Dairy.md" in hilo("source", "add", "notes", vault, "--exclude", "Dairy.md").err
    )
    assert hilo("source", "add", "notes", vault, "--exclude", vault / "Diary.md").err == ""
    for path in ("Diary.md", "diary.MD", ".trash/Old.md", "../Vault/Diary.md"):
        assert "kayak" not in hilo("read", f"folder:vault/{path}", code=1).out
    assert files_holding(agent.home.root, "Marisol lent") == []
    assert "is not inside" in hilo("source", "add", "notes", vault, "--exclude", "/elsewhere", code=2).err


def test_notes_as_people_save_them_give_the_same_hit():
    clean = "---\naliases:\n  - Bob\n---\n# Robert\n\n> [!note] Boiler\n> He services it in [[Autumn|October]]. #home\n"
    spellings = {
        "clean.md": clean,
        "windows.md": "\ufeff" + clean.replace("\n", "\r\n"),
        "old mac.MD": clean.replace("\n", "\r").rstrip(),
        normalize("NFD", "Zoë: 50% #1 [draft] 🔧.md"): clean,
    }
    added(spellings | {"empty.md": "", "notepad.md": clean.encode("utf-16")})
    answer = hilo("search", "boiler october", "--json").json
    assert sorted(it["path"] for it in answer["hits"]) == sorted(f"vault/{it}" for it in spellings)
    assert {(it["start_line"], it["end_line"], it["heading"]) for it in answer["hits"]} == {(7, 8, "Robert")}
    assert "folder:vault/notepad.md is not UTF-8 text. Save it as UTF-8." in answer["notice"]
    assert hilo("read", "folder:vault/Zoë: 50% #1 [draft] 🔧.md:5").out == "# Robert\n"


def test_an_alias_counts_as_the_notes_title():
    card = "---\n{}\n---\nHis phone number is 555 01{}.\n"
    added({"Adam.md": card.format("tags: x", 10), "Robert.md": card.format("aliases: [Bob, the plumber]", 20)})
    best = hilo("search", "plumber phone number", "--json").json["hits"][0]
    assert (best["text"], best["matched"]) == ("His phone number is 555 0120.", ["plumber", "phone", "number"])


def test_credentials_are_masked_in_hits_excerpts_and_the_index(agent):
    secret = "x7Kq9vLm2Zp4Rw8T"
    added({"Router.md": f"The router's admin page.\npassword: {secret}\n"})
    shown = hilo("search", "router password").out, hilo("read", "folder:vault/Router.md").out
    assert all("[redacted" in it and secret not in it for it in shown)
    assert files_holding(agent.home.root, secret) == []


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_an_unmounted_folder_is_unavailable_and_keeps_its_index(agent, leaves_mount_point):
    vault = added(VAULT, path="disk/Vault")
    hilo("remember", "The kayak is red.")
    with library.open() as memory:
        assert len(memory.search("kayak").hits) == 2
        away = vault.parent.rename(Path.home() / "away")
        if leaves_mount_point:
            folder_with({".DS_Store": ""}, "disk/Vault")
        answer = memory.search("kayak")
        assert [it.tree for it in answer.hits] == ["agent"]
        assert f"Not searched: The notes in {vault} are unavailable" in answer.notice
        for command in (("index",), ("source", "list"), ("read", "folder:vault/Diary.md")):
            assert "are unavailable" in hilo(*command, code=None).err
        hilo("source", "add", "notes", vault, code=1)
        assert "vault/Diary.md" in indexed(agent)
        shutil.rmtree(vault.parent, ignore_errors=True)
        away.rename(vault.parent)
        assert len(memory.search("kayak").hits) == 2


@pytest.mark.parametrize("command", [("index",), ("search", "kayak")])
def test_a_disk_that_goes_while_its_notes_are_read_leaves_none_of_them_empty(command, monkeypatch):
    vault, away = added(VAULT), Path.home() / "away"
    hilo("index")
    folder_with({"Boat.md": "A kayak."})
    with monkeypatch.context() as patch:
        # This is called between the listing and the reading.
        patch.setattr("hilo.index.writer.wait_for_file_clock", lambda: vault.exists() and vault.rename(away))
        assert "are unavailable" in hilo(*command).err
    away.rename(vault)
    assert sorted(found("kayak")) == ["vault/Boat.md", "vault/Diary.md"]


def test_an_evicted_note_is_unavailable_and_a_deleted_one_is_gone(agent):
    vault = added(VAULT)
    (vault / "Diary.md").rename(vault / ".Diary.md.icloud")
    (vault / "Recipes/Rye bread.md").unlink()
    hilo("index")
    assert indexed(agent) == ["vault/Diary.md"]
    answer = hilo("search", "kayak", "--json").json
    assert answer["hits"] == [] and "folder:vault/Diary.md is unavailable: it is in the cloud" in answer["notice"]
    assert "is unavailable" in hilo("read", "folder:vault/Diary.md", code=1).err
    assert "There is no note" in hilo("read", CITED, code=1).err


def indexed(agent):
    snapshot = Snapshot.open(agent.notes_folders()[0])
    snapshot.close()
    return list(snapshot.marks)


def test_folders_are_listed_paused_and_removed_beside_the_other_sources(agent):
    hilo("source", "add", "jsonl", folder_with({}, "transcripts"))
    vault, _ = added(VAULT), added({"Boat.md": "A kayak."}, path="other/Vault")
    hilo("source", "add", "jsonl", folder_with({}, "more"))
    listed = hilo("source", "list", "--json").json["sources"]
    assert [(it["id"], it["harness"], it.get("name")) for it in listed] == [
        *((1, "jsonl", None), (2, "notes", "vault"), (3, "notes", "vault-2"), (4, "jsonl", None))
    ]
    assert "2 notes as vault" in hilo("source", "list").out
    assert len(hilo("source", "pause", "--json").json["sources"]) == 4
    assert found("kayak") == [] and "No notes folder" in hilo("read", CITED, code=1).err
    hilo("source", "resume", "3")
    assert found("kayak") == ["vault-2/Boat.md"]
    hilo("source", "resume", vault)
    assert "Several sources fit" in hilo("source", "remove", "notes", code=2).err
    hilo("source", "remove", "vault")
    assert found("kayak") == ["vault-2/Boat.md"] and files_holding(agent.home.root, "Marisol") == []
    assert [it["paused"] for it in hilo("source", "list", "--json").json["sources"]] == [True, False, True]


def test_more_folders_than_a_searcher_keeps_shared_trees_are_all_searched(agent, monkeypatch):
    monkeypatch.setattr("hilo.search.searcher._MOST_INDEXES", 1)
    for name in "abc":
        added({"x.md": f"Kayak {name}."}, path=name)
    assert len(found("kayak")) == 3


def test_broken_settings_cost_only_that_folder(agent):
    added(VAULT), added({"Boat.md": "A kayak."}, path="boats")
    (View(agent).with_folders().folder_of("vault").root / "notes-folder.yaml").write_text("share: perhaps\n")
    assert found("kayak") == ["boats/Boat.md"]
    assert "notes-folder.yaml: share is wrong" in hilo("source", "list").err


def test_what_cannot_be_a_notes_folder_is_refused_with_the_cause(agent):
    vault = added(VAULT)
    (linked := agent.tree.memory).rmdir()
    linked.symlink_to(folder_with({}, "Documents/agent"))
    refusals = {
        (vault / "Diary.md",): "There is no folder at",
        (agent.home.root,): "among Hilo's own files",
        (Path.home() / "Documents",): "holds Hilo's own files",
        (vault / "Recipes",): "would be searched twice",
        (vault, "--since", "3d"): "is searched whole",
        (vault, "--remote-embedder"): "embeds on this computer",
        (vault, "--project", "nowhere"): "no project named",
    }
    for arguments, cause in refusals.items():
        assert cause in hilo("source", "add", "notes", *arguments, code=None).err
    assert "only for a notes folder" in hilo("source", "add", "jsonl", vault, "--share", code=2).err
    assert len(agent.notes_folders()) == 1


def test_a_repositorys_docs_belong_to_it_and_are_offered_only_there(monkeypatch):
    shop, blog, prompt = repository("shop"), repository("blog"), "how do we roll back a canary deployment?"
    docs = {"index.md": "---\nproject: blog\n---\nRoll back a canary deployment with `make retreat`.\n"}
    added(docs, path="shop/docs")
    hilo("project", "rename", "shop", "store")

    def offered(folder):
        monkeypatch.chdir(folder)
        return "make retreat" in hilo("recall", prompt).out

    assert [offered(it) for it in (shop, blog, Path.home())] == [True, False, False]
    hilo("source", "add", "notes", shop / "docs", "--recall")
    assert [offered(it) for it in (shop, Path.home(), blog)] == [True, True, False]
    assert "folder:shop-docs/index.md:4 · project store" in hilo("search", "canary").out
    assert found("canary", "--project", "store") and not found("canary", "--project", "blog")
    hilo("source", "add", "notes", shop / "docs", "--no-recall")
    assert not offered(shop)


def test_docs_are_not_offered_to_a_project_that_took_their_id_in_a_new_database(home, new_database, monkeypatch):
    repository("shop")
    added({"Deploy.md": "Roll back a canary deployment with `make retreat`.\n"}, "--recall", path="shop/docs")
    home.serial_file.unlink()
    shutil.copy(new_database, home.database_file)
    monkeypatch.chdir(repository("blog"))
    assert "make retreat" not in hilo("recall", "how do we roll back a canary deployment?").out


def test_a_vault_is_general_even_under_git_and_offered_only_on_request(monkeypatch):
    repository("Vault")
    monkeypatch.chdir(repository("shop"))
    vault, prompt = added(VAULT), "how many hours does the sourdough prove?"
    assert found("sourdough", "--project", "general")
    assert "fourteen" not in hilo("recall", prompt).out + json.dumps(hilo("context", "--json").json)
    hilo("source", "add", "notes", vault, "--recall")
    assert f"fourteen hours. ({CITED}:6)" in hilo("recall", prompt).out


@pytest.mark.parametrize("part", ["", "Recipes"])
def test_a_vault_is_general_below_a_plain_folder_that_is_a_project(part, monkeypatch):
    vault, prompt = folder_with(VAULT, "Papers/Vault"), "how many hours does the sourdough prove?"
    monkeypatch.chdir(vault.parent)
    hilo("remember", "Tax forms are filed by year.")
    added({"Tax.md": "Forms are due in May."}, path="Papers/docs")
    assert found("May", "--project", "Papers") and not found("May", "--project", "general")
    hilo("source", "add", "notes", vault / part)
    assert found("sourdough", "--project", "general")
    assert "fourteen" not in hilo("recall", prompt).out
