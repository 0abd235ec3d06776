"""The settings of a node and of each agent."""

import re
from typing import Annotated, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from hilo.home import schedule
from hilo.home.layout import Home
from hilo.home.settings_file import NEWLY_SET, Settings, load

LOCAL_EMBEDDER_MODEL = "Xenova/all-MiniLM-L6-v2"
OPENAI_URL = "https://api.openai.com/v1"
OPENAI_EMBEDDER_MODEL = "text-embedding-3-small"
HARNESSES = ("claude-code", "codex", "openclaw", "hermes", "jsonl")
VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,47}")
ANTHROPIC_KEY_ENV = "ANTHROPIC_API_KEY"
CLAUDE_MODEL = "claude-sonnet-5-6"
CHAT_EXAMPLE = "connection=openai-chat base_url=http://localhost:11434/v1 model=MODEL"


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


def _schedule(written: str, info: ValidationInfo) -> str:
    """A schedule that never comes due is refused only when newly set. One in a file loads, and status names it."""
    normal = schedule.normalise(written)
    if info.context == NEWLY_SET and not schedule.comes_due(normal):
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
    if not all(re.fullmatch(rf"({'|'.join(HARNESSES)}):(global|override|off)", mode) for mode in modes):
        raise ValueError(f"write HOST:MODE, such as codex:off, with one of {', '.join(HARNESSES)}")
    return modes


def _shared_hosts(settings: tuple[str, ...]) -> tuple[str, ...]:
    hosts, known = tuple(" ".join(settings).lower().replace(",", " ").split()), (*HARNESSES, "python")
    if not set(hosts).issubset(known):
        raise ValueError(f"use any of {', '.join(known)}")
    return hosts


def _ungrouped(number: object) -> object:
    grouped = isinstance(number, str) and re.fullmatch(r"\d{1,3}([, ]\d{3})+", number)
    return re.sub(r"\D", "", str(number)) if grouped else number


AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Count = Annotated[int, BeforeValidator(_ungrouped)]
Timezone = Annotated[str, AfterValidator(_timezone)]
Schedule = Annotated[str, AfterValidator(_schedule)]
Url = Annotated[str, AfterValidator(_url)]
Address = Annotated[str, AfterValidator(_address)]
Place = Annotated[str, AfterValidator(_place)]
Sha256 = Annotated[str, AfterValidator(_sha256)]
WholePath = Annotated[str, AfterValidator(_whole_path)]
VariableName = Annotated[str, AfterValidator(_variable_name)]
Several = Annotated[tuple[str, ...], BeforeValidator(lambda value: value.split() if isinstance(value, str) else value)]


