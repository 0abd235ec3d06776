"""Whether an agent's connection can work, found out without spending tokens."""

import json
import re
import subprocess
import time
from collections.abc import Callable
from difflib import get_close_matches

from hilo.consolidate.connections.claude_api.key import claude_key
from hilo.errors import HiloError
from hilo.home import network, sdks
from hilo.home.waiting import countdown, within
from hilo.memory.agent import Agent

# Leaves time, within ten seconds, to end a program that hangs.
CHECK_SECONDS = 7.0
_NO_MODEL_LIST = (404, 405, 501)


def check_connection(agent: Agent) -> str:
    """One line on what was verified and what could not be. Raises HiloError, with the fix, if it cannot work."""
    match agent.settings.connection:
        case "claude-api":
            claude_key(agent)  # refuses a missing or mangled key before the SDK is imported
            return _in_time(_claude_api, agent, "anthropic")
        case "claude-code":
            return _claude_code(agent)
        case "openai-chat":
            return _in_time(_openai_chat, agent, "openai")
        case "extractive":
            return "extractive needs no model, key or network."


def _in_time(check: Callable[[Agent], str], agent: Agent, sdk: str) -> str:
    sdks.load(sdk)  # loading can take seconds, which must not count against the server
    server = agent.settings.base_url or "The Anthropic API"
    too_late = HiloError(f"{server} did not answer within {CHECK_SECONDS:g} s.", "Check the network and the server.")
    return within(countdown(CHECK_SECONDS, too_late), lambda: check(agent))


def _unreachable(error: Exception, url: object, route: str, next_step: str) -> HiloError:
    return network.obstacle(error, url) or HiloError(f"Cannot reach {url}{route}.", next_step)


def _claude_api(agent: Agent) -> str:
    import anthropic
    import socksio

    from hilo.consolidate.connections.claude_api.server import ClaudeServer

    settings, variable, server = agent.settings, agent.settings.api_key_env, ClaudeServer(agent)
    with server.client() as client:
        try:
            answer = client.models.with_raw_response.retrieve(
                settings.model, extra_headers=server.headers(client), timeout=CHECK_SECONDS
            )
        except anthropic.APIStatusError as error:
            if settings.base_url and error.status_code in _NO_MODEL_LIST:
                return f"{settings.base_url} answers but does not list the model; it and the key are not verified."
            raise server.failure(error) from None
        except (anthropic.APIConnectionError, socksio.ProtocolError) as error:
            route = network.route(client.base_url)
            raise _unreachable(error, client.base_url, route, "Check the network and `base_url`.") from None
        if "json" not in answer.headers.get("content-type", ""):
            raise HiloError(f"{client.base_url} does not answer as the Anthropic API does.", "Check `base_url`.")
    return f"The key in {variable} is accepted and {settings.model} exists; credit is not verified."


def _claude_code(agent: Agent) -> str:
    from hilo.consolidate.connections.claude_code import failures, program

    claude, deadline = program.locate(), time.monotonic() + CHECK_SECONDS
    environment = program.environment(agent.settings)
    printed = _output([claude, "--version"], environment, deadline)
    if not (version := re.search(r"(\d+)\.(\d+)\.(\d+) \(Claude Code\)", printed)):
        raise HiloError(f"{claude} does not give a Claude Code version.", "Reinstall Claude Code.")
    number = ".".join(version.groups())
    if tuple(map(int, version.groups())) < program.OLDEST_VERSION:
        oldest = ".".join(map(str, program.OLDEST_VERSION))
        raise HiloError(f"Claude Code {number} is older than {oldest}, which Hilo needs.", "Run `claude update`.")
    # Without the user's settings, as in a turn: they can name a key that a turn would not use.
    printed = _output([claude, "--setting-sources", "", "auth", "status"], environment, deadline)
    try:
        status = json.loads(printed[printed.index("{") :])
    except ValueError:
        raise HiloError("`claude auth status` gave no status.", "Run it in a terminal to see why.") from None
    if not status.get("loggedIn"):
        raise failures.logged_out()
    return (
        f"Claude Code {number} at {claude} is logged in ({status.get('authMethod')}); "
        f"that the login is still valid, has usage left and may use {agent.settings.model} is not verified."
    )


def _output(command: list[str], environment: dict[str, str], deadline: float) -> str:
    from hilo.home import processes

    with (
        processes.scratch_folder() as scratch,
        (scratch / "stderr").open("wb") as stderr,
        processes.guarded(command, environment, scratch, stderr) as child,
    ):
        try:
            return child.communicate(timeout=deadline - time.monotonic())[0].decode(errors="replace")
        except subprocess.TimeoutExpired:
            raise HiloError(
                f"{command[0]} did not answer within {CHECK_SECONDS:g} s.",
                "Run `claude auth status` in a terminal to see what it waits for.",
            ) from None


def _openai_chat(agent: Agent) -> str:
    import openai
    import socksio

    from hilo.consolidate.connections.openai_chat.server import ChatServer

    server = ChatServer(agent)
    with server.client(CHECK_SECONDS) as client:
        try:
            listing = client.models.with_raw_response.list(extra_headers=server.headers).http_response.json()
            known = [str(model["id"]) for model in listing["data"] or []]
        except openai.APIStatusError as error:
            if error.status_code not in _NO_MODEL_LIST:
                raise server.refusal(error) from None
            if "/v1" in server.url:
                return f"{server.url} answers but has no list of models; {server.model} is not verified."
            raise HiloError(
                f"{server.url} has no list of models.", "Check `base_url`, which usually ends in /v1."
            ) from None
        except (openai.APIConnectionError, socksio.ProtocolError) as error:
            raise _unreachable(error, server.url, server.route, "Start the server, or correct `base_url`.") from None
        except (ValueError, KeyError, TypeError):
            raise HiloError(
                f"{server.url} did not answer with a list of models.", "Check `base_url`, which usually ends in /v1."
            ) from None
    unverified = "its context size and tool calls are not verified."
    if {server.model, f"{server.model}:latest", f"models/{server.model}"}.intersection(known):
        return f"{server.url} answers and has {server.model}; {unverified}"
    if len(known) == 1 and listing["data"][0].get("owned_by") == "llamacpp":
        return f"{server.url} answers with {known[0]} whichever model is asked for; {unverified}"
    nearest = ", ".join(get_close_matches(server.model, known, n=5, cutoff=0)) or "none"
    raise HiloError(
        f"{server.url} has no model {server.model} (it has {nearest}).",
        f"Load it there, or choose one with `hilo agent set {agent.name} model=NAME`.",
    )
