"""A note's front matter, found by its looks, since much of it is not valid YAML."""

import re

from hilo.text.patterns import regex

# Group 1 holds the fields.
FRONT_MATTER = regex(r"(?:\ufeff|\ufeff?\s*^)---[ \t]*\r?\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.M | re.S)
_ONLY_FIELDS = regex(r"""[\w"'-][^\n:]*:.*\n(?:(?:[\w"'][^\n:]*:.*|[ \t#-].*|)\n)*|\{(?s:.*)\}\s*""")
# A list in brackets, or the rest of the line and any list items under it. The key may be JSON's.
_ALIASES = regex(r'(?:^|[{,]\s*(?="))"?alias(?:es)?"?[ \t]*:[ \t]*(\[[^\]]*\]|.*(?:\n\s*-.*)*)', re.I | re.M)


def fields_and_body(text: str) -> tuple[str, str]:
    found = FRONT_MATTER.match(text)
    return (found[1], text[found.end() :]) if found else ("", text)


def values(fields: str) -> dict[str, str]:
    """Each field's value without its quotes, by its key in lower case. A nested key keeps its indentation."""
    pairs = (line.partition(":") for line in fields.split("\n"))
    return {key.rstrip().lower(): _unquoted(value.strip()) for key, _, value in pairs}


def aliases(text: str) -> str:
    """The other names that a note's front matter gives it, as written, with any brackets, dashes and quotes."""
    return " ".join(_ALIASES.findall(fields_and_body(text)[0]))


def has_only_fields(fields: str) -> bool:
    """False for prose between two horizontal rules at the top of a note."""
    return _ONLY_FIELDS.fullmatch(fields) is not None


def _unquoted(value: str) -> str:
    quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
    return re.sub(r'\\(["\\])', r"\1", value[1:-1]) if quoted else value
