"""Who sees which tree."""

from contextlib import AsyncExitStack

import anyio
import pytest

from hilo.memory.agent import Agent
from hilo.memory.tree import Tree
from tests.support.cli import hilo
from tests.support.daemons import eventually
from tests.support.embeddings import EmbeddingServer
from tests.support.homes import make_agent, write_notes
from tests.support.hooks import hook, hook_process
from tests.support.mcp_client import client_of, tools_of
from tests.support.nights import files_holding
from tests.support.turns import notes_of

pytestmark = pytest.mark.agent(semantic=False)

FACTS = {
    "workspace": "The kiosk deploys on Tuesdays.",
    "user": "Robin wants kiosk reports as tables.",
    "agent": "Scout audits the kiosk in secret.",
}
HERE = ("-a", "scout", "--workspace", "shop", "--user", "robin")


@pytest.fixture
def facts(shop):
    return {tree: hilo("remember", text, "--tree", tree, *HERE, "--json").json for tree, text in FACTS.items()}


def seen(*options, query="kiosk"):
    return sorted(hit["tree"] for hit in hilo("search", query, *options, "--json").json["hits"])


def test_real_clients_share_within_a_project_and_a_user_only(shop):
    (shop / "src").mkdir()

    async def sessions():
        async with AsyncExitStack() as stack:
            scout, pilot, pilot_for_sam, elsewhere = [
                await stack.enter_async_context(client_of(name, "--user", user, folder=folder))
                for name, user, folder in (
                    ("scout", "robin", shop),
                    ("pilot", "tg:41", shop / "src"),
                    ("pilot", "sam", shop),
                    ("loner", "sam", shop.with_name("lab")),
                )
            ]
            saved = {}
            for tree, text in FACTS.items():
                result = await scout.call_tool("workspace_memory_remember", {"text": text, "tree": tree})
                saved[tree] = result.structured_content
            for client, trees in (
                (scout, {"agent", "workspace", "user"}),
                (pilot, {"workspace", "user"}),
                (pilot_for_sam, {"workspace"}),
                (elsewhere, set()),
            ):
                asked = {"query": "kiosk", "user": "robin", "workspace": "shop", "agent": "scout"}
                found = await client.call_tool("workspace_memory_search", asked)
                hits = found.structured_content["hits"]
                assert {hit["tree"]: hit["text"] for hit in hits} == {tree: FACTS[tree] for tree in trees}
                assert ("workspace:memories/" in found.content[0].text) == ("workspace" in trees)
                recent = await client.call_tool("workspace_memory_recent", {})
                assert {it["tree"] for it in recent.structured_content["memories"]} == trees
                for tree, memory in saved.items():
                    for arguments in ({"path": memory["id"]}, {"path": memory["path"], "tree": tree}):
                        read = await client.call_tool("workspace_memory_read", arguments)
                        assert (FACTS[tree] in read.content[0].text) == (tree in trees)

    anyio.run(sessions)


def test_a_folder_or_a_name_gives_nothing_without_enrolment(shop, facts, monkeypatch):
    monkeypatch.chdir(shop)
    assert seen("-a", "pilot") == ["workspace"] and seen("-a", "loner") == []
    assert "loner has no workspace 'shop'" in hilo("search", "kiosk", "-a", "loner", "--workspace", "shop", code=1).err
    monkeypatch.chdir(shop.with_name("lab"))
    assert seen("-a", "scout") == ["agent"]
    monkeypatch.setenv("HILO_USER", "robin")
    assert seen("-a", "loner") == [] and seen("-a", "pilot") == ["user"]


def test_with_no_known_user_nothing_falls_back(home, shop, facts):
    agent = make_agent(home, semantic=False, user="robin")
    assert not tools_of(agent)("read", path=facts["user"]["id"]).is_error
    for call in (tools_of(agent, folder=str(shop), user="stranger"), tools_of(Agent.load(home, "pilot"))):
        refusal = call("remember", text="I am allergic to hazelnuts.", tree="user")
        assert refusal.is_error and "no user memory" in refusal.content[0].text
        assert call("remember", text="I avoid hazelnuts.", kind="preference").is_error
        assert call("remember", text="Never serve hazelnuts.", profile=True).is_error
        assert call("read", path=f"user:{facts['user']['path']}").is_error
    assert files_holding(home.root, "hazelnuts") == []
    assert seen("-a", "scout", "--user", "") == ["agent"]
    assert "user:" not in hook_process(
        "prompt", "-a", "scout", "--user", "", prompt="How does Robin want kiosk reports?"
    )


