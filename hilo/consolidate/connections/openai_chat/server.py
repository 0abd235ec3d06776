"""Reaching an agent's OpenAI-compatible server: with which key, and what its failures mean."""

import re
from urllib.parse import urlsplit

import httpx2
import openai

from hilo.consolidate.connections import http_failures
from hilo.consolidate.connections.openai_chat.replies import Fault
from hilo.consolidate.halts import Halt, HaltError, declined, rejected, too_large
from hilo.home import network
from hilo.home.keys import api_key
from hilo.home.settings import ANTHROPIC_KEY_ENV, CHAT_EXAMPLE, CLAUDE_MODEL, on_this_machine
from hilo.memory.agent import Agent

_CONNECT_SECONDS = 5
_NO_TOOLS = re.compile(r"not support tools|--jinja|tool.choice requires", re.IGNORECASE)
# Local servers answer 500 when their model writes a broken tool call. Waiting would not mend that.
_GARBLED = re.compile(r"pars\w+ (tool.call|input)|does not match the expected", re.IGNORECASE)
_FILTERED = re.compile(r"content.filter|invalid_prompt|_policy(_violation)?\b|requires moderation", re.IGNORECASE)
# Most of these come as 429, like a rate limit that lifts by itself.
_NO_MONEY = re.compile(
    r"insufficient.(quota|balance|credit|funds)|exceeded_current_quota|credit_balance|budget_exceeded"
    r"|(spend|organization_usage)_limit_(exceeded|reached)",
    re.IGNORECASE,
)
# What the account, the model or the server would refuse for any batch.
_FOR_EVERY_BATCH = re.compile(
    r"unsupported_(parameter|value|country|model)|unknown_parameter|model_not_found|invalid.model|not a valid model"
    r"|account_deactivated|access_terminated|must be verified|api.key.(not valid|invalid)|invalid.api.key"
    r"|data_residency_mismatch|reasoning_effort",
    re.IGNORECASE,
)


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
        self.home, self.url, self.model = agent.home, settings.base_url, settings.model
        self.is_openai = urlsplit(self.url).hostname == "api.openai.com"
        self.key = api_key(agent.home, self._variable) if self._variable else None
        if self._variable and self.key:
            http_failures.check_key(self._variable, self.key)

    def client(self, seconds: float) -> openai.OpenAI:
        # A proxy from the environment would take a local conversation off the machine.
        options = network.client_options(self.url, direct=on_this_machine(self.url))
        return openai.OpenAI(
            base_url=self.url,
            # Given none, the SDK would send whatever OPENAI_API_KEY holds.
            api_key=self.key or "none",
            timeout=httpx2.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS)),
            max_retries=0,
            http_client=openai.DefaultHttpxClient(**options),
        )

    @property
    def headers(self) -> dict[str, str | openai.Omit]:
        """The headers of each request.

        They override what the SDK takes from the environment for OpenAI's own service.
        """
        key = f"Bearer {self.key}" if self.key else openai.omit
        return {"Authorization": key, "OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}

    @property
    def route(self) -> str:
        return "" if on_this_machine(self.url) else network.route(self.url)

    def refusal(self, error: openai.APIStatusError) -> HaltError:
        return self.failure(Fault.of(error.status_code, error.body or error.message, error.response.headers))

    def failure(self, fault: Fault) -> HaltError:
        status, message = fault.status, f"{fault.message} {fault.code}".strip()
        message = message.replace(self.key, "[the key]") if self.key else message
        if status == 407:
            return http_failures.for_owner(network.login_refused(self.url))
        if status in (400, 403, 422, 500) and _FILTERED.search(message):
            return declined(f"{status}: {message}")
        if status in (401, 403) and not self.key:
            store = f"Store it with `hilo key set {self._variable}`, or export it as {self._variable}."
            fix = store if self._variable else self._name_variable()
            return HaltError(Halt.OWNER, f"{self.url} wants a key ({status}), and none was sent.", fix)
        if _NO_TOOLS.search(message):
            return HaltError(
                Halt.OWNER,
                f"{self.model} cannot call tools at {self.url}.",
                "Choose a model that can, or turn tool calls on in the server (llama.cpp: --jinja).",
            )
        if _GARBLED.search(message):
            return rejected("The server could not read its model's tool call.")
        said = f"({status}: {http_failures.brief(message)})"
        if _NO_MONEY.search(f"{message} {fault.type}"):
            fix = f"Add credit, or raise the account's spend limit. {http_failures.KEPT}"
            return HaltError(Halt.OWNER, f"The account is out of credit {said}.", fix)
        if "cannot be greater than" in message:
            return too_large(f"The model's context is too small {said}.")
        if status in (405, 501) or (status in (400, 422, 429) and _FOR_EVERY_BATCH.search(f"{message} {fault.type}")):
            fix = f"Check `model`, `base_url` and the account. {http_failures.KEPT}"
            return HaltError(Halt.OWNER, f"{self.url} does not serve {self.model} as Hilo asks for it {said}.", fix)
        return http_failures.from_status(status, message, fault.headers, f"the key in {self._variable}", fault.code)

    def unreachable(self, error: Exception | None = None) -> HaltError:
        next_step = f"See that the server is running. {http_failures.KEPT}"
        return http_failures.unreachable(self.url, self.route, error, next_step)

    def _name_variable(self) -> str:
        return f"Name the variable that holds it: `hilo agent set {self._agent} api_key_env=NAME`."
