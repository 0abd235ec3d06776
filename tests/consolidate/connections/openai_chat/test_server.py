"""What an OpenAI-compatible server's failures mean: which last, which are about the text, and one that never ends."""

import socketserver
import threading

import pytest

from hilo.actions.runs.consolidate import start
from hilo.consolidate import runs
from hilo.consolidate.connections.openai_chat import connection
from hilo.consolidate.halts import Halt
from tests.support.chat_servers import chat_agent, faithful_response, openai_model, refusal, response
from tests.support.conversations import say
from tests.support.loopback import Response
from tests.support.openai_server import ChatReply, OpenAIServer, faithful_chat


@pytest.fixture
def server():
    with OpenAIServer() as server:
        yield server


@pytest.fixture
def agent(home, server):
    agent = chat_agent(home, server)
    say(agent, "Invoices go out on the third of each month.")
    return agent


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (refusal("You exceeded your current quota.", 429, type="insufficient_quota"), "out of credit"),
        (refusal("No more this month.", 429, code="project_spend_limit_exceeded"), "spend limit"),
        (refusal("Insufficient balance. Please recharge.", 429), "out of credit"),
        (refusal("Your account is not active.", 429, code="billing_not_active"), "out of credit"),
        (refusal("No more.", 200, code="insufficient_quota"), "out of credit"),
        (refusal("Your access has ended.", 429, type="access_terminated"), "access has ended"),
        (refusal("Your organization must be verified to use this model."), "must be verified"),
        (refusal("The requested model does not exist.", code="model_not_found"), "Check `model`"),
        (refusal("'tools' is not supported.", code="unsupported_parameter"), "Check `model`"),
        (refusal("Method Not Allowed", 405), "`base_url`"),
    ],
)
def test_a_lasting_error_needs_the_owner_after_one_request(agent, server, db, answer, words):
    server.default = answer

    result = start(agent)

    assert runs.open_run(db, agent.name).halt is Halt.OWNER
    assert words in result.errors[0]
    assert (len(server.requests), result.pending_messages, result.tokens) == (1, 1, 0)


@pytest.mark.parametrize(
    ("through_responses", "answer"),
    [
        (False, ChatReply(finish_reason="content_filter")),
        (False, Response({"choices": [{"message": {"refusal": "I cannot help."}, "finish_reason": "stop"}]})),
        (False, refusal("The prompt was filtered.", code="content_filter")),
        (False, refusal("small requires moderation. Your input was flagged.", 403)),
        (True, response({"type": "message", "content": [{"type": "refusal", "refusal": "I cannot help."}]})),
        (True, response(status="incomplete", incomplete_details={"reason": "content_filter"})),
        (True, response(status="failed", error={"code": "bio_policy", "message": "Flagged."})),
    ],
)
def test_a_declined_conversation_does_not_hold_up_the_others(agent, server, through_responses, answer):
    say(agent, "The quarantine lab opens on Mondays.", conversation="c2")

    def choosy(request):
        usual = faithful_response if through_responses else faithful_chat
        return answer if "quarantine" in str(request.body) else usual(request)

    server.default = openai_model(choosy) if through_responses else choosy

    result = start(agent)

    saved = "".join((agent.tree.memory / note).read_text() for note in result.notes)
    assert "Invoices" in saved and "quarantine" not in saved


def test_a_reply_that_trickles_for_ever_is_given_up(agent, home, monkeypatch):
    monkeypatch.setattr(connection, "REPLY_SECONDS", 0.3)
    ended = threading.Event()

    class Trickle(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.sendall(b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n")
            while not ended.wait(0.02):
                self.request.sendall(b"\n")

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Trickle) as server:
        server.url, server.handle_error = f"http://127.0.0.1:{server.server_address[1]}", lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            result = start(chat_agent(home, server))
        finally:
            ended.set()
            server.shutdown()

    assert "had not answered" in str(result)
    assert result.notes == []
