"""How a hit is cited, to people and to agents alike."""

from collections import Counter
from typing import TYPE_CHECKING

from hilo.search.results import Hit
from hilo.search.stamps import StampedHit
from hilo.text.conflicts import IN_CONFLICT
from hilo.text.display import place

if TYPE_CHECKING:
    from hilo.actions.notes.read import Excerpt

SOURCE_LABELS = {
    "owner": "said by the owner",
    "agent": "said by the agent",
    "hand": "written by hand",
    "adopted": "adopted",
    "folder": "read-only notes folder",
    "template": "from the template",
    "unverified": "no verified source",
    "unknown": "source unknown",
}


def source_label(source: str, speaker: str | None = None) -> str:
    return f"said by {speaker}" if speaker else SOURCE_LABELS.get(source, source)


def citation(hit: Hit) -> str:
    """The place, the project, the heading, the date unless they or the text show it, and a stamped hit's source."""
    where = place(hit.label, hit.start_line, hit.end_line)
    date = hit.date if hit.date and hit.date not in f"{where} {hit.heading} {hit.text}" else None
    source = source_label(hit.source, hit.speaker) if isinstance(hit, StampedHit) else None
    return " · ".join(filter(None, (where, *marks(hit.project, hit.in_conflict), hit.heading, date, source)))


def marks(project: str | None, in_conflict: bool) -> list[str]:
    """What a reader must know before taking a text for a fact: whose it is, and whether a merge left it unsettled."""
    return [*([f"project {project}"] if project else []), *([IN_CONFLICT] if in_conflict else [])]


def provenance_header(excerpt: "Excerpt") -> str:
    """One line: the place, the note's last change, and who its lines come from."""
    from hilo.actions.notes.read import FolderExcerpt

    where = f"{place(excerpt.label, excerpt.start_line, excerpt.end_line)} of {excerpt.total_lines} lines"
    warnings = marks(excerpt.project, excerpt.in_conflict)
    if isinstance(excerpt, FolderExcerpt):
        day = f"changed {excerpt.changed_at!s:.10}"
        return " · ".join((where, *warnings, day, SOURCE_LABELS["folder"], excerpt.file))
    changed = f"changed {excerpt.changed_at[:10]} by {excerpt.changed_by}" if excerpt.changed_at else None
    speakers = iter(excerpt.speakers)
    labels = (source_label(it, next(speakers, None) if it == "owner" else None) for it in excerpt.sources if it)
    counts = Counter(labels).most_common()
    sources = ", ".join(label + f" ({lines})" * (len(counts) > 1) for label, lines in counts)
    version = f"ETag {excerpt.etag}" if excerpt.etag else f"as of revision {excerpt.revision}"
    versions = f"revisions {', '.join(map(str, excerpt.revisions))}" if len(excerpt.revisions) > 1 else None
    return " · ".join(filter(None, (where, *warnings, changed, sources, versions, version)))
