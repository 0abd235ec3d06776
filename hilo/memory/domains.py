"""Domains: top-level folders whose INDEX.md has a description in its front matter."""

import json
import re
from collections.abc import Mapping

from hilo.text import lines
from hilo.text.front_matter import FRONT_MATTER, fields_and_body
from hilo.text.patterns import regex

INDEX_PAGE = "INDEX.md"
# The field, with any indented lines that continue its value.
_DESCRIPTION = regex(r"""^["']?description["']?[ \t]*:(.*\n(?:(?:\r?\n)*[ \t]+\S.*\n)*)""", re.M | re.I)
_BLOCK_MARK = regex(r"[>|][+\d-]{0,2}[ \t]*\r?\n")
_PLAIN_YAML = regex(r"[^\W\d][\w,.;()/'-]*(?: [\w,.;()/'-]+)+")


def domains_of(notes: Mapping[str, str]) -> dict[str, str]:
    """Each domain's description, by its folder."""
    domains: dict[str, str] = {}
    for path in sorted(filter(is_domain_page, notes)):
        if description := description_in(notes[path]):
            domains.setdefault(path.partition("/")[0], description)
    return domains


def is_domain_page(path: str) -> bool:
    return path.partition("/")[2].lower() == INDEX_PAGE.lower()


def description_in(text: str) -> str:
    """The description in a page's front matter, or an empty string."""
    if not (found := _DESCRIPTION.search(fields_and_body(text)[0])):
        return ""
    value = found[1].lstrip(" \t")
    if block := _BLOCK_MARK.match(value):
        return " ".join(value[block.end() :].split())
    return " ".join(_unquoted(" ".join(value.split())).split())


def with_description(text: str, description: str) -> str:
    """The page with its description set, or removed if `description` is empty. Other lines keep their bytes."""
    end, bom = lines.usual_end(text), lines.bom_of(text)
    value = description if _PLAIN_YAML.fullmatch(description) else json.dumps(description, ensure_ascii=False)
    line = f"description: {value}{end}" if description else ""
    if not (front := FRONT_MATTER.match(text)):
        return f"{bom}---{end}{line}---{end}{text.removeprefix(bom)}" if line else text
    first = _DESCRIPTION.search(front[1])
    at = first.start() if first else len(front[1])
    fields = front[1][:at] + line + _DESCRIPTION.sub("", front[1][at:])
    return text[: front.start(1)] + fields + text[front.end(1) :] if fields else bom + text[front.end() :]


def _unquoted(value: str) -> str:
    if not value.startswith(("'", '"')):
        return value
    import yaml

    try:
        parsed = yaml.safe_load(value)
    except (yaml.YAMLError, ValueError):
        parsed = None
    if isinstance(parsed, str):
        return parsed.encode(errors="replace").decode()
    return value[1:-1] if value.endswith(value[0]) else value
