"""Whether two statements in different places speak of the same thing."""

import re
from pathlib import PurePosixPath

from hilo.memory import memories
from hilo.review.statements import Statement
from hilo.text.dates import first_date
from hilo.text.terms import content_words

# A statement that starts like this takes its subject from its note or heading.
_NO_SUBJECT = re.compile(
    r"(?i)(?:it|its|he|she|they|his|her|their|this|that|these|is|are|was|has|uses|runs|lives|works|likes|prefers"
    r"|needs|wants|listens|requires|then|fix|cause|status)\b|[\w *`-]{1,24}:\W"
)
_VARIANT = re.compile(
    r"(?i)\b(?:staging|prod(?:uction)?|dev(?:elopment)?|local|ci|macos|linux|windows|ios|android|frontend|backend|v\d+)\b"
)
_OF_NO_ONE_SUBJECT = ("", memories.FOLDER, memories.LESSONS)


def have_one_subject(one: Statement, other: Statement) -> bool:
    paths = PurePosixPath(one.lines.path), PurePosixPath(other.lines.path)
    if paths[0] == paths[1] and one.under == other.under:
        return True
    if any(_NO_SUBJECT.match(it.words) or " > " in it.under for it in (one, other)):
        return False
    if _variants(one) != _variants(other):
        return False
    if paths[0] == paths[1]:
        return all(it.lines.date for it in (one, other)) or _either_is_named(one, one.under, other.under)
    # people/ana.md and people/ben.md may say the same of two people, and projects/a.md and b.md of two projects.
    each_has_its_own = all(
        one.project is None and "/".join(it.parts[:-1][:1]) not in _OF_NO_ONE_SUBJECT for it in paths
    )
    return not each_has_its_own or _either_is_named(one, *(it.stem for it in paths))


def variants_in(text: str) -> frozenset[str]:
    """The environments and platforms that a text names, of which different things may be true."""
    return frozenset(it.lower() for it in _VARIANT.findall(text))


def _either_is_named(statement: Statement, *titles: str) -> bool:
    said = content_words(statement.words)
    return any(first_date(title) or ((named := content_words(title)) and named <= said) for title in titles)


def _variants(statement: Statement) -> frozenset[str]:
    return variants_in(f"{PurePosixPath(statement.lines.path).stem} {statement.under} {statement.words}")
