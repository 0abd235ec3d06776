"""Putting the question through the Anthropic API."""

import anthropic
import httpx2

from hilo.consolidate.connections import http_failures
from hilo.consolidate.formation.question import Question, too_late
from hilo.consolidate.usage import Call, Tokens
from hilo.errors import HiloError
from hilo.home import sdks
from hilo.home.keys import api_key
from hilo.memory.agent import Agent


def send(agent: Agent, question: Question, call: Call) -> str:
    variable = agent.settings.api_key_env
    # Given no key, the SDK would look for other credentials and might bill another account.
    if not (key := api_key(agent.home, variable)):
        raise HiloError(f"There is no API key in {variable}.", "Export it.")
    if not (key.isascii() and key.isprintable()):
        raise HiloError(f"{variable} holds characters that no key has.", "Paste the key again.")
    http = anthropic.DefaultHttpxClient(verify=sdks.tls_context())
    with anthropic.Anthropic(api_key=key, base_url=agent.settings.base_url, max_retries=0, http_client=http) as client:
        try:
            return _reply(client, agent.settings.model, question, call)
        except anthropic.APIStatusError as error:
            if error.status_code != 200:
                call.tokens = Tokens()
            # An error inside a stream arrives with status 200.
            status = 500 if error.status_code == 200 else error.status_code
            said = error.message.replace(key, "[the key]")
            raise http_failures.from_status(status, said, {}, f"the key in {variable}") from None
        except (anthropic.APITimeoutError, httpx2.TimeoutException):
            raise too_late() from None
        except (anthropic.APIConnectionError, httpx2.HTTPError) as error:
            if isinstance(error.__cause__, httpx2.ConnectError):
                call.tokens = Tokens()
            raise http_failures.unreachable(client.base_url) from None
        except (ValueError, RuntimeError):
            return ""


def _reply(client: anthropic.Anthropic, model: str, question: Question, call: Call) -> str:
    seconds, reply = question.seconds_left(), None
    call.sent = True
    with client.messages.stream(
        model=model,
        max_tokens=call.max_output,
        system=question.system,
        messages=[{"role": "user", "content": question.message}],
        # Over any key in ANTHROPIC_CUSTOM_HEADERS.
        extra_headers={"Authorization": f"Bearer {client.api_key}", "X-Api-Key": anthropic.omit},
        timeout=seconds,
    ) as stream:
        for _ in stream:
            reply = stream.current_message_snapshot
            call.tokens = Tokens(reply.usage.input_tokens, reply.usage.output_tokens)
            question.seconds_left()
    return "".join(block.text for block in reply.content if block.type == "text") if reply else ""
