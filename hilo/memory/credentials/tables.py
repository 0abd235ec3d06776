"""Secrets in a Markdown table, known by their column's heading."""

from collections.abc import Iterator

from hilo.memory.credentials.needles import Span, pattern
from hilo.memory.credentials.value_bounds import leading_value
from hilo.memory.credentials.values import is_code, is_stand_in, looks_chosen, looks_generated

SIGN = r"\n *\|[ :]*-"
RULE = r"\n {0,8}\|[ :]{0,2}-[ :|-]*+\r?(?=\n)"
ROW = r"\n {0,8}(\|[^\r\n]*)\r?"
CELL = r"\| *+([^|]*)"
HEADING = r"(?i)\**(?:[a-z]{1,12} )?(?:(pass(?:word|phrase))|secret|token|api[ _-]?key)\** *$"


def tabled_secrets(text: str) -> Iterator[Span]:
    if "|" not in text:
        return
    at = 0
    while rule := pattern(RULE).search(text, at):
        at = rule.end()
        first_row = text[text.rfind("\n", 0, rule.start()) + 1 : rule.start()].rstrip()
        headings = [pattern(HEADING).match(cell) for cell in pattern(CELL).findall(first_row)]
        has_secrets = any(headings)
        while has_secrets and (row := pattern(ROW).match(text, at)):
            at = row.end()
            for heading, cell in zip(headings, pattern(CELL).finditer(text, *row.span(1)), strict=False):
                if heading and (span := _secret_in(cell[1], cell.start(1), "password" if heading[1] else "secret")):
                    yield span


def _secret_in(cell: str, at: int, kind: str) -> Span | None:
    value = leading_value(cell[:400])
    if not value or value.rest.strip() or is_stand_in(value.text) or is_code(value.text):
        return None
    if looks_generated(value.text) or (kind == "password" and looks_chosen(value.text)):
        return Span(kind, at + value.offset, at + value.offset + len(value.text))
    return None
