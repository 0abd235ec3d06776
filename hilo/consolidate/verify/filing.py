"""The checks that a line lies in the right project, and that only the owner's words make a rule."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from hilo.consolidate.batch import Batch, Part
from hilo.consolidate.overlay import Overlay
from hilo.consolidate.staging import Staging
from hilo.consolidate.verify.findings import Finding, stop, warning
from hilo.consolidate.verify.loss import is_statement
from hilo.consolidate.verify.standing import is_standing
from hilo.index.passages import gist, without_comments
from hilo.memory.changes import LineEvidence
from hilo.memory.paths import folded, is_contents_page
from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.projects.labels import folder_of, instructions_of, labels_by_line
from hilo.rules.about_owner import is_about_owner, names_this_place
from hilo.rules.grammar import gives_a_rule
from hilo.rules.tree_parts import pieces
from hilo.rules.tree_signs import sign_of
from hilo.text import front_matter
from hilo.text.terms import content_words

_OWNERS_WISH = re.compile(r"\b(?:owner|user) (?:always |never )?(?:prefers|wants|likes|dislikes|requires)\b", re.I)
_COMMAND = re.compile(r"^[-*\s\d:]*(?:always|never)\b", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[.,;:](?:\s|$)")
_JUDGED_CHARS = 600


def check_filing(
    overlay: Overlay, batch: Batch, sources: Sequence[LineEvidence], staging: Staging
) -> Iterator[Finding]:
    projects = staging.projects
    parts = {part.seq: part for part in batch.parts}
    cited: defaultdict[tuple[str, str], list[tuple[Part, str]]] = defaultdict(list)
    for source in sources:
        if source.tree == overlay.tree.id:
            cited[source.path, source.line].append((parts[source.message], source.quote))
    moved_from = {
        gist(line): project
        for path in overlay.changed_paths()
        for line, project in _labelled(overlay.removed_lines(path), path, overlay.base.get(path, ""), projects)
    }
    for path in overlay.changed_paths():
        for line, project in _labelled(_new_lines(overlay, path), path, overlay.notes.get(path, ""), projects):
            place, evidence = f"The line {line[:80]!r} in {overlay.label(path)}", cited[path, line]
            if is_standing(overlay, path, staging):
                if staging.serves_others:
                    yield stop("claims", f"{place} would bind everyone whom this agent serves. Put it in another note.")
            elif _is_preference(path, line) and evidence and not _rests_on_owner(line, evidence, batch):
                yield warning("claims", f"{place} is a preference or an instruction that the owner did not state.")
            if line.startswith("#"):
                continue
            if not evidence and gist(line) in moved_from:
                if (origin := moved_from[gist(line)]) and origin != project and not is_about_owner(gist(line)):
                    yield stop("projects", f"{place} is taken out of its project. Keep it in {folder_of(origin)}/.")
            elif project:
                yield from _check_project(place, project, [part for part, _ in evidence] or batch.parts)
            elif overlay.tree.scope == "agent" and not staging.serves_others:
                yield from _check_general(place, evidence or _unclaimed(batch, line))


def _check_project(place: str, project: Project, basis: list[Part]) -> Iterator[Finding]:
    named = re.compile(rf"(?<![\w-]){re.escape(project.name)}(?![\w-])", re.IGNORECASE)
    others = [part.project for part in basis if part.project and part.project != project]
    if others and len(others) == len(basis) and not any(named.search(part.text) for part in basis):
        cause = f"{place} was said in the project {others[0].name}, and cites no message that names {project.name}."
        yield stop("projects", f"{cause} Move it to {folder_of(others[0])}/. Or add a citation of a message that does.")


def _check_general(place: str, evidence: list[tuple[Part, str]]) -> Iterator[Finding]:
    """A general note is pushed into every project, so one project's rule may not lie there."""
    for part, quote in evidence[:1]:
        if not part.project or part.role != "user":
            continue
        said = _clause_around(quote[:_JUDGED_CHARS], part.text)
        if not gives_a_rule(said) or is_about_owner(said) or is_about_owner(quote):
            continue
        name, home = part.project.name, instructions_of(part.project)
        if names_this_place(said):
            yield stop("projects", f"{place} is a rule of {name} alone, but every project gets it. Move it to {home}.")
        elif sign_of(said) == "workspace":
            yield warning("projects", f"{place} holds for every project. If it is only for {name}, move it to {home}.")


def _clause_around(quote: str, message: str) -> str:
    """A quote may leave out the words that limit a rule, such as "in this repo"."""
    place = max(message.lower().find(quote.lower()), 0)
    nearby = message[max(place - _JUDGED_CHARS, 0) : place + len(quote) + _JUDGED_CHARS]
    return next((it for it in pieces(nearby) if quote.lower() in it.lower()), quote)


def _unclaimed(batch: Batch, line: str) -> list[tuple[Part, str]]:
    """A line with no claim stands for its own source, if the owner spoke in just one project."""
    said = [part for part in batch.parts if part.role == "user"]
    return [(said[0], re.sub(r"^[-*\s\d:]+", "", line))] if len({part.project for part in said}) == 1 else []


def _new_lines(overlay: Overlay, path: str) -> list[str]:
    """The added lines that say something, less those that were only given another date or bullet."""
    if is_contents_page(path):
        return []
    body = set(front_matter.fields_and_body(overlay.notes.get(path, ""))[1].split("\n"))
    kept = set(map(gist, overlay.removed_lines(path)))
    added = (line for line in overlay.added_lines(path) if line in body and is_statement(without_comments(line)))
    return [line for line in added if gist(line) not in kept]


def _labelled(lines: list[str], path: str, text: str, projects: Projects) -> list[tuple[str, Project | None]]:
    labels, numbers = labels_by_line(path, text), {line: number for number, line in enumerate(text.split("\n"), 1)}
    return [(line, labels.at(numbers[line]).project(projects)) for line in lines]


def _rests_on_owner(line: str, evidence: list[tuple[Part, str]], batch: Batch) -> bool:
    """A bullet has one citation, which may be for its fix, while the owner typed its wish in another message."""
    cited = [part for part, _ in evidence]
    if any(part.role == "user" for part in cited):
        return True
    if not (wish := _OWNERS_WISH.search(line)):
        return False
    wished = content_words(_CLAUSE_END.split(line[wish.end() :])[0])
    typed = (
        content_words(part.shown)
        for conversation in batch.conversations
        if cited[0] in conversation.parts
        for part in conversation.parts
        if part.role == "user" and not part.is_anothers
    )
    return bool(wished) and any(3 * len(wished & words) >= 2 * len(wished) for words in typed)


def _is_preference(path: str, line: str) -> bool:
    return "preferences" in folded(path) or any(it.search(line) for it in (_OWNERS_WISH, _COMMAND))
