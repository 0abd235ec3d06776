"""History's texts: exact, small, and all within reach of a purge."""

import random
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hilo.home import database
from hilo.home.layout import Home
from hilo.memory.changes import Change, Draft
from hilo.memory.history import ledger, origins, versions
from hilo.text import deltas

TREE = "agents/scout"
RELEASED_HOME = Path(__file__).parents[2] / "fixtures/homes/0.1.0.tar.gz"
PASSAGES = st.lists(
    st.sampled_from(["\ufeff", "\r\n", "\r", '"\\', "王芳😀" * 15, "ab" * 40, "- A fact of some length.\n" * 3])
)


@pytest.fixture
def db(home):
    with database.connect(home) as db:
        db.execute("PRAGMA synchronous = OFF")
        yield db


def facts(count, end="\n"):
    chance = random.Random(count)
    return [f"- {chance.randbytes(12).hex(' ', 3)} é{end}" for _ in range(count)]


def edits(lines, count):
    """The note, and then each time with one line more, changed or moved."""
    chance = random.Random(0)
    for number in range(count):
        yield "\ufeff" + "".join(lines)
        line = [f"- Edit {number}. ", lines[0]][number % 3 == 0]
        lines.insert(chance.randrange(len(lines)), line)
        del lines[: number % 3 != 1]


def save(db, *changes):
    revision = ledger.record(db, Draft("hand", "", [Change(TREE, *it) for it in changes]))
    ledger.mark_applied(db, revision)
    return revision


def save_all(db, path, texts):
    return [save(db, (path, before, after)) for before, after in zip([None, *texts], texts, strict=False)]


def size(db):
    db.execute("VACUUM")
    return db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]


@given(PASSAGES, PASSAGES)
def test_a_delta_gives_the_exact_text(base, text):
    base, text = "".join(base), "".join(text)
    assert deltas.applied(base, deltas.between(base, text)) == text


@pytest.mark.parametrize("end", ["\r\n", " "], ids=["lines", "one long line"])
def test_every_revision_is_exact_and_costs_about_its_change(db, end):
    empty, texts = size(db), list(edits(facts(400, end), 270))
    revisions = save_all(db, "a.md", texts)
    assert [versions.text_after(db, it, TREE, "a.md") for it in revisions] == texts
    assert [it.before for it in versions.changes_to(db, TREE, "a.md")] == [None, *texts[:-1]]
    assert size(db) - empty < 5 * len(texts[0]) + 600 * len(texts)


def test_a_note_that_is_moved_again_and_again_is_stored_once(db):
    text = "".join(lines := facts(400))
    first = save(db, ("0.md", None, text))
    once = size(db)
    for number in range(20):
        moved = text + f"- Move {number}.\n" * (number % 2)
        save(db, (f"{number}.md", text, None), (f"{number + 1}.md", None, moved))
        text = moved
    assert size(db) - once < 2 * len(text)
    assert origins.recorded(db, TREE, "20.md", lines[7]).revision == first


def test_a_rewrite_reaches_every_version_even_where_no_delta_spells_the_text(db, home):
    body = "".join(facts(20))
    texts = [f"{body}Ed Cole\n", *edits([body, "Ed Chan\n", body], 40), body]
    save_all(db, "a.md", texts)
    save(db, ("a.md", body, None), ("b.md", None, f"{body}Ed Chan again\n"))
    save(db, ("c.md", None, "Untouched.\n"))

    def scrubbed(text):
        return text.replace("Ed Chan", "[purged]")

    assert [versions.rewrite(db, *note, scrubbed) for note in versions.notes(db)] == [True, True, False]
    assert [it.after for it in versions.changes_to(db, TREE, "a.md")] == [*map(scrubbed, texts), None]
    assert versions.newest(db, TREE) == {"b.md": f"{body}[purged] again\n", "c.md": "Untouched.\n"}
    ledger.retrace(db, TREE)
    assert origins.recorded(db, TREE, "b.md", "[purged] again")
    assert not origins.recorded(db, TREE, "b.md", "Ed Chan again")
    size(db)
    assert b"Chan" not in home.database_file.read_bytes().replace(b"Change", b"")


def test_a_removed_tree_leaves_no_text_and_takes_none_from_another(db):
    text = "".join(facts(20))
    save(db, ("a.md", None, text), ("b.md", None, "Only here.\n"))
    other = ledger.record(db, Draft("hand", "", [Change("agents/other", "a.md", None, text)]))
    ledger.forget_tree(db, TREE)
    assert versions.text_after(db, other, "agents/other", "a.md") == text
    assert db.execute("SELECT count(*) FROM note_texts").fetchone()[0] == 1


def test_a_released_home_keeps_every_version_and_shrinks(tmp_path):
    with tarfile.open(RELEASED_HOME) as archive:
        archive.extractall(tmp_path / "released", filter="data")
    home = Home.locate(tmp_path / "released/home")
    texts = list(edits(facts(400, "\r\n"), 270))
    added = [[("a.md", before, after)] for before, after in zip([None, *texts], texts, strict=False)]
    added += [[("a.md", texts[-1], None), ("b.md", None, texts[-1] + "Moved."), ("empty.md", None, "")]]
    with closing(sqlite3.connect(home.database_file)) as old, old:
        for changes in added:
            revision = old.execute(
                "INSERT INTO revisions (at, author, summary, state) VALUES ('', 'hand', '', 'applied')"
            )
            rows = [(revision.lastrowid, TREE, *it) for it in changes]
            old.executemany("INSERT INTO revision_files VALUES (?, ?, ?, ?, ?)", rows)
        stored = old.execute("SELECT * FROM revision_files ORDER BY 1, 2, 3").fetchall()
    large = home.database_file.stat().st_size

    with database.connect(home) as db:
        revisions = sorted({row[0] for row in stored})
        assert [(it, *vars(change).values()) for it in revisions for change in versions.changes_of(db, it)] == stored
        assert home.database_file.stat().st_size < large / 10
        # What is written afterwards builds on what was migrated.
        count = db.execute("SELECT count(*) FROM note_texts").fetchone()[0]
        revision = save(db, ("b.md", texts[-1] + "Moved.", texts[0]))
        assert versions.text_after(db, revision, TREE, "b.md") == texts[0]
        assert db.execute("SELECT count(*) FROM note_texts").fetchone()[0] == count
