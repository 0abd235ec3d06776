"""The check that a new line's numbers, versions, paths, URLs and identifiers come from the batch or the notes."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from hilo.consolidate.batch import Batch
from hilo.consolidate.staging import Staging
from hilo.consolidate.verify.findings import Finding, warning
from hilo.memory.paths import is_contents_page
from hilo.text import front_matter
from hilo.text.lines import printable

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?\b"
# A model works dates out from a message's time, and numbers its own lists.
_WORKED_OUT = re.compile(
    rf"\b(?:19|20)\d\d-\d\d(?:-\d\d)?(?:[T ]\d\d:\d\d)?\b|\b(?:{_DAY} {_MONTH}|{_MONTH} {_DAY})(?:,? \d{{4}})?"
    rf"|\b{_MONTH} \d{{4}}|^\W*\d+[.)] |\(\d\) |\]\((?!\w+:)[^)\s]*\)",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"https?://[^\s<>`\"')\]]+|[\w@~./-]+")
_NUMBER = re.compile(r"v?(\d+(?:\.\d+)*)(?:[a-z]{1,3}|\.x)?", re.IGNORECASE)
_CODE_LIKE = re.compile(r"^v?\d|[A-Z]\d|(?=\w*\d)\w{5}|\w_\w|[a-z]{2}[A-Z]|^--\w|\w\w\.[A-Za-z]|^[~.]*/\w|^\.\w")
_PATH_LIKE = re.compile(r"^[~.@]|^/|/.*\.\w+$|/$")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_SPELLED = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_MOST_NAMED = 5


def check_details(batch: Batch, staging: Staging) -> Iterator[Finding]:
    @cache
    def said() -> str:
        places = (text for it in batch.conversations for text in (it.handover, it.workspace or "", it.id))
        texts = (*(part.text for part in batch.parts), *places, *(it.text for it in batch.open_elsewhere))
        years = {f"{part.at.year + ahead}" for part in batch.parts for ahead in (-1, 0, 1)}
        return comparable([*texts, *years, *(project.name for project in batch.projects)])

    @cache
    def noted() -> str:
        return comparable(text for overlay in staging for text in (*overlay.base.values(), *overlay.notes))

    for overlay in staging:
        for path in overlay.changed_paths():
            body = set(front_matter.fields_and_body(overlay.notes.get(path, ""))[1].split("\n"))
            for line in () if is_contents_page(path) else overlay.added_lines(path):
                if line in body and (unknown := unfounded(line, said, noted)):
                    place, named = f"The line {line[:80]!r} in {overlay.label(path)}", ", ".join(unknown[:_MOST_NAMED])
                    yield warning("details", f"{place} has {named}, which is in neither the batch nor the notes.")


def comparable(texts: Iterable[str]) -> str:
    """The texts as one to look details up in. Bullets' dates are left out, or they would vouch for small numbers."""
    text = _THOUSANDS.sub("", printable("\n".join(texts))).casefold()
    return re.sub(r"(?m)^[-*] \d{4}-\d\d-\d\d", "", text)


def unfounded(line: str, *sources: Callable[[], str]) -> list[str]:
    """The line's details that no source has. A source gives `comparable` text, and is read only if needed."""
    details = dict.fromkeys(details_of(line))
    return [it for it in details if not any(_is_in(it.casefold(), source()) for source in sources)]


def details_of(line: str) -> Iterator[str]:
    for token in _TOKEN.findall(_THOUSANDS.sub("", _WORKED_OUT.sub(" ", printable(line)))):
        token = re.sub(r"^~(?!/)|^\.{3}|^_+|[-._,;:]+$", "", token)
        # `8100/8200` and `30-second` are joined in prose, and a path or a flag is one thing.
        is_whole = token.startswith(("http", "--")) or _PATH_LIKE.search(token)
        pieces = [token] if is_whole else re.split("[/-]", token)
        yield from (piece for piece in pieces if _CODE_LIKE.search(piece) or re.search(r"\w/", piece))


def _is_in(detail: str, known: str) -> bool:
    if number := _NUMBER.fullmatch(detail):
        digits = number[1]
        spelled = (
            _SPELLED[int(digits)] if len(digits) < 3 and digits.isdecimal() and int(digits) < len(_SPELLED) else ""
        )
        in_thousands = f"{digits}000" if detail.endswith("k") else f"{digits[:-3]}k" if digits.endswith("000") else ""
        forms = (digits, detail, spelled, in_thousands)
        return any(_stands_alone(form, known, r"[a-z]" if form == spelled else r"\d") for form in forms if form)
    name = re.sub(r"^https?://|^[~.]*/|/$", "", detail)
    if _stands_alone(name, known, r"[a-z0-9]"):
        return True
    # A model may rightly join a folder and a file that were named apart.
    folder, _, file = name.rpartition("/")
    return "://" not in detail and bool(folder) and all(_stands_alone(it, known, r"[a-z0-9]") for it in (folder, file))


def _stands_alone(text: str, known: str, neighbour: str) -> bool:
    literal = re.escape(text)
    return re.search(rf"{literal}(?<!{neighbour}{literal})(?!{neighbour})", known) is not None
