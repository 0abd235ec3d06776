"""Changing agents' settings."""

from collections.abc import Callable, Mapping, Sequence

from hilo.actions.agents.connection_change import implied_by_connection
from hilo.errors import UsageError
from hilo.formation import by_model
from hilo.home import locks
from hilo.home.files import read_text, write_atomically
from hilo.home.layout import Home
from hilo.home.settings import LOCAL_EMBEDDER_MODEL, OPENAI_EMBEDDER_MODEL, AgentSettings
from hilo.home.settings_file import edited, parsed, spelling, written_values
from hilo.index.embedders import disclosure

_USUAL_MODEL = {"local": LOCAL_EMBEDDER_MODEL, "openai": OPENAI_EMBEDDER_MODEL, "main-node": OPENAI_EMBEDDER_MODEL}


def set_agent_settings(
    home: Home,
    names: Sequence[str],
    changes: Mapping[str, str],
    disclose: Callable[[str], None] = lambda _: None,
    approve: Callable[[dict[str, AgentSettings]], None] = lambda _: None,
) -> dict[str, dict[str, object]]:
    """Change all of these agents or none, and return the values set.

    `disclose` hears first what would start to leave the machine, and `approve` then each agent's settings as they
    would be. Either may raise to stop the change.
    """
    changes = {spelling(key): value for key, value in changes.items()}
    if "on_main_node" in changes:
        raise UsageError("An agent's owner does not change by a setting.", "`hilo join` makes a client of an agent.")
    with locks.changing_settings(home):
        texts, values, after, disclosures = {}, {}, {}, set[str | None]()
        for name in names:
            file = home.agent_file(name)
            written = written_values(read_text(file), file)
            if str(written.get("on_main_node")).lower() == "true" and changes.keys() - {"timezone"}:
                raise UsageError(f"{name} lives on the main node.", "Nothing was changed; set that there.")
            wanted = {**_implied(written, changes), **implied_by_connection(name, written, changes), **changes}
            texts[file] = edited(AgentSettings, file, wanted)
            settings = after[name] = parsed(AgentSettings, texts[file], file)
            values[name] = {key: value for key, value in settings.as_json().items() if key in wanted}
            if any(key.startswith(("embedder", "semantic")) for key in wanted):
                disclosures.add(disclosure(settings))
            if {"formation", "decision_model", "connection", "base_url", "api_key_env"}.intersection(wanted):
                disclosures.add(by_model.disclosure(settings))
        for text in sorted(filter(None, disclosures)):
            disclose(text)
        approve(after)
        for file, text in texts.items():
            write_atomically(file, text.encode())
    return values


def _implied(written: Mapping[str, object], changes: Mapping[str, str]) -> dict[str, str]:
    """One embedder's default model means nothing to the other, so it follows a change of embedder."""
    usual = _USUAL_MODEL.get(changes.get("embedder", "").strip().lower())
    return {"embedder_model": usual} if usual and written.get("embedder_model") in _USUAL_MODEL.values() else {}
