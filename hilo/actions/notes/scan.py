"""Finding credentials in existing notes, and clearing false alarms one at a time."""

from dataclasses import dataclass

from hilo.errors import HiloError
from hilo.home import locks
from hilo.home.files import write_atomically
from hilo.home.settings import NodeSettings, node_settings
from hilo.home.settings_file import edited
from hilo.memory.credentials import Finding, find_credentials
from hilo.memory.references import existing_note
from hilo.memory.tree import Tree, UnreadableNoteError
from hilo.memory.view import View
from hilo.text.lines import plain


@dataclass(frozen=True)
class Location:
    path: str
    line: int
    kind: str


@dataclass(frozen=True)
class Scan:
    notes: int
    findings: list[Location]
    warnings: list[str]


def scan(view: View) -> Scan:
    listing, found = view.tree.list(), list[Location]()
    for path in sorted(listing.notes):
        try:
            found += (Location(path, it.line, it.kind) for it in _findings(view.tree, path))
        except UnreadableNoteError as error:
            listing.problems.append(str(error))
    return Scan(len(listing.notes), found, listing.problems)


def clear_line(view: View, path: str, line: int) -> int:
    path, _ = existing_note(view.tree, path)
    found = [it for it in _findings(view.tree, path) if it.line == line]
    return _clear(view, found, f"{path}:{line}")


def clear_text(view: View, text: str) -> int:
    return _clear(view, find_credentials(text, view.tree.cleared_findings), "that text")


def _findings(tree: Tree, path: str) -> list[Finding]:
    return find_credentials(plain(tree.read_exact(path) or ""), tree.cleared_findings)


def _clear(view: View, findings: list[Finding], place: str) -> int:
    fingerprints = {finding.fingerprint for finding in findings}
    if not fingerprints:
        raise HiloError(f"Nothing in {place} is taken for a credential.", "`hilo scan` lists the findings.")
    if len(fingerprints) > 1:
        raise HiloError(
            f"There are {len(fingerprints)} findings in {place}, and one may be real.",
            "Give just the false one, with the words before it, to `hilo scan --clear -` on stdin.",
        )
    home = view.home
    with locks.changing_settings(home):
        cleared = sorted({*node_settings(home).cleared_findings, *fingerprints})
        write_atomically(
            home.config_file, edited(NodeSettings, home.config_file, {"cleared_findings": cleared}).encode()
        )
    return len(fingerprints)
