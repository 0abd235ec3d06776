"""What a model is told: the fixed instructions, and a first message with the batch and its context."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, StrictUndefined, Template

from hilo import clock
from hilo.consolidate.batch import Batch, escape
from hilo.consolidate.handover_text import open_part
from hilo.consolidate.project_pages import ALL_PROJECTS
from hilo.consolidate.staging import Staging
from hilo.consolidate.turn.toolbox import note_list
from hilo.consolidate.verify.contents_page import is_over_budget
from hilo.consolidate.verify.profile import TARGET_CHARS
from hilo.home.files import read_text
from hilo.memory.domains import domains_of
from hilo.memory.paths import spelled_as_in
from hilo.memory.projects.catalog import Project
from hilo.memory.projects.labels import contents_page_of, folder_of, instructions_of
from hilo.memory.scopes import Scope
from hilo.memory.tree import CONTENTS_PAGE, PROFILE
from hilo.search.focus import Focus
from hilo.search.searcher import Searcher
from hilo.text.terms import content_words

_PROMPTS = Path(__file__).with_name("prompts")
_LISTED_NOTES = 200
_GUIDANCE_CHARS = 16_000
_CONTENTS_CHARS = 30_000
_RELATED_CHARS = 24_000
_WHOLE_NOTE_CHARS = 12_000
_OPEN_WORK_CHARS = 1_000
_QUERIES = 60
_QUERY_CHARS = 500


@dataclass(frozen=True)
class _Shown:
    path: str
    text: str
    whole: bool
    project: Project | None = None


@dataclass(frozen=True)
class _Escaped:
    text: str


def system_prompt() -> str:
    return read_text(_PROMPTS / "system.md")


def first_message(batch: Batch, staging: Staging, searcher: Searcher, *, slim: bool = True) -> str:
    """The batch with its context. With `slim`, the model is also asked to shorten any overlong contents page."""
    own, tree = staging.own, staging.own.tree
    if chore := staging.chore:
        return _rendered(chore.template, chore=chore, batch=_Escaped(batch.xml()), today=clock.now().date())
    if own.profile_only:
        text = own.notes.get(path := tree.root_note_path(PROFILE), "")
        sizes = {"size": f"{len(text):,}", "target": f"{TARGET_CHARS:,}"}
        return _rendered("profile.md", path=path, text=text, batch=_Escaped(batch.xml()), **sizes)
    guidance = {name: tree.root / name for name in ("CLAUDE.md", PROFILE)}
    contents = [
        _Shown(it.label(CONTENTS_PAGE), page[:_CONTENTS_CHARS], len(page) <= _CONTENTS_CHARS)
        for it in staging
        if (page := it.notes.get(CONTENTS_PAGE)) is not None
    ]
    pages = [
        _Shown(path, own.notes[path][:_GUIDANCE_CHARS], len(own.notes[path]) <= _GUIDANCE_CHARS, project)
        for project in batch.projects
        for page_of in (contents_page_of, instructions_of)
        if (path := spelled_as_in(page_of(project), own.notes)) in own.notes
    ]
    return _rendered(
        "turn.md",
        guidance={name: _clipped(tree.masked(read_text(file))) for name, file in guidance.items() if file.is_file()},
        note_list=note_list(staging, _LISTED_NOTES, batch, other_projects=not batch.projects),
        notes=contents + pages + _related(batch, staging, searcher, {ALL_PROJECTS, *(it.path for it in pages)}),
        projects={it.name: spelled_as_in(folder_of(it), own.notes) for it in batch.projects},
        open_elsewhere=[
            {"id": it.conversation, "day": it.through[:10], "work": _clipped(open_part(it.text), _OPEN_WORK_CHARS)}
            for it in batch.open_elsewhere
        ],
        profile=tree.root_note_path(PROFILE),
        batch=_Escaped(batch.xml()),
        days=dict.fromkeys(f"{part.at:%A %Y-%m-%d}" for part in batch.parts),
        contents_at_root=tree.contents_at_root,
        trees=list(staging.overlays),
        batch_has_marks=any(part.scope for part in batch.parts),
        serves_others=staging.serves_others,
        user_is_unknown=staging.user_is_unknown,
        domains={it.label(name): about for it in staging for name, about in domains_of(it.notes).items()},
        over_budget=[it.label(CONTENTS_PAGE) for it in staging if slim and is_over_budget(it.notes)],
    )


def _rendered(template: str, **values: object) -> str:
    return _compiled(template).render(values)


@cache
def _compiled(template: str) -> Template:
    environment = Environment(
        undefined=StrictUndefined,
        trim_blocks=True,
        finalize=lambda value: value.text if isinstance(value, _Escaped) else escape(str(value)),
    )
    return environment.from_string(read_text(_PROMPTS / template))


def _related(batch: Batch, staging: Staging, searcher: Searcher, left_out: set[str]) -> list[_Shown]:
    """The notes that the batch's messages find, best first: short ones whole, long ones by their hits.

    A message that was said in a project finds no note of another, which a model might take for this one's.
    """
    parts = sorted((part for part in batch.parts if part.role != "tool"), key=lambda part: part.role != "user")
    queries = [(query, part) for part in parts if content_words(query := part.text[:_QUERY_CHARS])][:_QUERIES]
    closeness: Counter[tuple[Scope, str]] = Counter()
    passages: defaultdict[tuple[Scope, str], dict[int, str]] = defaultdict(dict)
    for query, part in queries:
        focus = Focus(staging.projects, only=(part.project, None) if part.project else None)
        for rank, hit in enumerate(searcher.search(query, limit=3, shared=staging.shared_trees, focus=focus).hits):
            closeness[hit.tree, hit.path] += 3 - rank
            passages[hit.tree, hit.path][hit.start_line] = hit.text
    own = staging.own
    # The project's own notes are the likeliest to be edited, so they take the room that is left.
    closeness.update({("agent", it): 0 for it in own.notes if staging.project_of(own, it) in batch.projects})
    shown, room = [], _RELATED_CHARS
    for (scope, path), _ in closeness.most_common():
        overlay = staging.overlays[scope]
        if path in (CONTENTS_PAGE, overlay.tree.root_note_path(PROFILE)) or path not in overlay.notes:
            continue
        if overlay.label(path) in left_out:
            continue
        whole = len(overlay.notes[path]) <= min(_WHOLE_NOTE_CHARS, room)
        text = overlay.notes[path] if whole else "\n".join(text for _, text in sorted(passages[scope, path].items()))
        if text and len(text) <= room:
            shown.append(_Shown(overlay.label(path), text, whole, staging.project_of(overlay, path)))
            room -= len(text)
    return shown


def _clipped(text: str, most: int = _GUIDANCE_CHARS) -> str:
    return text if len(text) <= most else f"{text[:most]}\n[The file goes on.]"
