"""How a hit is cited, to people and to agents alike."""

from collections import Counter

from hilo.actions.notes.read import Excerpt, FolderExcerpt
from hilo.search.results import Hit
from hilo.search.stamps import StampedHit
from hilo.text.conflicts import IN_CONFLICT
from hilo.text.display import place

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


def citation(hit: Hit) -> str:
    """The place, the project, the heading, the date unless they or the text show it, and a stamped hit's source."""
    where = place(hit.label, hit.start_line, hit.end_line)
    date = hit.date if hit.date and hit.date not in f"{where} {hit.heading} {hit.text}" else None
    source = SOURCE_LABELS.get(hit.source) if isinstance(hit, StampedHit) else None
    return " · ".join(filter(None, (where, *marks(hit.project, hit.in_conflict), hit.heading, date, source)))


def marks(project: str | None, in_conflict: bool) -> list[str]:
    """What a reader must know before taking a text for a fact: whose it is, and whether a merge left it unsettled."""
    return [*([f"project {project}"] if project else []), *([IN_CONFLICT] if in_conflict else [])]


def provenance_header(excerpt: Excerpt) -> str:
    """One line: the place, the note's last change, and who its lines come from."""
    where = f"{place(excerpt.label, excerpt.start_line, excerpt.end_line)} of {excerpt.total_lines} lines"
    warnings = marks(excerpt.project, excerpt.in_conflict)
    if isinstance(excerpt, FolderExcerpt):
        day = f"changed {excerpt.changed_at!s:.10}"
        return " · ".join((where, *warnings, day, SOURCE_LABELS["folder"], excerpt.file))
    changed = f"changed {excerpt.changed_at[:10]} by {excerpt.changed_by}" if excerpt.changed_at else None
    counts = Counter(filter(None, excerpt.sources)).most_common()
    sources = ", ".join(SOURCE_LABELS[source] + f" ({lines})" * (len(counts) > 1) for source, lines in counts)
    version = f"ETag {excerpt.etag}" if excerpt.etag else f"as of revision {excerpt.revision}"
    versions = f"revisions {', '.join(map(str, excerpt.revisions))}" if len(excerpt.revisions) > 1 else None
    return " · ".join(filter(None, (where, *warnings, changed, sources, versions, version)))
