"""One change to the text of a JSON or JSON5 file."""

import json
from typing import Any

from hilo.hosts.settings.formats.changes import Change, Keys
from hilo.hosts.settings.formats.spans import indent_step, next_token
from hilo.hosts.settings.formats.syntax import Syntax

_STRING = r""""(?:[^"\\]+|\\[\s\S])*+"|'(?:[^'\\]+|\\[\s\S])*+'"""


def edited(text: str, change: Change) -> str:
    if not change.keys:
        return text
    if text.strip() in ("", "{}"):
        text = "{\n}\n"
    return _SYNTAX.edited(text, next_token(text, 0), change)


def written(value: Any, spread_like: str | None) -> str:
    return json.dumps(value, indent=None if spread_like is None else indent_step(spread_like), ensure_ascii=False)


def _read_key(spelled: str) -> Keys:
    if "\\" not in spelled:
        return (spelled[1:-1] if spelled[0] in "\"'" else spelled,)
    import json5

    return tuple(json5.loads(f"{{{spelled}: 0}}"))


_SYNTAX = Syntax(
    string=_STRING,
    comment=r"//[^\n\u2028\u2029]*|/\*(?s:.*?)\*/",
    key=rf"{_STRING}|[^\s:/]+",
    bare_value=r"[^\s,\]}/]+",
    read_key=_read_key,
    write_key=lambda keys: f"{written(keys[0], None)}: ",
    write_value=written,
)
