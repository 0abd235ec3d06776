"""What else changes with an agent's connection, so that one provider's model, address or key never reaches another."""

from collections.abc import Mapping

from hilo.errors import UsageError
from hilo.home.settings import ANTHROPIC_KEY_ENV, CHAT_EXAMPLE

CHAT_KEY_ENV = "HILO_CHAT_API_KEY"
_OPENAI_KEY_ENV = "OPENAI_API_KEY"
_CLAUDE_CONNECTIONS = ("claude-api", "claude-code")
_CLAUDE_MODELS = ("claude-", "sonnet", "opus", "haiku", "fable")
_PRICES = ("price_in", "price_out")


def implied_by_connection(agent: str, written: Mapping[str, object], changes: Mapping[str, str]) -> dict[str, str]:
    """The further changes that a new connection needs. Those asked for win, and an empty value means the default."""
    old = {key: _given(value) for key, value in written.items()}
    asked = {key: _given(value) for key, value in changes.items()}
    before = old.get("connection") or "claude-api"
    after = asked.get("connection", before) or "claude-api"
    for_claude = not old.get("model") or old["model"].startswith(_CLAUDE_MODELS)
    # The extractive connection uses none of these settings, so they stay those of the connection before it.
    was_chat = before == "openai-chat" or (before == "extractive" and not for_claude)

    if after in _CLAUDE_CONNECTIONS and was_chat:
        return {key: "" for key in ("model", "base_url", "api_key_env", *_PRICES) if old.get(key)}
    if after != "openai-chat" or not asked.keys() & {"connection", "base_url", "model"}:
        return {}

    leftover = for_claude and not was_chat
    new = old | ({"model": ""} if leftover else {}) | asked
    if missing := [key for key in ("base_url", "model") if not new.get(key)]:
        raise UsageError(
            f"The openai-chat connection needs {' and '.join(missing)}.",
            f"Nothing was changed. For Ollama: `hilo agent set {agent} {CHAT_EXAMPLE}`.",
        )
    implied = {key: "" for key in _PRICES if leftover and old.get(key)}
    usual_key = str(written.get("api_key_env") or ANTHROPIC_KEY_ENV) in (
        ANTHROPIC_KEY_ENV,
        _OPENAI_KEY_ENV,
        CHAT_KEY_ENV,
    )
    if not was_chat or (usual_key and new["base_url"] != old.get("base_url")):
        at_openai = new["base_url"].startswith("https://api.openai.com/")
        implied["api_key_env"] = _OPENAI_KEY_ENV if at_openai else CHAT_KEY_ENV
    return implied


def _given(value: object) -> str:
    text = str(value).strip().lower()
    return "" if text in ("~", "null") else text