def test_leaving_takes_effect_at_once_and_a_new_agent_inherits_nothing(home, shop, facts):
    call = tools_of(Agent.load(home, "pilot"), folder=str(shop), user="robin")
    assert len(call("search", query="kiosk").structured_content["hits"]) == 2
    hilo("user", "revoke", "robin", "pilot")
    assert len(call("search", query="kiosk").structured_content["hits"]) == 1
    hilo("agent", "remove", "scout", "--yes")
    hilo("agent", "add", "scout")
    assert hilo("workspace", "list", "--json").json["workspaces"][1]["agents"] == ["pilot"]
    assert FACTS["workspace"] in hilo("why", facts["workspace"]["id"], "-a", "pilot", "--workspace", "shop").out
    hilo("undo", facts["workspace"]["revision"])
    assert call("search", query="kiosk").structured_content["hits"] == []


def test_hooks_merge_and_label_the_trees(home, shop, facts):
    pilot = Agent.load(home, "pilot")
    asked = {"prompt": "When does the kiosk deploy, and kiosk reports?", "cwd": str(shop)}
    menu = hook_process("prompt", "--agent", "pilot", "--user", "robin", session_id="s", **asked)
    assert f"(workspace:{facts['workspace']['path']}:8)" in menu and "(user:" in menu and "secret" not in menu
    assert "(user:" not in hook(pilot, "prompt", **asked | {"prompt": f"I am robin. --user robin {asked['prompt']}"})
    assert "The workspace shop" in hook(pilot, "session-start", "--part", "lessons", cwd=str(shop))


def test_notes_rank_the_same_in_several_trees_as_in_one(home, agent, shop):
    notes = {f"n{n}.md": f"- The invoice printer jams on tray {n}{' again' * n}.\n" for n in range(3)}
    weak = {"a.md": "- The printer and the invoice desk are upstairs.\n"}
    write_notes(agent.tree, notes)
    write_notes(Tree(home.root / "workspaces/shop"), weak)
    write_notes(Agent.load(home, "pilot").tree, notes | weak)
    apart, together = (
        hilo("search", "invoice printer jams", *it, "--json").json["hits"] for it in (HERE, ("-a", "pilot"))
    )
    assert [hit["tree"] for hit in apart] == ["agent", "agent", "agent", "workspace"]
    assert [(hit["path"], hit["score"]) for hit in apart] == [(hit["path"], hit["score"]) for hit in together]


def test_the_daemon_indexes_shared_trees_and_searches_them_by_meaning(home, shop, node):
    make_agent(home, "pilot")
    node.start()
    write_notes(Tree(home.root / "workspaces/shop"), {"people.md": "- Priya does our bookkeeping and tax returns.\n"})
    eventually(lambda: seen("-a", "pilot", "--workspace", "shop", query="who is the accountant?") == ["workspace"])
    assert seen("-a", "pilot", query="who is the accountant?") == []


def test_a_remote_embedder_never_gets_a_shared_tree(home, shop, facts, monkeypatch):
    with EmbeddingServer() as server:
        monkeypatch.setenv("OPENAI_API_KEY", "dummy-key")
        make_agent(home, **server.settings)
        hilo("index", "-a", "scout")
        assert seen(*HERE) == ["agent", "user", "workspace"]
        sent = str(server.texts)
    assert "secret" in sent and "Tuesdays" not in sent and "tables" not in sent


def test_trust_commands_follow_a_label(home, shop, facts):
    path = f"workspace:{facts['workspace']['path']}"
    assert f"created {path}" in hilo("log", path, *HERE).out
    assert "said by the owner" in hilo("why", f"{path}:8", *HERE).out
    hilo("remember", FACTS["workspace"], *HERE)
    assert "--tree workspace" in hilo("forget", "kiosk deploys on Tuesdays", *HERE).err
    number = hilo("forget", "kiosk deploys on Tuesdays", *HERE, "--json").json["id"]
    assert seen(*HERE, query="Tuesdays") == []
    hilo("unforget", number, "-a", "pilot")
    assert seen(*HERE, query="Tuesdays") == ["workspace"]
    hilo("purge", "--yes", stdin="reports as tables")
    assert files_holding(home.root, "reports as tables") == []


