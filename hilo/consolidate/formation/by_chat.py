"""Putting the question to an OpenAI-compatible server."""

from urllib.parse import urlsplit

import httpx2
import openai
from openai.resources import chat  # noqa: F401  (the SDK would import it during the first call)

from hilo.consolidate.connections.chat_replies import Completion, Usage
from hilo.consolidate.connections.chat_server import ChatServer
from hilo.consolidate.formation.question import Question, too_late
from hilo.consolidate.usage import Call, Tokens, estimate_tokens
from hilo.memory.agent import Agent


def send(agent: Agent, question: Question, call: Call) -> str:
    server = ChatServer(agent)
    try:
        completion = _complete(server, question, call)
    except openai.APIStatusError as error:
        call.tokens = Tokens()
        raise server.refusal(error) from None
    except openai.APITimeoutError:
        raise too_late() from None
    except openai.APIConnectionError as error:
        if isinstance(error.__cause__, httpx2.ConnectError):
            call.tokens = Tokens()
        raise server.unreachable() from None
    except ValueError:
        return ""
    reply, usage = str(completion.choices[0].message.content or ""), completion.usage or Usage()
    call.tokens = Tokens(usage.prompt_tokens or call.tokens.input, usage.completion_tokens or estimate_tokens(reply))
    return reply


def _complete(server: ChatServer, question: Question, call: Call) -> Completion:
    # There is no second try in which to learn the name that a server wants.
    limit = "max_completion_tokens" if urlsplit(server.url).hostname == "api.openai.com" else "max_tokens"
    with server.client(question.seconds_left()) as client:
        seconds = question.seconds_left()
        call.sent = True
        response = client.chat.completions.with_raw_response.create(
            model=server.model,
            messages=[{"role": "system", "content": question.system}, {"role": "user", "content": question.message}],
            extra_body={limit: call.max_output},
            extra_headers=server.headers,
            timeout=seconds,
        )
        return Completion.model_validate(response.http_response.json())
