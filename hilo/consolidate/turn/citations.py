"""Citations that an edit carries, as in `- The shop deploys on Tuesdays. [cite 12: deploy on Tuesdays]`.

They are taken out before the text is staged, and checked as a receipt's claims are.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from hilo.consolidate.receipt import Claim
from hilo.consolidate.staging import Staging

_CITATION = re.compile(r" ?\[cite[: ]((?:[^\[\]\n]|\[[^\[\]\n]*\]){1,1200}|.{1,1200}?)\](?!\()", re.IGNORECASE)
# A real id may hold colons, and a model may leave out the colon or the quote.
_ID_AND_QUOTE = re.compile(r"(\S+?): (.*)|([^\s:,]*)[:,]?(.*)")


@dataclass(frozen=True)
class Citation:
    text: str
    message_id: str
    quote: str


def separated(text: str, present: str) -> tuple[str, list[Citation]]:
    """The text without its citations, and those. What looks like one but stands in `present` is real text."""
    lines, citations = list[str](), list[Citation]()
    for line in text.split("\n"):
        bare, found = line, [it for it in _CITATION.finditer(line) if not _is_in(present, it[0].strip())]
        for it in reversed(found):
            bare = bare[: it.start()] + bare[it.end() :]
        if found:
            cited = bare.strip() or next((it.strip() for it in reversed(lines) if it.strip()), "")
            citations += (_citation(cited, it[1]) for it in found)
        if bare.strip() or not found:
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


def _is_in(present: str, words: str) -> bool:
    return words in present or words.replace("\\", "") in present


def _citation(text: str, inside: str) -> Citation:
    found = _ID_AND_QUOTE.match(inside.strip())
    assert found
    return Citation(text, found[1] or found[3], _unquoted(found[2] or found[4] or ""))


def _unquoted(quote: str) -> str:
    quote = quote.strip()
    return quote[1:-1] if quote[:1] in '"“' and quote[-1:] in '"”' else quote
