"""Citations that an edit carries, as in `- The shop deploys on Tuesdays. [cite 12: deploy on Tuesdays]`.

They are taken out before the text is staged, and checked as a receipt's claims are.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from hilo.consolidate.receipt import Claim
from hilo.consolidate.staging import Staging

_CITATION = re.compile(r" ?\[cite (\S{1,200}?): ((?:[^\[\]\n]|\[[^\[\]\n]*\]){1,1000}|.{1,1000})\]")


@dataclass(frozen=True)
class Citation:
    text: str
    message_id: str
    quote: str


def separated(text: str, present: str) -> tuple[str, list[Citation]]:
    """The text without its citations, and those. A line that the note has already is the owner's, and stays whole."""
    lines, citations, known = list[str](), list[Citation](), set(present.split("\n"))
    for line in text.split("\n"):
        bare = line if line in known else _CITATION.sub("", line)
        if bare != line:
            cited = bare.strip() or next((it.strip() for it in reversed(lines) if it.strip()), "")
            citations += (Citation(cited, found[1], _unquoted(found[2])) for found in _CITATION.finditer(line))
        if bare.strip() or bare == line:
            lines.append(bare)
    return "\n".join(lines), citations


def claims_from(citations: list[Citation], staging: Staging) -> Iterator[Claim]:
    """A claim wherever a cited line now stands. A line that is cited again in a later edit has only the later ones."""
    for overlay in staging:
        for path in overlay.changed_paths():
            added = overlay.added_lines(path)
            for it in dict.fromkeys(citations):
                if it.text and any(it.text in line for line in added):
                    yield Claim(
                        path=path, tree=overlay.tree.scope, text=it.text, message_id=it.message_id, quote=it.quote
                    )


def _unquoted(quote: str) -> str:
    quote = quote.strip()
    return quote[1:-1] if quote[:1] in '"“' and quote[-1:] in '"”' else quote
