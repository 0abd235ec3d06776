"""The settings that the console offers, with their words."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    hint: str
    kind: Literal["text", "number", "switch", "choice"] = "text"
    # A choice's values, each with its words. A switch's are for the bulk edit.
    options: tuple[tuple[str, str], ...] = ()
    may_be_empty: bool = False


def _switch(key: str, label: str, hint: str, on: str, off: str) -> Field:
    return Field(key, label, hint, "switch", (("true", on), ("false", off)))


_CONNECTIONS = (
    ("claude-api", "claude-api: Anthropic, with a key"),
    ("claude-code", "claude-code: your claude login"),
    ("openai-chat", "openai-chat: OpenAI, Ollama and the like"),
    ("extractive", "extractive: rules, no model, free"),
)
CONNECTION_FIELDS = (
    Field("connection", "Connection", "What turns conversations into notes.", "choice", _CONNECTIONS),
    Field("model", "Model", "The extractive connection asks none."),
    Field("base_url", "Server", "Empty for Anthropic's own. Ollama is http://localhost:11434/v1.", may_be_empty=True),
    Field("api_key_env", "Key's variable", "The name of the variable that holds the paying key, not the key."),
)
CAP_FIELDS = (
    Field("daily_tokens", "Daily token cap", "Work pauses here until the next day.", "number"),
    Field("batch_limit", "Batch limit", "The most batches in one run. The rest waits for the next.", "number"),
)
PRICE_FIELDS = (
    Field("price_in", "Input price", "Dollars per million tokens, if Hilo does not know.", may_be_empty=True),
    Field("price_out", "Output price", "Likewise. Hilo needs both.", may_be_empty=True),
)
ROUTINE_FIELDS = (
    Field("schedule", "Schedule", "A time of day such as 03:00, or a cron line."),
    Field("timezone", "Timezone", "For the schedule and for dates in notes, such as Europe/Madrid."),
    _switch("paused", "Pause the schedule", "Capture goes on.", "Pause the schedule", "Resume it"),
    _switch("renewal", "Renew sessions", "Start fresh sessions after a successful run.", "Renew sessions", "Do not"),
    _switch(
        "semantic", "Semantic memory", "Search by meaning as well as by keywords.", "Semantic memory", "Keywords only"
    ),
)
AGENT_FIELDS = (*CONNECTION_FIELDS, *CAP_FIELDS, *PRICE_FIELDS, *ROUTINE_FIELDS)
NODE_FIELDS = (
    Field("report_schedule", "Report time", "A time of day such as 07:00, or a cron line."),
    Field("timezone", "Timezone", "Yours, such as Europe/Madrid."),
    Field("daily_tokens", "Daily token cap of all agents", "Each agent also has a cap of its own.", "number"),
)
