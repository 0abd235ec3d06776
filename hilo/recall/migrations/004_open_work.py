"""Handovers say whether they were written with open work, so that a session's start need not read the others."""

from sqlite3 import Connection

from hilo.consolidate.handover_text import first_open_item


def migrate(db: Connection) -> None:
    # Forgetting may cut a handover's open work out later, so a reader still looks at the text.
    db.execute("ALTER TABLE handovers ADD COLUMN had_open_work INTEGER NOT NULL DEFAULT 1")
    # An unforget can give open work back to one whose text a forget has cut.
    uncut = db.execute(
        "SELECT id, text FROM handovers WHERE id NOT IN"
        " (SELECT row_key FROM revision_cells WHERE table_name = 'handovers' AND column_name = 'text')"
    )
    settled = [(number,) for number, text in uncut if not first_open_item(text)]
    db.executemany("UPDATE handovers SET had_open_work = 0 WHERE id = ?", settled)
    for name, column in (("folder", "workspace"), ("workspace", "workspace_tree")):
        db.execute(f"DROP INDEX open_handovers_by_{name}")
        db.execute(
            f"CREATE INDEX open_handovers_by_{name} ON handovers (agent, {column}, through)"
            " WHERE state = 'live' AND NOT closed AND had_open_work"
        )
