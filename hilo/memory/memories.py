"""An explicit memory: a small note whose front matter gives its id, kind and source."""

import json
import os
import re
from dataclasses import dataclass
from typing import Literal, get_args

from hilo.errors import UsageError
from hilo.text import front_matter
from hilo.text.lines import plain

Kind = Literal["fact", "decision", "preference", "lesson", "procedure"]
KINDS: tuple[Kind, ...] = get_args(Kind)
LESSONS = "lessons"
FOLDER = "memories"

_ID = re.compile(r"m-[0-9a-f]{8}")


@dataclass(frozen=True)
class Memory:
    id: str
    kind: str
    source: str
    # How many lines stand before the text.
    header_lines: int
    text: str


def new_id() -> str:
    return f"m-{os.urandom(4).hex()}"


def as_id(text: str) -> str | None:
    """The memory id that the text spells, in lower case, or None."""
    return spelled if _ID.fullmatch(spelled := text.strip(" \"'").lower()) else None


def id_line(memory_id: str) -> str:
    return f"id: {memory_id}"


def checked_kind(name: str) -> Kind:
    for kind in KINDS:
        if kind == name.strip().lower():
            return kind
    raise UsageError(f"There is no kind {name[:40]!r}.", f"Use one of {', '.join(KINDS)}.")


def path_of(memory_id: str, kind: Kind) -> str:
    return f"{LESSONS if kind == 'lesson' else FOLDER}/{memory_id}.md"


def render(memory_id: str, kind: Kind, source: str, day: str, text: str, project: str | None = None) -> str:
    label = f"project: {_as_value(project)}\n" if project else ""
    return f"---\n{id_line(memory_id)}\nkind: {kind}\nsource: {_as_value(source)}\ndate: {day}\n{label}---\n\n{text}\n"


def _as_value(text: str) -> str:
    return text if re.fullmatch(r"[A-Za-z][\w ./-]*", text) else json.dumps(text, ensure_ascii=False)


def parse(note: str) -> Memory | None:
    """The explicit memory that a note holds, or None for any other note."""
    header = front_matter.fields_and_body(plain(note[:5_000]).lstrip())[0]
    fields = {key.lstrip(): value for key, value in front_matter.values(header).items()}
    if not (memory_id := as_id(fields.get("id", ""))):
        return None
    whole = plain(note)
    text = re.sub(r"\A\s*\n", "", front_matter.fields_and_body(whole.lstrip())[1])
    header_lines = whole.count("\n") - text.count("\n")
    return Memory(memory_id, fields.get("kind", "fact").lower(), fields.get("source", ""), header_lines, text.rstrip())


def said_in(note: str) -> str:
    """What a note says: for a memory, without its front matter."""
    return memory.text if (memory := parse(note)) else note
