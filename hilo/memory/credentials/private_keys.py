"""Private keys in PEM, OpenSSH, PGP and PuTTY form: whole, cut short, quoted, or on one line of JSON."""

from collections.abc import Iterator

from hilo.memory.credentials.needles import Span, pattern

SIGN = "PRIVATE KEY|Private-Lines"
OPENING = r"BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{0,5}|Private-Lines: \d+"
# What stands between the lines of a key: line ends, real or escaped, quotation and comment marks, string joins.
GAP = r"""(?:\\+[rn]|\\(?=\r?\n)|[\s>#"',]|(?<=[\s"'])(?:\+|//|\*)(?=\s)|(?<=\s)\d{1,5}[\t→])*+"""
HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n\\]{0,200}"
BASE64 = r"(?:[A-Za-z0-9+/=]|\\/)++"
CLOSING = r"-{3,5} ?END |Private-MAC"
SHORTEST_FULL_LINE = 24


def private_keys(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" not in text and "Private-Lines" not in text:
        return
    at = 0
    while opening := pattern(OPENING).search(text, at):
        at = opening.end()
        if body := _body(text, at):
            yield body
            at = body.end


def _body(text: str, at: int) -> Span | None:
    """The key material after an opening line. The BEGIN and END lines are no secret, and say what was there."""
    if headers := pattern(f"(?:{GAP}{HEADER}){{1,6}}").match(text, at):
        at = headers.end()
    line = pattern(f"{GAP}({BASE64})")
    first = last = line.match(text, at)
    if not first or not last or len(first[1]) < SHORTEST_FULL_LINE or len(set(first[1])) < 5:
        return None
    while (following := line.match(text, last.end())) and _continues(text, following[1], following.end()):
        last = following
    return Span("private-key", first.start(1), last.end())


def _continues(text: str, word: str, end: int) -> bool:
    """A short word is the key's last line only if padding or the closing line says so; else the prose has resumed."""
    if len(word) >= SHORTEST_FULL_LINE or word.endswith("="):
        return True
    return bool(pattern(f"{GAP}(?:={BASE64}{GAP})?(?:{CLOSING})").match(text, end))