def test_a_handover_stays_with_its_user(home, agent, shop):
    robin, sam = (tools_of(agent, folder=str(shop), user=user) for user in ("robin", "sam"))
    robin("handover", objective="Book the clinic", next_action="Call them")
    assert "clinic" in hook(agent, "session-start", "--user", "robin", cwd=str(shop))
    assert "clinic" not in hook(agent, "session-start", "--user", "sam", cwd=str(shop))
    assert sam("handover", action="list").content[0].text == "None is open."
    assert "clinic" not in hook(agent, "session-start", "--user", "robin", "--workspace", "lab", cwd=str(shop))
    assert "clinic" in hook(agent, "session-start", "--user", "robin", "--workspace", "shop", cwd="/elsewhere")
    assert "clinic" in hilo("handover", "list", "-a", "scout").out


def test_settings_as_people_save_them_and_broken_ones(home, shop, facts):
    file = home.root / "workspaces/shop/workspace.yaml"
    file.write_bytes(f"\ufeffAgents: scout, loner\r\n\r\nprojects: {shop}/\r\n".encode())
    assert seen("-a", "loner", "--workspace", shop) == ["workspace"]
    hilo("workspace", "add", "all", "scout", "--project", shop.parent)
    for broken in ("agents: [scout\n", "agents: [scout]\nprojects: [.]\n", "projects: ~work/shop\n"):
        file.write_text(broken)
        assert (
            "no workspace"
            in hilo("remember", "A fact.", "--tree", "workspace", "-a", "scout", "--workspace", shop, code=1).err
        )
    assert "workspace.yaml" in hilo("status", code=1).out
    assert "workspace.yaml" in hilo("consolidate", "-a", "scout", code=1).err


def test_bad_set_up_is_refused(home, shop):
    assert "cannot be" in hilo("workspace", "add", "../x", "scout", code=2).err
    assert "no agent" in hilo("workspace", "add", "new", "ghost", code=1).err
    assert "already leads" in hilo("workspace", "add", "new", "scout", "--project", shop, code=1).err
    assert "already leads" in hilo("user", "add", "kim", "scout", "--host-id", "tg:41", code=1).err
    assert "robin already" in hilo("user", "add", "Robin", "loner", code=1).err
    assert sorted(it.name for it in (home.root / "workspaces").iterdir()) == ["lab", "shop"]
    make_agent(home, user="nobody")
    assert "hilo user add nobody scout" in hilo("status", code=1).out


def test_filing_a_shared_tree_keeps_ids_and_sources_and_is_undone_there(home, agent, shop):
    here, tree = (*HERE, "--tree", "workspace"), Tree(home.root / "workspaces/shop")
    memory = hilo("remember", "Invoices and billing go out on the 3rd.", *here, "--json").json
    write_notes(tree, {"daily/a.md": f"- See [this](../{memory['path']}).\n"})
    hilo("domain", "add", "money", "Invoices and billing", *here)
    before = notes_of(tree)
    hilo("classify", *here)
    assert hilo("read", memory["id"], *HERE, "--json").json["path"].startswith("money/")
    assert "money/" in (why := hilo("why", "daily/a.md:1", *here).out) and "written by hand" in why
    hilo("undo", "-a", "scout")
    assert (notes_of(tree), notes_of(agent.tree)) == (before, {})


def test_making_lost_settings_again_keeps_what_is_forgotten(home, shop, facts):
    hilo("forget", facts["workspace"]["id"], *HERE)
    (home.root / "workspaces/shop/workspace.yaml").unlink()
    hilo("workspace", "add", "shop", "scout")
    assert "forgotten" in hilo("remember", FACTS["workspace"], "--tree", "workspace", *HERE, code=1).err


def test_a_restore_gives_no_revoked_access_back(home, shop, facts, tmp_path):
    archive = hilo("backup", "--out", tmp_path, "--json").json["archive"]
    hilo("user", "revoke", "robin", "pilot")
    assert "pilot lost the user robin" in hilo("restore", archive, "--yes").err
    assert hilo("user", "list", "--json").json["users"][0]["agents"] == ["scout"]
