"""Reaching the Anthropic API: with which key and workspace, and what its failures mean."""

from collections.abc import Iterator
from contextlib import contextmanager

import anthropic
import httpx2
import socksio

from hilo.consolidate.connections import http_failures
from hilo.consolidate.connections.claude_api.key import claude_key, workspace_id, workspace_variable
from hilo.consolidate.cost.meter import Call, Tokens
from hilo.consolidate.halts import Halt, HaltError
from hilo.home import network
from hilo.memory.agent import Agent

_WORKSPACE_HEADER = "anthropic-workspace-id"
# An error inside a stream arrives with status 200, so its type has to stand in for the status.
_STREAM_ERROR_STATUS = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
}


class ClaudeServer:
    def __init__(self, agent: Agent) -> None:
        self._settings, self._key, self._workspace = agent.settings, claude_key(agent), workspace_id(agent)

    def client(self) -> anthropic.Anthropic:
        return anthropic.Anthropic(
            api_key=self._key,
            base_url=self._settings.base_url,
            # The SDK's own retries would be unmetered, and obey a Retry-After of hours.
            max_retries=0,
            http_client=anthropic.DefaultHttpxClient(**network.client_options()),
        )

    def headers(self, client: anthropic.Anthropic) -> dict[str, str | anthropic.Omit]:
        """The headers of each request.

        They override a key in ANTHROPIC_CUSTOM_HEADERS, but not a workspace named there.
        """
        headers: dict[str, str | anthropic.Omit] = {"Authorization": f"Bearer {self._key}", "X-Api-Key": anthropic.omit}
        if self._workspace and _WORKSPACE_HEADER not in map(str.lower, client.default_headers):
            headers[_WORKSPACE_HEADER] = self._workspace
        return headers

    @contextmanager
    def failures_as_halts(self, client: anthropic.Anthropic, call: Call) -> Iterator[None]:
        """Turn the SDK's errors into halts. A call that was refused, or never connected, is entered as free."""
        try:
            yield
        except anthropic.APIStatusError as error:
            if error.status_code != 200:
                call.tokens = Tokens()
            raise self.failure(error) from None
        except (anthropic.APIConnectionError, httpx2.HTTPError, socksio.ProtocolError) as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                call.tokens = Tokens()
            raise unreachable(client, error) from None

    def failure(self, error: anthropic.APIStatusError) -> HaltError:
        status = error.status_code if error.status_code != 200 else _STREAM_ERROR_STATUS.get(error.type or "", 500)
        message = str(error.api_message or error.message).replace(self._key, "[the key]")
        variable = self._settings.api_key_env
        if status == 407:
            return http_failures.for_owner(network.login_refused(error.request.url))
        names_workspace = _WORKSPACE_HEADER in message.lower() or (self._workspace and self._workspace in message)
        if names_workspace and status in (400, 403, 404):
            holder = workspace_variable(variable)
            fault = f"may not use the workspace in {holder}" if self._workspace else "needs a workspace's id"
            return HaltError(
                Halt.OWNER,
                f"The key in {variable} {fault} ({status}).",
                f"Store the id of the Anthropic workspace that pays with `hilo key set {holder}`, or export it. "
                + http_failures.KEPT,
            )
        return http_failures.from_status(
            status, message, error.response.headers, f"the key in {variable}", error.error_code
        )


def unreachable(client: anthropic.Anthropic, error: Exception | None = None) -> HaltError:
    return http_failures.unreachable(client.base_url, network.route(client.base_url), error)
