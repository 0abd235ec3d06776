"""What is taken off the record is in no file of the home, and nothing brings it back."""

import json
import uuid
from datetime import timedelta
from pathlib import Path

import pytest

from hilo import clock
from hilo.conversations import store
from tests.support.anthropic_server import failure, faithful
from tests.support.cli import hilo
from tests.support.conversations import say, say_batches
from tests.support.homes import make_agent
from tests.support.nights import files_holding, night, sent_to

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")


def found(query):
    return [it["text"] for it in hilo("search", query, "-a", "scout", "--json").json["conversations"]]


def remove(*words, **options):
    return hilo("conversation", "remove", *words, "-a", "scout", "--yes", **options)


@pytest.mark.agent(semantic=False)
def test_every_copy_goes_and_the_lines_can_follow(home, agent, claude, db):
    said, handover = "The kiln key hangs in the shed.", "## Open\n- Ask about zqhandover. Ring zqcut on Friday."
    say(agent, "Something else stays.", conversation="c2")
    hilo("consolidate")
    run = night(agent, claude, said, {"kiln.md": f"- {said}\n"}, handover, summary="About zqsummary.")
    say(agent, "The zqwaiting matter is private.")
    assert hilo("capture") and found("zqwaiting")
    hilo("forget", "ring zqcut on Friday")
    assert "--yes" in hilo("conversation", "remove", "c1", code=2).err
    assert f"kiln.md:1  {said}" in hilo("conversation", "remove", "c1", "--dry-run").out
    assert found("zqwaiting")

    assert "--forget" in remove("c1").out
    assert files_holding(home.root, "zqhandover", "zqsummary", "zqwait") == []
    assert found("kiln key") == [] and found("something else")
    assert "[removed]" in hilo("why", "kiln.md:1").out
    hilo("unforget")
    hilo("undo", run, "--requeue")
    hilo("undo", db.execute("SELECT max(id) FROM revisions").fetchone()[0])
    assert hilo("consolidate", "--json").json["outcome"] == "nothing_new"
    assert files_holding(home.root, "zqhandover") == []
    assert len(remove("c1", "--forget", "--json").json["forgettings"]) == 1
    assert "kiln" not in hilo("search", "kiln key").out


def test_a_terminal_is_asked_twice(agent):
    say(agent, "Remember that the kiln key hangs in the shed.", "Remember that clay is kept in the cellar.")
    hilo("consolidate")
    hilo("conversation", "remove", "c1", stdin="n\n", terminal=True, code=1)
    assert found("kiln")
    assert "2 lines" in hilo("conversation", "remove", "c1", stdin="y\ny\n", terminal=True).err
    assert hilo("search", "kiln clay").out == "Nothing found.\n"


def claude_session(name, *turns):
    """Each turn is a prompt and a failed command. The same words have the same ids, as in a fork."""
    records = []
    for word in turns:
        call = {"type": "tool_use", "id": word, "name": "Bash", "input": {"command": f"make {word}step"}}
        result = {"type": "tool_result", "tool_use_id": word, "content": "error: no rule", "is_error": True}
        for number, (role, content) in enumerate(
            (("user", f"Build {word}."), ("assistant", [call]), ("user", [result]))
        ):
            its_id, parent = (
                str(uuid.uuid5(uuid.NAMESPACE_URL, f"{word}{number}")),
                records[-1]["uuid"] if records else None,
            )
            place = {
                "uuid": its_id,
                "parentUuid": parent,
                "sessionId": name,
                "timestamp": f"2026-03-09T10:00:{len(records):02}Z",
            }
            records.append(place | {"type": role, "message": {"role": role, "content": content}})
    (folder := Path.home() / "transcripts" / "shop").mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.jsonl").write_text("".join(json.dumps(it) + "\n" for it in records))
    return folder.parent


@pytest.mark.parametrize("had_steps", [True, False])
def test_no_reread_growth_or_fork_brings_it_back(home, agent, had_steps):
    hilo("agent", "set", "scout", f"capture_steps={had_steps}")
    hilo("source", "add", "claude-code", claude_session("original", "zqfirst"), "--since", "all")
    hilo("capture")
    remove("orig")
    hilo("agent", "set", "scout", "capture_steps=true")
    claude_session("original", "zqfirst", "zqlater")
    claude_session("a-fork", "zqfirst", "zqlater", "zqown")
    hilo("capture")
    hilo("capture", "--reread")
    assert found("build zqown")
    assert files_holding(home.root, "zqfirst", "zqlater") == []


def test_so_far_lets_a_conversation_go_on(agent):
    say(agent, "The zqearly matter.")
    hilo("capture")
    say(agent, "The zquncaptured matter.")
    remove("c1", "--so-far")
    say(agent, "The zqlater matter.", at=clock.stamp(clock.now() + timedelta(minutes=1)))
    hilo("capture", "--reread")
    assert found("matter") == ["The zqlater matter."]


@pytest.mark.agent(semantic=False, batch_chars=600)
def test_an_open_run_goes_on_without_it(agent, claude):
    say_batches(agent, 3)
    claude.default = lambda request: failure(400) if "Topic2" in json.dumps(request.body) else faithful(request)
    hilo("consolidate", code=None)
    remove("c2")
    claude.requests.clear()
    assert hilo("consolidate", "--json").json["outcome"] == "saved"
    assert [f"Topic{number} matters" in sent_to(claude) for number in (2, 3)] == [False, True]


def test_a_restore_does_not_bring_it_back(home, agent):
    say(agent, "The zqsecret matter.")
    hilo("capture")
    assert found("zqsecret")
    archive = hilo("backup", "--json").json["archive"]
    assert archive in remove("c1").out
    assert "Removed 1 conversation again" in hilo("restore", archive, "--yes").err
    hilo("capture", "--reread")
    assert found("zqsecret") == [] and files_holding(home.root, "zqsecret") == []


def test_a_client_cannot_send_it_again(home, fleet):
    say(client := fleet.agent(), "The zqsecret matter.")
    fleet.there("capture", "-a", "scout")
    assert found("zqsecret")
    assert "main node" in fleet.there("conversation", "remove", "c1", "-a", "scout", "--yes", code=1).err
    remove("c1")
    say(client, "More of the zqsecret matter.")
    fleet.there("capture", "-a", "scout", "--reread")
    assert files_holding(home.root, "zqsecret") == []


def test_purge_retention_and_removing_the_agent_reach_the_index(home):
    agent = make_agent(home, semantic=False, connection="extractive", retention_days=5)
    say(agent, "Is zqpurged here? And zqkept?", conversation="new")
    say(agent, "Is zqexpired here?", at=clock.stamp(clock.now() - timedelta(days=9)))
    hilo("capture")
    index = str(store.index_file(agent).relative_to(home.root))
    assert found("zqexpired") and index in files_holding(home.root, "zqexpir")
    hilo("consolidate")
    assert index not in files_holding(home.root, "zqexpir") and found("zqexpired") == []
    hilo("purge", "--yes", stdin="zqpurged")
    assert files_holding(home.root, "zqpurg") == [] and index in files_holding(home.root, "zqkept")
    hilo("agent", "remove", "scout", "--yes")
    assert list(home.root.rglob(f"{store.FILE_NAME}*")) == []
