"""Settings as form fields. Only what the owner changed or ticked is saved, so other edits in the meantime stay."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hilo.home.settings_file import Settings
from hilo.web.console.visit import Visit


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    hint: str
    kind: str = "text"  # or number, or switch


AGENT_FIELDS = (
    Field("schedule", "Schedule", "A time of day such as 03:00, or a cron line."),
    Field("timezone", "Timezone", "For the schedule and for dates in notes, such as Europe/Madrid."),
    Field("batch_limit", "Batch limit", "The most batches in one run. The rest waits for the next.", "number"),
    Field("daily_tokens", "Daily token cap", "Work pauses here until the next day.", "number"),
    Field("paused", "Pause the schedule", "Capture goes on.", "switch"),
    Field("renewal", "Renew sessions", "Start fresh sessions after a successful run.", "switch"),
    Field("semantic", "Semantic memory", "Search by meaning as well as by keywords.", "switch"),
)
REPORT_FIELDS = (
    Field("report_schedule", "Report time", "A time of day such as 07:00, or a cron line."),
    Field("timezone", "Timezone", "Yours, such as Europe/Madrid."),
)


def values_of(settings: Settings, fields: Sequence[Field]) -> dict[str, str]:
    saved = {it.key: getattr(settings, it.key) for it in fields}
    return {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in saved.items()}


def entered(visit: Visit, fields: Sequence[Field]) -> dict[str, str]:
    """The form's values. A browser sends nothing for a switch that is off."""
    return {it.key: visit.given(it.key, "false" if it.kind == "switch" else "").strip() for it in fields}


def shown_before(visit: Visit, fields: Sequence[Field]) -> dict[str, str]:
    return {it.key: visit.given(f"was.{it.key}") for it in fields}


def changed(values: Mapping[str, str], before: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in values.items() if value != before[key]}
