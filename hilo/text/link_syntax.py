"""Where a text's links stand, to the byte, so that one can be rewritten and nothing else."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from hilo.text.patterns import regex

ELSEWHERE = regex(r"[A-Za-z][\w+.-]*:|[/~#]")
_MAY_LINK = regex(r"\]\(|\]:|\[\[|(?i:href|src)=")
_WIKI = regex(rb"(?<!\\)\[\[[ \t]*+([^\[\]|#\r\n]++)[^\[\]\r\n]*+\]\](?!\()")
_DESTINATION = regex(rb"[ \t]*(?:\r?\n[ \t>]*)?(?:<((?:\\.|[^>\\])*)>|(\S*))")
_LABEL = regex(rb"\s*\[(?:\\.|[^\]\\])*\]:", re.DOTALL)
_ATTRIBUTE = regex(rb"""<!--.*?(?:-->|\Z)|\s(?:href|src)=(["'])([^"'<>\n]*)\1""", re.IGNORECASE | re.DOTALL)
_AFTER_PATH = r"#|\?\w+="
_BOM = "\ufeff".encode()


class Link(NamedTuple):
    target: str  # decoded, and without its anchor
    is_wiki: bool
    start: int = 0  # of the target as it is written, in UTF-8 bytes
    end: int = 0


def links_in(text: str) -> list[Link]:
    """Wiki links, and the relative targets of links, images, definitions and HTML tags, in order. Code has none."""
    if not _MAY_LINK.search(text):
        return []
    whole = text.encode()
    encoded = re.sub(rb"\r(?!\n)", b"\n", whole.removeprefix(_BOM))
    shift = len(whole) - len(encoded)
    found = (it._replace(start=it.start + shift, end=it.end + shift) for it in _links(encoded) if it.target)
    return sorted(found, key=lambda link: link.start)


def rewritten(text: str, spellings: Iterable[tuple[Link, str]]) -> str:
    """The text with these links, in order, spelled anew."""
    encoded, pieces, copied_to = text.encode(), [], 0
    for link, spelling in spellings:
        pieces += [encoded[copied_to : link.start], spelling.encode()]
        copied_to = link.end
    return b"".join([*pieces, encoded[copied_to:]]).decode()


def _links(encoded: bytes) -> Iterator[Link]:
    import pyromark

    text, options = encoded.decode(), pyromark.Options.ENABLE_TABLES
    events: Any = pyromark.events_with_range(text, options=options)
    verbatim: list[tuple[int, int]] = []
    opened: list[dict[str, Any]] = []
    reached = 0
    for event, span in events:
        kind, value = _tagged(event)
        if kind == "Start":
            kind, value = _tagged(value)
            reached = span["start"]
            opened += [value] if kind in ("Link", "Image") else []
        else:
            if kind == "End" and value in ("Link", "Image") and (link := opened.pop())["link_type"] == "Inline":
                # The parser gives the whole link's place. Its target follows whatever its text held last.
                after_text = encoded.find(b"](", reached, span["end"]) + 2
                yield from _destination(link["dest_url"], encoded, after_text, span["end"] - 1)
            reached = span["end"]
        if kind in ("Code", "CodeBlock", "HtmlBlock", "InlineHtml"):
            verbatim.append((span["start"], span["end"]))
        if kind in ("HtmlBlock", "InlineHtml"):
            import html

            for it in _ATTRIBUTE.finditer(encoded, span["start"], span["end"]):
                yield from _relative(html.unescape(it[2].decode()), it[2], it.start(2)) if it[2] else ()
    for definition in pyromark.reference_definitions(text).values() if b"]:" in encoded else ():
        start, end = definition["span"]["start"], definition["span"]["end"]
        # `[Priya]: accountant` parses as a definition, and is a remark.
        if re.search("[./]", definition["dest"]) and (label := _LABEL.match(encoded, start)):
            yield from _destination(definition["dest"], encoded, label.end(), end)
    yield from _wiki_links(encoded, verbatim)


def _tagged(variant: Any) -> tuple[str, Any]:
    return (variant, None) if isinstance(variant, str) else next(iter(variant.items()))


def _wiki_links(encoded: bytes, verbatim: list[tuple[int, int]]) -> Iterator[Link]:
    for found in _WIKI.finditer(encoded):
        before = bisect_right(verbatim, found.start(), key=lambda span: span[0])
        if not before or verbatim[before - 1][1] <= found.start():
            name = found[1].rstrip(b" \t\\")  # in a table, the bar before an alias is escaped
            yield Link(name.decode(), True, found.start(1), found.start(1) + len(name))


def _destination(parsed: str, encoded: bytes, start: int, end: int) -> Iterator[Link]:
    if found := _DESTINATION.match(encoded, start, end):
        group = 2 if found[1] is None else 1
        yield from _relative(parsed, found[group], found.start(group))


def _relative(parsed: str, written: bytes, start: int) -> Iterator[Link]:
    if not ELSEWHERE.match(parsed):
        length = len(re.split(_AFTER_PATH.encode(), written, maxsplit=1)[0])
        yield Link(unquote(re.split(_AFTER_PATH, parsed, maxsplit=1)[0]), False, start, start + length)
