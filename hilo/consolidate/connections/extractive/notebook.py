"""Filing statements as dated bullets: a note for each kind, a section for each project."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from hilo.consolidate.batch import Part
from hilo.consolidate.connections.extractive.bullets import DATED, REPLACES, Key, inline, key, keys_in, telltale
from hilo.consolidate.connections.extractive.shelf import Shelf
from hilo.consolidate.halts import Halt, HaltError
from hilo.consolidate.receipt import Claim
from hilo.memory.credentials import find_credentials
from hilo.rules.grammar import Kind
from hilo.rules.prose import sentences
from hilo.rules.replacement import announces_change, replaces
from hilo.rules.statements import Statement
from hilo.text.terms import content_words

MAX_NOTE_LINES = 150
MAX_NOTE_CHARS = 40_000
LABEL = "<!-- Saved word for word by Hilo's extractive connection, which uses rules and no model. Edit freely. -->"
_MAX_REPLACED_CHARS = 600
_MAX_REFUSALS = 20


@dataclass(frozen=True)
class Subject:
    name: str
    title: str
    holds: str


SUBJECTS = {
    Kind.DECISION: Subject("decisions", "Decisions", "what was chosen, and why"),
    Kind.PREFERENCE: Subject("preferences", "Preferences", "how the owner wants things done"),
    Kind.FACT: Subject("facts", "Facts", "people, systems and dates"),
    Kind.LESSON: Subject("lessons/learned", "Lessons", "what went wrong or worked"),
    Kind.REQUEST: Subject("remember", "Asked to remember", "what the owner asked to have kept"),
}


class Notebook:
    def __init__(self, shelf: Shelf, coming: Iterable[Statement]) -> None:
        self.claims: list[Claim] = []
        self.written: dict[str, Subject] = {}
        self.repeats = self.replaced = 0
        self._shelf = shelf
        telltales = {telltale(sentence) for it in coming for sentence in sentences(inline(it.text))}
        self._known = {it for text in shelf.notes.values() for it in keys_in(text, telltales)}
        self._ours = {
            path: text.removesuffix("\n").split("\n") for path, text in shelf.notes.items() if LABEL in text[:400]
        }
        self._lines: dict[str, list[str]] = {}
        self._current: dict[Kind, str] = {}
        self._replaced_on = _replaced_on([line for lines in self._ours.values() for line in lines])

    def add(self, statement: Statement, part: Part, workspace: str | None) -> None:
        day, text = f"{part.at:%Y-%m-%d}", inline(statement.text)
        line, heading = f"- {day}: {text}", _heading(workspace)
        # Lines that were harmless apart can read as a credential once they are joined.
        if statement.text not in part.text and find_credentials(line):
            return
        if self._is_known(text, day):
            self.repeats += 1
            return
        self._known.update(keys_in(line))
        path = self._replace(line, heading) if announces_change(text) else None
        if path is None:
            path = self._note_with_room(statement.kind)
            _insert(self._lines[path], heading, line)
        self.claims.append(Claim(path=path, text=f"{day}: {text}", message_id=part.id, quote=statement.text))

    def knows(self, statement: Statement, part: Part) -> bool:
        return self._is_known(inline(statement.text), f"{part.at:%Y-%m-%d}")

    def save(self) -> list[str]:
        changed = sorted({claim.path for claim in self.claims})
        for path in changed:
            if not self._shelf.write(path, "\n".join(self._lines[path]) + "\n"):
                raise HaltError(Halt.OWNER, f"Cannot change {path}.", "Check the file, then run `hilo consolidate`.")
        return changed

    def _is_known(self, text: str, day: str) -> bool:
        # What was said before it was replaced must not come back when old messages are read late.
        if day < self._replaced_on.get(key(text), ""):
            return True
        if not self._shelf.complete:
            self._known.update(keys_in(self._shelf.passages_like(text)))
        return key(text) in self._known or all(key(sentence) in self._known for sentence in sentences(text))

    def _replace(self, line: str, heading: str) -> str | None:
        """Put the line in place of the one bullet that it outdates, which it then quotes."""
        day, text = line[2:12], line[14:]
        subject = content_words(text)
        outdated: list[tuple[str, int, re.Match[str]]] = [
            (path, place, old)
            for path, lines in self._ours.items()
            if sum(map(len, lines)) <= MAX_NOTE_CHARS + 2 * _MAX_REPLACED_CHARS
            for place in _section(lines, heading)
            if len(lines[place]) < _MAX_REPLACED_CHARS and "[redacted" not in lines[place]
            if (old := DATED.fullmatch(lines[place])) and old[1] <= day
            if subject & content_words(old[2]) and replaces(text, old[2].partition(REPLACES)[0])
        ]
        if len(outdated) != 1:
            return None
        path, place, old = outdated[0]
        said, _, before = old[2].partition(REPLACES)
        lines = self._lines[path] = self._ours[path]
        lines[place] = f"{line}{REPLACES}{said}” of {old[1]}{f'; “{before}' if before else ')'}"
        self.claims = [it for it in self.claims if (it.path, it.text) != (path, f"{old[1]}: {said}")]
        self._known.discard(key(said))
        self.replaced += 1
        return path

    def _note_with_room(self, kind: Kind) -> str:
        if (path := self._current.get(kind)) and _has_room(self._lines[path]):
            return path
        subject, number, refusals = SUBJECTS[kind], 0, 0
        while refusals < _MAX_REFUSALS:
            number += 1
            name = subject.name.partition("/")[0] if refusals else subject.name
            path = self._shelf.spelling(f"{name}-{number}.md" if number > 1 else f"{name}.md")
            title = f"{subject.title}, part {number}" if number > 1 else subject.title
            text = self._shelf.read(path) or f"# {title}\n\n{LABEL}\n"
            lines = self._lines.get(path) or self._ours.get(path) or text.removesuffix("\n").split("\n")
            if not _has_room(lines):
                continue
            if self._shelf.write(path, text):
                self._current[kind], self._lines[path] = path, lines
                self.written[path] = Subject(path, title, subject.holds)
                if LABEL in lines:
                    self._ours[path] = lines
                return path
            refusals += 1
        raise HaltError(Halt.OWNER, f"Cannot write {path}.", "Check the memory folder, then run `hilo consolidate`.")


def _has_room(lines: list[str]) -> bool:
    return len(lines) < MAX_NOTE_LINES and sum(map(len, lines)) < MAX_NOTE_CHARS


def _heading(workspace: str | None) -> str:
    # Two folders of the path, because many projects have an `api`.
    project = "/".join(PurePosixPath(workspace or "").parts[-2:]).lstrip("/")[-100:]
    return f"## Said in {inline(project)}" if project.strip() else "## Said outside a project"


def _section(lines: list[str], heading: str) -> range:
    if heading not in lines:
        return range(0)
    start = lines.index(heading) + 1
    return range(start, next((it for it in range(start, len(lines)) if lines[it].startswith("#")), len(lines)))


def _insert(lines: list[str], heading: str, line: str) -> None:
    if heading in lines:
        last = max((place for place in _section(lines, heading) if lines[place].strip()), default=lines.index(heading))
        # A claim is matched to the first line that holds its text, so a line goes before any that it begins.
        lines.insert(next((it for it in _section(lines, heading) if lines[it].startswith(line)), last + 1), line)
    else:
        lines += ["", heading, "", line] if lines[-1] else [heading, "", line]


def _replaced_on(lines: list[str]) -> dict[Key, str]:
    return {
        key(said): bullet[1]
        for line in lines
        if REPLACES in line and (bullet := DATED.fullmatch(line))
        for said in re.findall(r"“([^“]+)” of \d{4}", line)
    }
