"""Handovers say whether they were written with open work, so that a session's start need not read the others.

The rules for open work are a frozen copy: a migration must give the same result under every later Hilo.
"""

import re
from sqlite3 import Connection

_OPEN_WORDS = r"(?:still )?(?:open|next|to.?do|pending|unfinished|remaining|blocked|in progress|objective)\b"
_DONE_WORDS = r"(?:done|finished|completed)\b"
_OPEN, _DONE = (re.compile(rf"\W*{words}", re.IGNORECASE) for words in (_OPEN_WORDS, _DONE_WORDS))
_HEADING = re.compile(rf"(#{{1,6}}) .*|\*\*[^*]{{1,40}}\*\*:?\s*$|(?:{_OPEN_WORDS}|{_DONE_WORDS})[\w ]{{0,20}}:", re.I)
_NOTHING = re.compile(r"\W*(?:(?:nothing|none|n/a|no open \w+)(?: is)?(?: open| left| pending| yet)?\W*)?", re.I)
_BELOW_HEADINGS = 7


def migrate(db: Connection) -> None:
    # Forgetting may cut a handover's open work out later, so a reader still looks at the text.
    db.execute("ALTER TABLE handovers ADD COLUMN had_open_work INTEGER NOT NULL DEFAULT 1")
    # A handover that a forget has cut stays marked as open, since an unforget can give its open work back.
    uncut = db.execute(
        "SELECT id, text FROM handovers WHERE id NOT IN"
        " (SELECT row_key FROM revision_cells WHERE table_name = 'handovers' AND column_name = 'text')"
    )
    settled = [(number,) for number, text in uncut if not _has_open_work(text)]
    db.executemany("UPDATE handovers SET had_open_work = 0 WHERE id = ?", settled)
    for name, column in (("folder", "workspace"), ("workspace", "workspace_tree")):
        db.execute(f"DROP INDEX open_handovers_by_{name}")
        db.execute(
            f"CREATE INDEX open_handovers_by_{name} ON handovers (agent, {column}, through)"
            " WHERE state = 'live' AND NOT closed AND had_open_work"
        )


def _has_open_work(text: str) -> bool:
    blocks = _blocks(text)
    labelled = [block for block in blocks if _OPEN.match(block[0]) and _HEADING.match(block[0])]
    for first, *rest in labelled or [block for block in blocks if not _DONE.match(block[0])]:
        if heading := _HEADING.match(first):
            first = first.partition(":")[2] if heading[1] else first[heading.end() :]
        if not all(map(_NOTHING.fullmatch, (first, *rest))):
            return True
    return False


def _blocks(text: str) -> list[list[str]]:
    blocks, depth, in_code = list[list[str]](), _BELOW_HEADINGS, False
    for line in text.strip().split("\n"):
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        heading = None if in_code else _HEADING.match(line)
        its_depth = len(heading[1]) if heading and heading[1] else _BELOW_HEADINGS
        is_label = bool(_OPEN.match(line) or _DONE.match(line))
        if not blocks or (heading and (is_label or its_depth <= depth)):
            blocks.append([])
            depth = its_depth if is_label else _BELOW_HEADINGS
        blocks[-1].append(line)
    return blocks
