"""The settings of a node and of each agent."""

import re
from dataclasses import dataclass
from typing import Literal, get_args
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from hilo.home import schedule
from hilo.home.layout import Home
from hilo.home.setting_values import count, flag, number, one_of, text, texts, words
from hilo.home.settings_file import Settings, load, setting
from hilo.host_registry import HOSTS

LOCAL_EMBEDDER_MODEL = "Xenova/all-MiniLM-L6-v2"
OPENAI_URL = "https://api.openai.com/v1"
OPENAI_EMBEDDER_MODEL = "text-embedding-3-small"
VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,47}")
ANTHROPIC_KEY_ENV = "ANTHROPIC_API_KEY"
CLAUDE_MODEL = "claude-sonnet-5-6"
CHAT_EXAMPLE = "connection=openai-chat base_url=http://localhost:11434/v1 model=MODEL"
ConnectionName = Literal["claude-api", "claude-code", "openai-chat", "extractive"]


def on_this_machine(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def machine_timezone() -> str:
    from tzlocal import get_localzone_name

    try:
        return get_localzone_name() or "UTC"
    except ZoneInfoNotFoundError:
        return "UTC"


def _timezone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        for known in available_timezones():
            if known.lower() == name.lower().replace(" ", "_"):
                return known
    raise ValueError("use a zone name such as Europe/Madrid or UTC")


def _due(normal: str) -> str:
    """A schedule that never comes due is refused only when newly set. One in a file loads, and status names it."""
    if not schedule.comes_due(normal):
        raise ValueError("it never comes due, since that month has no such day")
    return normal


def _url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.password:
        raise ValueError("use an http:// or https:// address with no password in it")
    return url


def _address(address: str) -> str:
    host, _, port = address.rpartition(":")
    if not (re.fullmatch(r"[\w.-]+|\[[\w:%]+\]", host) and port.isdecimal() and int(port) < 65_536):
        raise ValueError("write HOST:PORT, such as 0.0.0.0:8765")
    return address


def _whole_path(path: str) -> str:
    if not path.startswith(("/", "~/")):
        raise ValueError("write it from / or ~/")
    return path


def _place(place: str) -> str:
    return _url(place) if "://" in place else _whole_path(place)


def _sha256(digest: str) -> str:
    if not re.fullmatch(r"[0-9a-fA-F]{64}", digest):
        raise ValueError("write all 64 hexadecimal digits")
    return digest.lower()


def _variable_name(name: str) -> str:
    if not VARIABLE_NAME.fullmatch(name):
        raise ValueError("give the name of the environment variable, not the key itself")
    return name


def _harness_modes(settings: tuple[str, ...]) -> tuple[str, ...]:
    modes = tuple(setting.lower().replace("=", ":") for joined in settings for setting in joined.split(",") if setting)
    if not all(re.fullmatch(rf"({'|'.join(HOSTS)}):(global|override|off)", mode) for mode in modes):
        raise ValueError(f"write HOST:MODE, such as codex:off, with one of {', '.join(HOSTS)}")
    return modes


def _shared_hosts(settings: tuple[str, ...]) -> tuple[str, ...]:
    hosts, known = tuple(" ".join(settings).lower().replace(",", " ").split()), (*HOSTS, "python")
    if not set(hosts).issubset(known):
        raise ValueError(f"use any of {', '.join(known)}")
    return hosts


@dataclass(frozen=True, kw_only=True)
class AgentSettings(Settings):
    when_emptied = "Put it back from a backup, or choose a connection with `hilo agent set {name} connection=...`."
    chosen_first = "connection"

    connection: ConnectionName = setting(
        "claude-api",
        "what consolidates: claude-api, claude-code, openai-chat or extractive",
        one_of(*get_args(ConnectionName)),
    )
    model: str = setting(CLAUDE_MODEL, "the model that the connection asks", text)
    base_url: str | None = setting(None, "the model's server; empty for the provider's own", text, _url)
    api_key_env: str = setting(ANTHROPIC_KEY_ENV, "the variable that holds the paying key", text, _variable_name)
    schedule: str = setting(
        "03:00", "when the daemon consolidates: a time of day or a cron line", text, schedule.normalise, when_set=_due
    )
    timezone: str = setting(machine_timezone, "for the schedule and dates in notes", text, _timezone)
    paused: bool = setting(False, "true stops scheduled runs; capture goes on", flag)
    batch_limit: int = setting(8, "the most batches that one run freezes", count(1, 1000))
    batch_chars: int = setting(60_000, "characters in one batch", count(200, 2_000_000))
    daily_tokens: int = setting(2_000_000, "cap on this agent's model tokens in a day", count(0))
    price_in: float | None = setting(None, "dollars per million input tokens, if Hilo does not know", number(0))
    price_out: float | None = setting(None, "dollars per million output tokens, likewise", number(0))
    renewal: bool = setting(True, "start fresh sessions after a successful run", flag)
    weekly_review: bool = setting(False, "let the model settle `hilo review`'s findings; on for new agents", flag)
    user: str | None = setting(None, "who is talking when the host names nobody; see `hilo user`", text)
    formation: bool = setting(False, "judge each prompt, and consolidate marked conversations soon", flag)
    formation_minutes: int = setting(30, "how often the daemon does that", count(1, 1_440))
    decision_model: str | None = setting(None, "a small model that judges prompts; empty for local rules", text)
    identity: str | None = setting(
        None,
        "global, override or off; empty means override if identity/ here holds a file",
        one_of("global", "override", "off"),
    )
    identity_by_harness: tuple[str, ...] = setting((), "exceptions to that, such as codex:off", words, _harness_modes)
    memory_instructions: bool = setting(True, "tell each session how to use its memory", flag)
    recall: bool = setting(True, "offer related notes with each prompt", flag)
    recall_entries: int = setting(5, "the most entries offered with one prompt", count(1, 50))
    recall_chars: int = setting(2_000, "the most characters offered with one prompt", count(300, 9_900))
    recall_min_prompt: int = setting(20, "a prompt with fewer characters gets nothing", count(0))
    recall_min_similarity: float = setting(0.4, "raise it for fewer, surer entries", number(0, 1))
    recall_repeat_turns: int = setting(30, "turns before a session is shown an entry again", count(0))
    recall_notifications: bool = setting(False, "also recall for the host's task notifications", flag)
    recall_remote: bool = setting(False, "let prompts go to a remote embedder", flag)
    retention_days: int = setting(0, "days to keep consolidated messages; 0 keeps them", count(0, 36_500))
    capture_steps: bool = setting(True, "store the agent's commands and edits, beside the talk", flag)
    conversation_search: bool = setting(True, "search what was said and done, beside the notes", flag)
    conversation_hosts: tuple[str, ...] = setting(
        (), "hosts where several people can speak that get conversations too, such as hermes", words, _shared_hosts
    )
    semantic: bool = setting(True, "search by meaning as well as by keywords", flag)
    embedder: str = setting(
        "local",
        "local; or openai or main-node, which send notes and queries there",
        one_of("local", "openai", "main-node"),
    )
    embedder_model: str = setting(LOCAL_EMBEDDER_MODEL, "the embedding model", text)
    embedder_url: str | None = setting(None, "an OpenAI-compatible server; empty for OpenAI's own", text, _url)
    embedder_key_env: str = setting(
        "OPENAI_API_KEY", "the variable that holds the embedder's key", text, _variable_name
    )
    on_main_node: bool = setting(False, "set by `hilo join`: the main node owns it, and this is its client", flag)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def model_in_use(self) -> str | None:
        return None if self.connection == "extractive" else self.model


@dataclass(frozen=True, kw_only=True)
class NodeSettings(Settings):
    when_emptied = "Put it back from a backup, or delete it and run `hilo init` to take the defaults."

    timezone: str = setting(machine_timezone, "the owner's timezone", text, _timezone)
    daily_tokens: int = setting(10_000_000, "cap on all agents' model tokens in a day", count(0))
    report_schedule: str = setting(
        "07:00", "when the daemon sends the report: a time or a cron line", text, schedule.normalise, when_set=_due
    )
    notify: tuple[str, ...] = setting((), "apprise URLs for reports and alerts, or names of keys that hold them", words)
    backups_kept: int = setting(7, "how many daily backups to keep; 0 takes none", count(0, 10_000))
    backup_command: str | None = setting(None, "run after each backup, with the archive as last argument", text)
    listen: str | None = setting(None, "HOST:PORT at which the daemon serves other computers", text, _address)
    tls_cert: str | None = setting(None, "the PEM certificate for that", text, _whole_path)
    tls_key: str | None = setting(None, "its key, if that is in another file", text, _whole_path)
    private_network: bool = setting(False, "allow plain HTTP between computers, as within a VPN", flag)
    main_node: str | None = setting(None, "set by `hilo join`", text, _url)
    fleet_embedder_model: str | None = setting(None, "embed for joined computers with this model", text)
    fleet_embedder_url: str | None = setting(None, "its OpenAI-compatible server; empty for OpenAI's own", text, _url)
    fleet_embedder_key_env: str = setting("OPENAI_API_KEY", "the variable that holds its key", text, _variable_name)
    fleet_embedder_requests: int = setting(500, "requests a minute, for all computers together", count(1))
    fleet_embedder_tokens: int = setting(1_000_000, "tokens a minute, likewise", count(1))
    update_channel: str | None = setting(None, "URL or folder of signed releases, checked daily", text, _place)
    update_root: str | None = setting(None, "the digest of that channel's keys, from its publisher", text, _sha256)
    cleared_findings: tuple[str, ...] = setting((), "false credential alarms, set by `hilo scan --clear`", texts)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


def agent_settings(home: Home, name: str) -> AgentSettings:
    return load(AgentSettings, home.agent_file(name))


def node_settings(home: Home) -> NodeSettings:
    return load(NodeSettings, home.config_file)
