"""What a model is told: the standing instructions, and a first message with the batch and its context."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from hilo.consolidate.batch import Batch, escape
from hilo.consolidate.overlay import Overlay
from hilo.consolidate.toolbox import note_list
from hilo.home.files import read_text
from hilo.memory.tree import CONTENTS_PAGE, PROFILE
from hilo.search.searcher import Searcher
from hilo.search.terms import content_words

_PROMPTS = Path(__file__).with_name("prompts")
_LISTED_NOTES = 200
_GUIDANCE_CHARS = 16_000
_CONTENTS_CHARS = 30_000
_RELATED_CHARS = 20_000
_WHOLE_NOTE_CHARS = 6_000
_QUERIES = 60
_QUERY_CHARS = 500


@dataclass(frozen=True)
class _Shown:
    path: str
    text: str
    whole: bool


@dataclass(frozen=True)
class _Escaped:
    text: str


def system_prompt() -> str:
    return read_text(_PROMPTS / "system.md")


def first_message(batch: Batch, overlay: Overlay, searcher: Searcher) -> str:
    tree = overlay.tree
    guidance = {name: tree.root / name for name in ("CLAUDE.md", PROFILE)}
    contents = overlay.notes.get(CONTENTS_PAGE)
    shown = (
        []
        if contents is None
        else [_Shown(CONTENTS_PAGE, contents[:_CONTENTS_CHARS], len(contents) <= _CONTENTS_CHARS)]
    )
    environment = Environment(
        undefined=StrictUndefined,
        trim_blocks=True,
        finalize=lambda value: value.text if isinstance(value, _Escaped) else escape(str(value)),
    )
    return environment.from_string(read_text(_PROMPTS / "turn.md")).render(
        guidance={name: _clipped(tree.masked(read_text(file))) for name, file in guidance.items() if file.is_file()},
        note_list=note_list(overlay, _LISTED_NOTES),
        notes=shown + _related(batch, overlay, searcher),
        batch=_Escaped(batch.xml()),
        days=dict.fromkeys(f"{part.at:%A %Y-%m-%d}" for part in batch.parts),
        contents_at_root=tree.contents_at_root,
    )


def _related(batch: Batch, overlay: Overlay, searcher: Searcher) -> list[_Shown]:
    """The notes that the batch's messages find, best first: short ones whole, long ones by their hits."""
    parts = sorted(batch.parts, key=lambda part: part.role != "user")
    queries = [query for part in parts if content_words(query := part.text[:_QUERY_CHARS])][:_QUERIES]
    closeness: Counter[str] = Counter()
    passages: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for query in queries:
        for rank, hit in enumerate(searcher.search(query, limit=3).hits):
            closeness[hit.path] += 3 - rank
            passages[hit.path][hit.start_line] = hit.text

    shown, room = [], _RELATED_CHARS
    for path, _ in closeness.most_common():
        if path in (CONTENTS_PAGE, overlay.tree.root_note_path(PROFILE)) or path not in overlay.notes:
            continue
        whole = len(overlay.notes[path]) <= _WHOLE_NOTE_CHARS
        text = overlay.notes[path] if whole else "\n".join(text for _, text in sorted(passages[path].items()))
        if len(text) <= room:
            shown.append(_Shown(path, text, whole))
            room -= len(text)
    return shown


def _clipped(text: str) -> str:
    return text if len(text) <= _GUIDANCE_CHARS else f"{text[:_GUIDANCE_CHARS]}\n[The file goes on.]"
