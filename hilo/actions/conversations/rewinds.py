"""Taking out of the notes what rests only on messages that were rewound after a run had read them."""

import json
from collections import defaultdict

from hilo.capture import rewound
from hilo.consolidate import handovers
from hilo.home.database import Database, transaction
from hilo.memory import phrases, revisions
from hilo.memory.agent import Agent
from hilo.memory.changes import REWIND, Change, Draft
from hilo.memory.history import ledger, origins
from hilo.text import lines


def follow_rewinds(db: Database, agent: Agent) -> list[str]:
    """Remove those lines and handovers in one revision, and return what to tell the owner. Hold the run lock."""
    if not (messages := rewound.unsettled(db, agent.name)):
        return []

    def settle(_: int | None = None) -> None:
        with transaction(db):
            rewound.settle(db, agent.name, messages.values())

    with revisions.writing(agent.home, db, [it.id for it in (agent.tree, *agent.enrolments())]) as trees:
        for tree in trees.values():
            ledger.notice_hand_edits(db, tree)
        changes = [
            Change(tree_id, path, before, _without(before, gone))
            for (tree_id, path), gone in _resting_on(db, set(messages)).items()
            if tree_id in trees and (before := ledger.kept_text(trees[tree_id], path))
        ]
        cells = handovers.withdrawal_for(db, list(messages))
        if not (changes or cells):
            settle()
            return []
        draft = Draft(REWIND, "Took out what rested on rewound messages.", changes, cells=cells, owner=agent.tree.id)
        revision = revisions.commit(db, trees, draft, settle)
    notice = f"Lines that rested on rewound messages were taken out. `hilo undo {revision}` puts them back."
    return [notice] if changes else []


def _resting_on(db: Database, messages: set[int]) -> dict[tuple[str, str], set[str]]:
    """By tree and note, the wording of each line that has no other evidence and has not been reworded since."""
    cited = "SELECT DISTINCT tree, line FROM line_sources WHERE message IN (SELECT value FROM json_each(?))"
    found = defaultdict[tuple[str, str], set[str]](set)
    for tree_id, line in db.execute(cited, (json.dumps(list(messages)),)).fetchall():
        for path in origins.notes_holding(db, tree_id, line):
            origin = origins.recorded(db, tree_id, path, line)
            evidence = {it.message for it in origins.evidence(db, origin)} if origin else set()
            if evidence and evidence <= messages:
                found[tree_id, path].add(origins.wording(line))
    return found


def _without(note: str, wordings: set[str]) -> str:
    bom, kept, below = lines.bom_of(note), [], ""
    for line in reversed(lines.split(note.removeprefix(bom))):
        kept.append(phrases.stand_in(line, below) if origins.wording(line) in wordings else line)
        below = kept[-1] if kept[-1].strip() else below
    return bom + "".join(reversed(kept))
