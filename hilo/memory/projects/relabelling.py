"""Changing a note's text to give it another project, or to join it to a note of that project."""

import re

from hilo.text import front_matter, lines
from hilo.text.patterns import regex

_FIELD = regex(r"^project[ \t]*:.*\n", re.IGNORECASE | re.MULTILINE)
# Names that YAML reads as text without quotation marks.
_BARE = regex(r"(?!(?:true|false|null|yes|no|on|off)$)[^\W\d].*", re.IGNORECASE)
_TITLE = regex(r"\A\s*# .*\n?")
# A bullet with nothing under it, or a comment: lines that can be left out without breaking what is around them.
_SELF_CONTAINED = regex(r"^(?:[-*+] .*\n(?![ \t])|<!--.*-->\n)", re.MULTILINE)


def with_label(text: str, name: str) -> str:
    """The note with `project: NAME` in its front matter. Its BOM and line ends stay."""
    plain, field = lines.plain(text), f"project: {name if _BARE.fullmatch(name) else repr(name)}\n"
    found = front_matter.FRONT_MATTER.match(plain)
    if not found or (found[1].strip() and not (front_matter.has_only_fields(found[1]) or _FIELD.search(found[1]))):
        return lines.in_style_of(text, f"---\n{field}---\n{plain}")
    fields = _FIELD.sub(lambda _: field, found[1]) if _FIELD.search(found[1]) else found[1] + field
    return lines.in_style_of(text, plain[: found.start(1)] + fields + plain[found.end(1) :])


def can_be_joined(text: str) -> bool:
    """Whether a note may become part of another. Front matter would be lost."""
    return not front_matter.fields_and_body(text)[0]


def joined(kept: str, added: str) -> str:
    """One note after the other, less the second one's title and the bullets that the first has already."""
    first = lines.plain(kept).rstrip("\n")
    body = _TITLE.sub("", front_matter.fields_and_body(lines.plain(added))[1]).rstrip("\n") + "\n"
    present = set(first.split("\n"))
    if "```" not in body:
        body = _SELF_CONTAINED.sub(lambda it: "" if it[0].removesuffix("\n") in present else it[0], body)
    if not (body := body.strip("\n")):
        return kept
    is_one_list = body.startswith("- ") and first.rpartition("\n")[2].startswith("- ")
    return lines.in_style_of(kept, f"{first}\n{body}\n" if is_one_list else f"{first}\n\n{body}\n")