class AgentSettings(Settings):
    when_emptied = "Put it back from a backup, or choose a connection with `hilo agent set {name} connection=...`."
    chosen_first = "connection"

    connection: Annotated[Literal["claude-api", "claude-code", "openai-chat", "extractive"], AnyCase] = Field(
        "claude-api", description="what consolidates: claude-api, claude-code, openai-chat or extractive"
    )
    model: str = Field(CLAUDE_MODEL, min_length=1, description="the model that the connection asks")
    base_url: Url | None = Field(None, description="the model's server; empty for the provider's own")
    api_key_env: VariableName = Field(ANTHROPIC_KEY_ENV, description="the variable that holds the paying key")
    schedule: Schedule = Field("03:00", description="when the daemon consolidates: a time of day or a cron line")
    timezone: Timezone = Field(default_factory=machine_timezone, description="for the schedule and dates in notes")
    paused: bool = Field(False, description="true stops scheduled runs; capture goes on")
    batch_limit: Count = Field(8, ge=1, le=1000, description="the most batches that one run freezes")
    batch_chars: Count = Field(60_000, ge=200, le=2_000_000, description="characters in one batch")
    daily_tokens: Count = Field(2_000_000, ge=0, description="cap on this agent's model tokens in a day")
    price_in: float | None = Field(None, ge=0, description="dollars per million input tokens, if Hilo does not know")
    price_out: float | None = Field(None, ge=0, description="dollars per million output tokens, likewise")
    renewal: bool = Field(True, description="start fresh sessions after a successful run")
    weekly_review: bool = Field(False, description="let the model settle `hilo review`'s findings; on for new agents")
    user: str | None = Field(None, description="who is talking when the host names nobody; see `hilo user`")
    formation: bool = Field(False, description="judge each prompt, and consolidate marked conversations soon")
    formation_minutes: Count = Field(30, ge=1, le=1_440, description="how often the daemon does that")
    decision_model: str | None = Field(None, description="a small model that judges prompts; empty for local rules")
    identity: Annotated[Literal["global", "override", "off"] | None, AnyCase] = Field(
        None, description="global, override or off; empty means override if identity/ here holds a file"
    )
    identity_by_harness: Annotated[Several, AfterValidator(_harness_modes)] = Field(
        (), description="exceptions to that, such as codex:off"
    )
    memory_instructions: bool = Field(True, description="tell each session how to use its memory")
    recall: bool = Field(True, description="offer related notes with each prompt")
    recall_entries: Count = Field(5, ge=1, le=50, description="the most entries offered with one prompt")
    recall_chars: Count = Field(2_000, ge=300, le=9_900, description="the most characters offered with one prompt")
    recall_min_prompt: Count = Field(20, ge=0, description="a prompt with fewer characters gets nothing")
    recall_min_similarity: float = Field(0.4, ge=0, le=1, description="raise it for fewer, surer entries")
    recall_repeat_turns: Count = Field(30, ge=0, description="turns before a session is shown an entry again")
    recall_notifications: bool = Field(False, description="also recall for the host's task notifications")
    recall_remote: bool = Field(False, description="let prompts go to a remote embedder")
    retention_days: Count = Field(0, ge=0, le=36_500, description="days to keep consolidated messages; 0 keeps them")
    capture_steps: bool = Field(True, description="store the agent's commands and edits, beside the talk")
    conversation_search: bool = Field(True, description="search what was said and done, beside the notes")
    conversation_hosts: Annotated[Several, AfterValidator(_shared_hosts)] = Field(
        (), description="hosts where several people can speak that get conversations too, such as hermes"
    )
    semantic: bool = Field(True, description="search by meaning as well as by keywords")
    embedder: Annotated[Literal["local", "openai", "main-node"], AnyCase] = Field(
        "local", description="local; or openai or main-node, which send notes and queries there"
    )
    embedder_model: str = Field(LOCAL_EMBEDDER_MODEL, min_length=1, description="the embedding model")
    embedder_url: Url | None = Field(None, description="an OpenAI-compatible server; empty for OpenAI's own")
    embedder_key_env: VariableName = Field("OPENAI_API_KEY", description="the variable that holds the embedder's key")
    on_main_node: bool = Field(False, description="set by `hilo join`: the main node owns it, and this is its client")

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def model_in_use(self) -> str | None:
        return None if self.connection == "extractive" else self.model


class NodeSettings(Settings):
    when_emptied = "Put it back from a backup, or delete it and run `hilo init` to take the defaults."

    timezone: Timezone = Field(default_factory=machine_timezone, description="the owner's timezone")
    daily_tokens: Count = Field(10_000_000, ge=0, description="cap on all agents' model tokens in a day")
    report_schedule: Schedule = Field("07:00", description="when the daemon sends the report: a time or a cron line")
    notify: Several = Field((), description="apprise URLs for reports and alerts, or names of keys that hold them")
    backups_kept: Count = Field(7, ge=0, le=10_000, description="how many daily backups to keep; 0 takes none")
    backup_command: str | None = Field(None, description="run after each backup, with the archive as last argument")
    listen: Address | None = Field(None, description="HOST:PORT at which the daemon serves other computers")
    tls_cert: WholePath | None = Field(None, description="the PEM certificate for that")
    tls_key: WholePath | None = Field(None, description="its key, if that is in another file")
    private_network: bool = Field(False, description="allow plain HTTP between computers, as within a VPN")
    main_node: Url | None = Field(None, description="set by `hilo join`")
    fleet_embedder_model: str | None = Field(None, description="embed for joined computers with this model")
    fleet_embedder_url: Url | None = Field(None, description="its OpenAI-compatible server; empty for OpenAI's own")
    fleet_embedder_key_env: VariableName = Field("OPENAI_API_KEY", description="the variable that holds its key")
    fleet_embedder_requests: Count = Field(500, ge=1, description="requests a minute, for all computers together")
    fleet_embedder_tokens: Count = Field(1_000_000, ge=1, description="tokens a minute, likewise")
    update_channel: Place | None = Field(None, description="URL or folder of signed releases, checked daily")
    update_root: Sha256 | None = Field(None, description="the digest of that channel's keys, from its publisher")
    cleared_findings: tuple[str, ...] = Field((), description="false credential alarms, set by `hilo scan --clear`")

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


def agent_settings(home: Home, name: str) -> AgentSettings:
    return load(AgentSettings, home.agent_file(name))


def node_settings(home: Home) -> NodeSettings:
    return load(NodeSettings, home.config_file)
