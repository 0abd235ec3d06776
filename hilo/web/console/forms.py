"""Settings as form fields. Only what the owner changed is saved, so other edits in the meantime stay."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hilo.home.settings_file import Settings
from hilo.web.console.setting_fields import Field
from hilo.web.console.visit import Visit


@dataclass(frozen=True)
class Filled:
    """What each field holds, and what it held when the form was opened."""

    values: dict[str, str]
    was: dict[str, str]

    @property
    def changes(self) -> dict[str, str]:
        return {key: value for key, value in self.values.items() if value != self.was[key]}


def values_of(settings: Settings, fields: Sequence[Field]) -> dict[str, str]:
    return {it.key: _as_text(getattr(settings, it.key)) for it in fields}


def filled(visit: Visit, settings: Settings, fields: Sequence[Field]) -> Filled:
    """The saved settings, under whatever the posted form or its draft changed."""
    saved = values_of(settings, fields)
    sent = [it for it in fields if f"was.{it.key}" in visit.form]
    was = {it.key: visit.given(f"was.{it.key}") for it in sent}
    # A browser sends nothing for a switch that is off.
    typed = {it.key: visit.given(it.key, "false" if it.kind == "switch" else was[it.key]).strip() for it in sent}
    changes = Filled(typed, was).changes
    return Filled(saved | changes, saved | {key: was[key] for key in changes})


def in_common(each: Sequence[Mapping[str, str]]) -> dict[str, str]:
    """The values that are the same in all."""
    return {key: value for key, value in each[0].items() if all(it[key] == value for it in each)}


def _as_text(value: object) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
