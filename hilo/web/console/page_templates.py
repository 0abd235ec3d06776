"""The templates. Everything in them is escaped, except what `prose` has made."""

import re
from pathlib import Path
from urllib.parse import quote, urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from hilo.actions.health import report
from hilo.actions.notes.citations import source_label
from hilo.capture.evidence import ROLES
from hilo.memory.history import origins
from hilo.text import display
from hilo.web.console import setting_fields

_TONES = {
    "good": "saved done current verified passed active owner",
    "bad": "failed stop unavailable",
    "wary": "saved_with_warnings paused unfinished undone partly_undone skipped stale warning unverified unknown",
}


def link(path: str, anchor: str = "", /, **query: object) -> str:
    given = urlencode({key: value for key, value in query.items() if value}, doseq=True, errors="replace")
    return quote(path) + (f"?{given}" if given else "") + (f"#{quote(anchor)}" if anchor else "")


def _with_code(text: object) -> Markup:
    """A message as HTML, with its commands in backticks set as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


def _tone(state: str) -> str:
    """Of a state such as `failed, undone`, the first part decides."""
    return next((tone for tone, states in _TONES.items() if state.partition(",")[0] in states.split()), "plain")


TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals |= {
    "link": link,
    "report": report,
    "offered": setting_fields,
    "count": display.count,
    "place": display.place,
    "line_key": origins.digest,
}
TEMPLATES.filters |= {
    "ago": display.ago,
    "age": display.age,
    "brief": display.short_age,
    "local": display.zoned_time,
    "money": display.money,
    "outcome": display.outcome_name,
    "number": lambda number: "unknown" if number is None else f"{number:,}",
    "sentence": lambda text: text[:1].upper() + text[1:],
    "code": _with_code,
    "tone": _tone,
    "source": source_label,
    "speaker": lambda role, name=None: name or ROLES[role],
}
