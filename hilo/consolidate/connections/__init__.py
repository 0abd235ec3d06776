"""The connections. Each is imported only when it is the chosen one, and none stands in for another."""

from typing import TYPE_CHECKING

from hilo.home import sdks
from hilo.memory.agent import Agent

if TYPE_CHECKING:
    from hilo.consolidate.turn.protocol import Connection


def connection_for(agent: Agent) -> "Connection":
    match agent.settings.connection:
        case "claude-api":
            from hilo.consolidate.connections.claude_api.key import claude_key

            claude_key(agent)  # refuses a missing or mangled key before the SDK is imported
            sdks.load("anthropic")
            from hilo.consolidate.connections.claude_api.connection import ClaudeApi

            return ClaudeApi(agent)
        case "claude-code":
            from hilo.consolidate.connections.claude_code import ClaudeCode

            return ClaudeCode(agent)
        case "openai-chat":
            sdks.load("openai")
            from hilo.consolidate.connections.openai_chat.connection import OpenAIChat

            return OpenAIChat(agent)
        case "extractive":
            from hilo.consolidate.connections.extractive.connection import Extractive

            return Extractive()
