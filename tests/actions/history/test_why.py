"""`hilo why`, origin stamps, retention, and credentials in adopted notes."""

import asyncio

import pytest

from tests.support.cli import hilo
from tests.support.conversations import say, transcript_of
from tests.support.credentials import fake_api_key
from tests.support.embeddings import EmbeddingServer
from tests.support.homes import make_agent, write_notes
from tests.support.mcp_client import client_of
from tests.support.nights import files_holding, night, sent_to
from tests.support.turns import SAID, claim, stubborn, take_turn, write

pytestmark = pytest.mark.agent(semantic=False)


def why(place):
    (answer,) = hilo("why", place, "--json").json["lines"]
    return answer


def test_a_line_that_moved_keeps_its_source_after_the_transcript_is_gone(agent, claude):
    (first,) = say(agent, SAID)
    say(agent, "Noted, Tuesdays it is.", role="assistant")
    run = night(agent, claude, "Thanks.", {"shop.md": f"- {SAID}\n"}, claims=[claim(message_id=first)])
    transcript_of(agent).unlink()
    hilo("capture")
    write_notes(agent.tree, {"shop.md": "# Shop\n", "ops/days.md": f"# Days\r\n\r\n  * {SAID}\r\n"})

    answer = why("ops/days.md:3")
    assert (answer["source"], answer["run"], answer["first_path"]) == ("owner", run, "shop.md")
    (evidence,) = answer["evidence"]
    assert (evidence["quote"], evidence["message_id"]) == (SAID, first)
    assert [it["text"] for it in evidence["context"]] == [SAID, "Noted, Tuesdays it is.", "Thanks."]
    assert f"“{SAID}”" in hilo("why", "ops/days.md:3").out


def test_a_reworded_line_is_the_persons_and_a_restored_one_keeps_its_source(agent, claude):
    night(agent, claude, SAID, {"shop.md": f"- {SAID}\n"})
    for away, back in ((["undo"], ["undo"]), (["forget", "shop.md"], ["unforget"])):
        hilo(*away)
        hilo(*back)
        assert why("shop.md:1")["evidence"][0]["quote"] == SAID
    write_notes(agent.tree, {"shop.md": "- The shop deploys on Fridays.\n"})
    assert (why("shop.md:1")["source"], why("shop.md:1")["evidence"]) == ("hand", [])


@pytest.mark.parametrize(
    ("place", "code", "cause"),
    [
        ("a.md", 2, "No line"),
        ("a.md:9", 2, "1-3"),
        ("a.md:2", 1, "blank"),
        ("b.md:1", 1, "no note"),
        ("../a.md:1", 1, "out"),
    ],
)
def test_a_bad_place_is_named(agent, place, code, cause):
    write_notes(agent.tree, {"a.md": "one\n\nthree\n"})
    assert cause in hilo("why", place, code=code).err


@pytest.fixture
def four_sources(agent, claude):
    (owner,), (own,) = say(agent, "Kiwi ripens in autumn."), say(agent, "Kiwi needs netting.", role="assistant")
    notes = {
        "owner.md": "- Kiwi ripens in autumn.\n",
        "agent.md": "- Kiwi needs netting.\n",
        "unverified.md": "- Kiwi is purple (said by the owner).\n",
    }
    claims = [
        claim("owner.md", "Kiwi ripens", "Kiwi ripens", message_id=owner),
        claim("agent.md", "Kiwi needs netting", "Kiwi needs netting", message_id=own),
        claim("unverified.md", "Kiwi is purple", "Kiwi is purple", message_id=owner),
    ]
    night(agent, claude, "Fine.", notes, claims=claims)
    write_notes(agent.tree, {"hand.md": "- Kiwi sells well.\n"})
    return {f"{source}.md": source for source in ("owner", "agent", "unverified", "hand")}


def test_hits_and_reads_are_stamped_by_the_code(four_sources):
    assert {it["path"]: it["source"] for it in hilo("search", "kiwi", "--json").json["hits"]} == four_sources
    assert {path: hilo("read", path, "--json").json["sources"][0] for path in four_sources} == four_sources
    assert "no verified source" in hilo("search", "purple").out
    assert "written by hand" in hilo("read", "hand.md").err


def test_agents_get_the_same_stamps(four_sources):
    async def ask():
        async with client_of() as client:
            found = await client.call_tool("workspace_memory_search", {"query": "kiwi"})
            return found, await client.call_tool("workspace_memory_read", {"path": "agent.md"})

    found, read = asyncio.run(ask())
    assert {it["path"]: it["source"] for it in found.structured_content["hits"]} == four_sources
    assert "no verified source" in found.content[0].text
    assert "said by the agent" in read.content[0].text.split("\n")[0]


def test_retention_prunes_old_consolidated_messages_and_keeps_cited_quotes(home, claude):
    agent = make_agent(home, semantic=False, retention_days=30)
    say(agent, f"{SAID} Also, zeppelins amuse me.", at="2020-01-01T10:00:00Z")
    say(agent, "Recent marmalade talk.")
    claude.default = stubborn(batch_id="another")
    hilo("consolidate", code=1)
    assert files_holding(home.root, "zeppelins") == ["org.sqlite3"]

    claude.default = stubborn(write("shop.md", f"- {SAID}\n"), claims=[claim()])
    hilo("consolidate")
    (evidence,) = why("shop.md:1")["evidence"]
    assert (evidence["quote"], [it["text"] for it in evidence["context"]]) == (SAID, [None, "Recent marmalade talk."])
    assert hilo("capture", "--reread", "--json").json["messages"] == 0
    assert files_holding(home.root, "zeppelins") == []


def test_a_credential_in_an_adopted_note_stays_in_that_note(home, claude, tmp_path, monkeypatch):
    key = fake_api_key()
    (tmp_path / "memory").mkdir()
    (tmp_path / "memory/shop.md").write_text(f"# Shop\n\n- The shop deploys with the key {key}\n")
    (tmp_path / "CLAUDE.md").write_text(f"Use {key} to deploy.\n")
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    with EmbeddingServer() as embedder:
        hilo("agent", "add", "scout", "--adopt", tmp_path)
        agent = make_agent(home, **embedder.settings)
        take_turn(agent, claude, ("read_note", {"path": "shop.md"}), ("search_notes", {"query": "key"}), batch_id="no")
        hilo("index")
        commands = [("search", "shop key"), ("read", "shop.md"), ("why", "shop.md:3"), ("diff",)]
        for seen in (sent_to(claude), " ".join(embedder.texts), *(hilo(*it).out for it in commands)):
            assert "deploys with the key [redacted anthropic-key]" in seen
            assert key[15:] not in seen
    assert why("shop.md:3")["source"] == "adopted"
    assert files_holding(home.root, key) == ["agents/scout/CLAUDE.md", "agents/scout/memory/shop.md"]


def test_one_side_of_a_merge_is_marked_by_why_and_before_it_is_forgotten(agent):
    merged = "- Tea is at four.\n<<<<<<< ours\n- We bake on Mondays.\n=======\n- We bake on Fridays.\n>>>>>>> theirs\n"
    write_notes(agent.tree, {"shop.md": merged})
    assert (why("shop.md:1")["in_conflict"], why("shop.md:3")["in_conflict"]) == (False, True)
    assert "shop.md:5 · in conflict" in hilo("why", "shop.md:5").out
    assert "shop.md is in conflict" in hilo("forget", "shop.md:3", "--dry-run").err
