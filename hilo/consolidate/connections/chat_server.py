"""Reaching an agent's OpenAI-compatible server: with which key, and what its failures mean."""

import re
from collections.abc import Mapping

import httpx2
import openai

from hilo.consolidate.connections import http_failures
from hilo.consolidate.halts import Halt, HaltError, rejected
from hilo.home import sdks
from hilo.home.keys import api_key
from hilo.home.settings import ANTHROPIC_KEY_ENV, CHAT_EXAMPLE, CLAUDE_MODEL, on_this_machine
from hilo.memory.agent import Agent

_CONNECT_SECONDS = 5
_NO_TOOLS = re.compile(r"not support tools|--jinja|tool.choice requires", re.IGNORECASE)
# Local servers answer 500 when their model writes a broken tool call. Waiting would not mend that.
_GARBLED = re.compile(r"pars\w+ (tool.call|input)|does not match the expected", re.IGNORECASE)


class ChatServer:
    def __init__(self, agent: Agent) -> None:
        settings, self._agent = agent.settings, agent.name
        self._variable = None if settings.api_key_env.startswith("ANTHROPIC_") else settings.api_key_env
        left_from_claude = (settings.model, settings.api_key_env) == (CLAUDE_MODEL, ANTHROPIC_KEY_ENV)
        if not settings.base_url or left_from_claude:
            raise HaltError(
                Halt.OWNER,
                f"The openai-chat connection has no {'model' if settings.base_url else 'base_url'}.",
                f"Set it, as in `hilo agent set {agent.name} {CHAT_EXAMPLE}`.",
            )
        self.url, self.model = settings.base_url, settings.model
        self.key = api_key(agent.home, self._variable) if self._variable else None
        if self.key and not (self.key.isascii() and self.key.isprintable()):
            raise HaltError(Halt.OWNER, f"{self._variable} holds characters that no key has.", "Paste the key again.")

    def client(self, seconds: float) -> openai.OpenAI:
        # A proxy from the environment would take a local conversation off the machine.
        trust_env = not on_this_machine(self.url)
        return openai.OpenAI(
            base_url=self.url,
            # Given none, the SDK would send whatever OPENAI_API_KEY holds.
            api_key=self.key or "none",
            timeout=httpx2.Timeout(seconds, connect=_CONNECT_SECONDS),
            max_retries=0,
            http_client=openai.DefaultHttpxClient(trust_env=trust_env, verify=sdks.tls_context(trust_env)),
        )

    @property
    def headers(self) -> dict[str, str | openai.Omit]:
        """For each request, over what the SDK takes from the environment for OpenAI's own service."""
        key = f"Bearer {self.key}" if self.key else openai.omit
        return {"Authorization": key, "OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}

    def refusal(self, error: openai.APIStatusError) -> HaltError:
        return self.failure(error.status_code, error.body or error.message, error.response.headers)

    def failure(self, status: int, body: object, headers: Mapping[str, str]) -> HaltError:
        words = (body.get("message") or body, body.get("code")) if isinstance(body, dict) else (body,)
        message = " ".join(str(word) for word in words if word and not isinstance(word, int))
        message = message.replace(self.key, "[the key]") if self.key else message
        if status in (401, 403) and not self.key:
            fix = f"Export it as {self._variable}." if self._variable else self._name_variable()
            return HaltError(Halt.OWNER, f"{self.url} wants a key ({status}), and none was sent.", fix)
        if _NO_TOOLS.search(message):
            return HaltError(
                Halt.OWNER,
                f"{self.model} cannot call tools at {self.url}.",
                "Choose a model that can, or turn tool calls on in the server (llama.cpp: --jinja).",
            )
        if _GARBLED.search(message):
            return rejected("The server could not read its model's tool call.")
        return http_failures.from_status(status, message, headers, f"the key in {self._variable}")

    def unreachable(self) -> HaltError:
        return HaltError(
            Halt.UNAVAILABLE,
            f"The connection to {self.url} failed or broke off.",
            f"See that the server is running. {http_failures.KEPT}",
        )

    def _name_variable(self) -> str:
        return f"Name the variable that holds it: `hilo agent set {self._agent} api_key_env=NAME`."
