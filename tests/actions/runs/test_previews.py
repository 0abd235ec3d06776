"""What the owner is told before a start is what that start then does."""

import pytest

from hilo import clock
from hilo.actions.runs import manage, previews
from hilo.actions.runs.consolidate import consolidate, form
from hilo.actions.runs.operations import perform
from hilo.consolidate.runs import early_saves
from hilo.consolidate.verify.profile import TARGET_CHARS
from hilo.web.console.tasks import Task
from tests.support.anthropic_server import Reply, batch_of, failure, faithful, receipt
from tests.support.cli import hilo
from tests.support.conversations import say, say_batches
from tests.support.embeddings import EmbeddingServer
from tests.support.homes import make_agent, write_notes

pytestmark = pytest.mark.agent(semantic=False, batch_chars=600)


def outgrow_profile(agent):
    (agent.tree.root / "PROFILE.md").write_text("- Answer briefly, and in English.\n" * (TARGET_CHARS // 30))
    hilo("log")


def test_an_unfinished_formation_run_and_the_profiles_tidying_are_counted(agent, claude, db):
    say(agent, "The shop deploys on Tuesdays.", at=clock.stamp(), conversation="marked")
    early_saves.add(db, agent.name, "marked", clock.now(), "agent")
    claude.script = [failure(401, "invalid x-api-key", "authentication_error")]
    assert form(agent).outcome == "failed"
    say_batches(agent, 1)
    outgrow_profile(agent)
    preview = previews.of_consolidating(agent)
    assert "2 messages in 2 batches" in preview.lines[0] and "due to be tidied" in preview.lines[-1]
    claude.requests.clear()
    claude.default = lambda request: Reply([receipt(batch_of(request))])
    consolidate(agent)
    assert preview.paid_turns == len(claude.requests) == 3


def test_nothing_follows_a_last_batch_that_was_asked_to_stop(agent, claude):
    say_batches(agent, 1)
    outgrow_profile(agent)
    claude.default = lambda request: manage.stop_run(agent) or faithful(request)
    done = consolidate(agent)
    assert (done.outcome, done.stopped, len(claude.requests)) == ("saved", True, 1)


def test_a_notes_folder_counts_once_it_may_go_to_the_embedder_and_indexing_can_be_stopped(home, tmp_path):
    (tmp_path / "a.md").write_text("The van is blue.\n")
    with EmbeddingServer() as server:
        agent = make_agent(home, conversation_search=False, **server.settings)
        write_notes(agent.tree, {"a.md": "- The kiosk is red.\n"})
        hilo("source", "add", "notes", tmp_path)
        assert "now: 1 passage," in previews.of_indexing(agent).lines[1]
        hilo("source", "add", "notes", tmp_path, "--remote-embedder", "--yes")
        assert "now: 2 passages," in previews.of_indexing(agent).lines[1]
        stopped = perform(agent, "index", on_index=Task("index", clock.stamp(), [], is_stopping=True).on_index)
        assert "You stopped" in stopped.text and server.texts == []
        assert perform(agent, "index").ok and len(server.texts) == 2
