"""Keys kept in the home, where a service can read them. They are in no settings file, unit or backup."""

import os
from contextlib import suppress

from hilo.consolidate.connections.claude_api.key import workspace_variable
from hilo.errors import HiloError, UsageError
from hilo.home import keys, locks
from hilo.home.layout import Home
from hilo.home.settings import ANTHROPIC_KEY_ENV, VARIABLE_NAME, agent_settings, node_settings

MAX_KEY_CHARS = 8_000


def set_key(home: Home, variable: str, key: str) -> None:
    _check_name(variable)
    key = key.removeprefix("\ufeff").strip()
    lines = key.splitlines() if variable.endswith("_CUSTOM_HEADERS") else [key]
    if not key or len(key) > MAX_KEY_CHARS or not all(line.isprintable() for line in lines):
        raise UsageError(f"A key is one line of at most {MAX_KEY_CHARS:,} characters.", "Give just the key, on stdin.")
    with locks.changing_settings(home):
        keys.store_key(home, variable, key)


def remove_key(home: Home, variable: str) -> None:
    _check_name(variable)
    if variable not in stored_keys(home):
        raise HiloError(f"No key is stored as {variable}.", "See `hilo key list`.")
    keys.key_file(home, variable).unlink()


def stored_keys(home: Home) -> list[str]:
    return sorted(file.name for file in home.root.glob("keys/*") if VARIABLE_NAME.fullmatch(file.name))


def is_exported(variable: str) -> bool:
    """Whether this process has a key of its own, which it uses in place of a stored one."""
    return bool(os.environ.get(variable, "").strip())


def keep_for_service(home: Home) -> tuple[list[str], list[str]]:
    """Store the keys that the settings name and only this terminal has. Returns their names, and warnings."""
    stored, warnings = [], []
    for variable, required in sorted(_named_keys(home).items()):
        exported, kept = os.environ.get(variable, "").strip(), keys.stored_key(home, variable)
        fix = f"`hilo key set {variable}`"
        if exported and not kept:
            set_key(home, variable, exported)
            stored.append(variable)
        elif exported and exported != kept:
            warnings.append(f"The service uses the stored {variable}, not this terminal's. {fix} replaces it.")
        elif required and not kept:
            warnings.append(f"The service has no {variable}, so its runs will fail. Store one with {fix}.")
    return stored, warnings


def _named_keys(home: Home) -> dict[str, bool]:
    """The keys that the settings name, each with whether it is required. The owner's own server may need none."""
    named = dict.fromkeys(filter(VARIABLE_NAME.fullmatch, (node := node_settings(home)).notify), True)
    if node.fleet_embedder_model:
        named[node.fleet_embedder_key_env] = not node.fleet_embedder_url
    for name in home.agent_names():
        with suppress(HiloError):  # status names broken settings
            settings = agent_settings(home, name)
            if settings.on_main_node:
                continue
            if settings.connection in ("claude-api", "openai-chat"):
                required = settings.connection == "claude-api" or not settings.base_url
                named[settings.api_key_env] = named.get(settings.api_key_env, False) or required
            if settings.connection == "claude-api" and settings.api_key_env != ANTHROPIC_KEY_ENV:
                named.setdefault(workspace_variable(settings.api_key_env), False)
            if settings.semantic and settings.embedder == "openai":
                named[settings.embedder_key_env] = named.get(settings.embedder_key_env) or not settings.embedder_url
    return named


def _check_name(variable: str) -> None:
    if not VARIABLE_NAME.fullmatch(variable):
        raise UsageError("That is no variable's name.", "Give a name such as ANTHROPIC_API_KEY, and the key on stdin.")
