"""A note's front matter, found by its looks, since much of it is not valid YAML."""

import re

# Its group holds the fields.
FRONT_MATTER = re.compile(r"(?:\ufeff|\ufeff?\s*^)---[ \t]*\r?\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.M | re.S)


def fields_and_body(text: str) -> tuple[str, str]:
    found = FRONT_MATTER.match(text)
    return (found[1], text[found.end() :]) if found else ("", text)
