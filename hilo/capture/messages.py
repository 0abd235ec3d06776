"""The stored messages, and every change to them.

A message is `pending` until a run takes it, `frozen` while that run is open, and then `covered` if a model read it or
`skipped` if none did. An undo changes states too, through the cells of its revision. A *held* message waits as
`skipped`, and is pending only within the transaction in which a backfill freezes its run.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import chain, groupby, islice
from operator import attrgetter
from typing import Literal, NamedTuple, Self

from hilo import clock
from hilo.capture.storable import digest
from hilo.home.database import Database
from hilo.memory.history import cells

Role = Literal["user", "assistant", "tool"]

_WAITING = "agent = ? AND state IN ('pending', 'frozen')"
_HELD = "INDEXED BY held_messages WHERE agent = ? AND is_held AND state = 'skipped' AND at >= ?"
# Neither a step nor, on a client, something that a second reading added.
TALK = "role <> 'tool' AND (covered_chars = 0 OR covered_chars < length(text))"
_ROWS_AT_ONCE, _ROWS_AN_INSERT = 5_000, 100
_SHARED = attrgetter("conversation", "workspace", "user", "project")
_OWN = attrgetter("identity", "id", "role", "text", "at")
_TOTALS = "SELECT count(*), coalesce(sum(length(text)), 0), count(DISTINCT conversation) FROM messages"

CELLS = cells.Rules(
    read="SELECT state, covered_chars FROM messages WHERE seq = ?",
    write={
        "state": "UPDATE messages SET state = ? WHERE seq = ?",
        "covered_chars": "UPDATE messages SET covered_chars = ? WHERE seq = ?",
    },
)


class Entry(NamedTuple):
    """A message that is ready to store: redacted, bounded and free of purged text."""

    identity: str
    id: str
    conversation: str
    role: str
    text: str
    at: str
    workspace: str | None
    user: str | None
    project: int | None = None


@dataclass(frozen=True)
class Message:
    """One stored message. `id` is the host's own; `seq` is unique in the node."""

    seq: int
    id: str
    conversation: str
    role: Role
    text: str
    at: datetime
    workspace: str | None = None
    user: str | None = None
    covered_chars: int = 0
    harness: str = "jsonl"
    project: int | None = None
    title: str | None = None  # the conversation's, on its first message

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> Self:
        return cls(
            seq=row["seq"],
            id=row["id"],
            conversation=row["conversation"],
            role=row["role"],
            text=row["text"],
            at=datetime.fromisoformat(row["at"]),
            workspace=row["workspace"],
            user=row["user"],
            covered_chars=row["covered_chars"],
            harness=row["harness"],
            project=row["project"],
            title=row["title"],
        )


@dataclass(frozen=True)
class Estimate:
    """How much some messages hold."""

    messages: int = 0
    chars: int = 0
    conversations: int = 0


class Unsent(NamedTuple):
    """A client's message that the main node has not confirmed."""

    seq: int
    harness: str
    entry: Entry
    is_covered: bool


def get(db: Database, seq: int) -> Message:
    return Message.from_row(db.execute("SELECT * FROM messages WHERE seq = ?", (seq,)).fetchone())


def last_conversation(db: Database, agent: str) -> str:
    """The conversation of the agent's newest message. It must have one."""
    newest = db.execute("SELECT conversation FROM messages WHERE agent = ? ORDER BY at DESC LIMIT 1", (agent,))
    return str(newest.fetchone()[0])


def talk_among(db: Database, seqs: Iterable[int]) -> int:
    among = f"SELECT count(*) FROM messages WHERE seq IN (SELECT value FROM json_each(?)) AND {TALK}"
    return int(db.execute(among, (json.dumps(list(seqs)),)).fetchone()[0])


def unfrozen_count(db: Database, agent: str) -> int:
    """How many messages wait for a run to take them."""
    waiting = f"SELECT count(*) FROM messages WHERE agent = ? AND state = 'pending' AND {TALK}"
    return int(db.execute(waiting, (agent,)).fetchone()[0])


def pending_count(db: Database, agent_name: str) -> int:
    """How much talk no finished run has covered yet, the messages frozen into an unfinished run included."""
    return int(db.execute(f"SELECT count(*) FROM messages WHERE {_WAITING} AND {TALK}", (agent_name,)).fetchone()[0])


def pending_size(db: Database, agent: str) -> Estimate:
    return Estimate(*db.execute(f"{_TOTALS} WHERE {_WAITING}", (agent,)).fetchone())


def held_size(db: Database, agent: str, since: datetime | None = None) -> Estimate:
    """How much waits for a backfill."""
    return Estimate(*db.execute(f"{_TOTALS} {_HELD}", (agent, clock.stamp(since) if since else "")).fetchone())


def any_held(db: Database, agent: str, since: datetime | None) -> bool:
    return bool(db.execute(f"SELECT 1 FROM messages {_HELD}", (agent, clock.stamp(since) if since else "")).fetchone())


def pending_texts(db: Database, agent: str) -> list[tuple[int, str]]:
    """The `seq` and text of each message that waits for a run or is in one."""
    return [(seq, text) for seq, text in db.execute(f"SELECT seq, text FROM messages WHERE {_WAITING}", (agent,))]


def texts_with(db: Database, agent: str, letters: str) -> Iterator[tuple[int, str]]:
    """The `seq` and text of each message with those letters, newest first. No read stays open for long."""
    (last,) = db.execute("SELECT coalesce(max(seq), 0) FROM messages").fetchone()
    for end in range(last, 0, -_ROWS_AT_ONCE):
        yield from db.execute(
            "SELECT seq, text FROM messages NOT INDEXED WHERE seq > ? AND seq <= ? AND agent = ? AND text LIKE ?",
            (end - _ROWS_AT_ONCE, end, agent, f"%{letters}%"),
        ).fetchall()


def size_of(db: Database, seqs: list[int]) -> Estimate:
    chosen = db.execute(f"{_TOTALS} WHERE seq IN (SELECT value FROM json_each(?))", (json.dumps(seqs),))
    return Estimate(*chosen.fetchone())


def prepare_to_add(db: Database) -> None:
    """A trigger makes SQLite journal each insert's pages. In a temporary file, that doubles the cost of `add`."""
    db.execute("PRAGMA temp_store = MEMORY")
    db.execute("PRAGMA cache_size = -16000")  # a commit's pages, so that none is written twice


def add(db: Database, agent: str, harness: str, entry: Entry, captured_at: str) -> bool:
    """Store a pending message. False if one with the same identity is stored already."""
    return add_all(db, agent, harness, [entry], captured_at) == 1


def add_all(db: Database, agent: str, harness: str, entries: Sequence[Entry], captured_at: str) -> int:
    """Like `add` for each entry, and return how many were new. Rows that share a statement share its journal too."""
    added = 0
    for shared, run in groupby(entries, _SHARED):
        while some := list(islice(run, _ROWS_AN_INSERT)):
            values = [agent, harness, captured_at, *shared, *chain.from_iterable(map(_OWN, some))]
            added += db.execute(_insert(len(some)), values).rowcount
    return added


@cache
def _insert(rows: int) -> str:
    """What the rows share is bound once, since sqlite3 is slow to bind values, and None most of all."""
    return (
        "INSERT INTO messages"
        " (agent, harness, captured_at, conversation, workspace, user, project, identity, id, role, text, at)"
        f" VALUES {', '.join(['(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?, ?, ?, ?, ?)'] * rows)} ON CONFLICT DO NOTHING"
    )


def steps_after(db: Database, seq: int) -> int:
    """How many steps, of any agent, were stored with their text after that message."""
    sql = "SELECT count(*) FROM messages NOT INDEXED WHERE seq > ? AND role = 'tool' AND text <> ''"
    return int(db.execute(sql, (seq,)).fetchone()[0])


def newest(db: Database) -> int:
    """The highest `seq` in the node, or 0."""
    return int(db.execute("SELECT coalesce(max(seq), 0) FROM messages").fetchone()[0])


def last_added(db: Database) -> int:
    """The `seq` of the message that `add` has just stored on this connection."""
    return int(db.execute("SELECT last_insert_rowid()").fetchone()[0])


def add_withdrawn(db: Database, agent: str, harness: str, entry: Entry, captured_at: str) -> None:
    """Store a message as `withdraw` would leave it, so that its copy in a fork is known for one."""
    if add(db, agent, harness, entry._replace(text=""), captured_at):
        db.execute(
            "UPDATE messages SET pruned = ?, state = 'skipped' WHERE seq = ?", (digest(entry.text), last_added(db))
        )


def hold(db: Database, after: int, before: datetime | None) -> None:
    """Keep for a backfill what was stored after that `seq`: all of it, or what was said before a time."""
    db.execute(
        "UPDATE messages NOT INDEXED SET is_held = 1, state = 'skipped'"
        " WHERE seq > ?1 AND state = 'pending' AND (?2 IS NULL OR at < ?2)",
        (after, before and clock.stamp(before)),
    )


@contextmanager
def released(db: Database, agent: str, since: datetime | None, most_chars: int) -> Iterator[None]:
    """Have the oldest held messages pending, up to about that much text. Those still pending afterwards wait again."""
    seqs, chars = list[int](), 0
    oldest = f"SELECT seq, length(text) - covered_chars FROM messages {_HELD} ORDER BY at, seq"
    with closing(db.execute(oldest, (agent, clock.stamp(since) if since else ""))) as rows:
        while chars < most_chars and (row := rows.fetchone()):
            seqs.append(row[0])
            chars += row[1]
    db.executemany("UPDATE messages SET state = 'pending' WHERE seq = ?", zip(seqs))
    yield
    db.executemany("UPDATE messages SET state = 'skipped' WHERE seq = ? AND state = 'pending'", zip(seqs))


def entitle(db: Database, agent: str, conversation: str, title: str, committed: int) -> None:
    """Put a conversation's title on its first message that has text, and on no other.

    The index may have read the messages up to the `seq` that is `committed`, and is told if one of those changes.
    """
    its = "agent = :agent AND conversation = :of"
    first = f"(SELECT seq FROM messages WHERE {its} AND pruned IS NULL ORDER BY at, seq LIMIT 1)"
    changed = db.execute(
        f"UPDATE messages SET title = iif(seq = {first}, :title, NULL) WHERE seq IN ("
        f"SELECT seq FROM messages INDEXED BY titled_messages WHERE {its} AND title IS NOT NULL UNION SELECT {first}"
        f") AND title IS NOT iif(seq = {first}, :title, NULL) RETURNING seq",
        {"agent": agent, "of": conversation, "title": title},
    ).fetchall()
    stale = [(seq,) for (seq,) in changed if seq <= committed]
    db.executemany("UPDATE message_blocks SET stamp = random() WHERE block = ? >> 12", stale)


def freeze(db: Database, seqs: Iterable[int]) -> None:
    db.executemany("UPDATE messages SET state = 'frozen' WHERE seq = ?", zip(seqs))


def thaw(db: Database, seqs: Iterable[int]) -> None:
    """Make frozen messages pending again. What earlier runs covered of each stays covered."""
    db.executemany("UPDATE messages SET state = iif(pruned IS NULL, 'pending', 'skipped') WHERE seq = ?", zip(seqs))


def skip(db: Database, seqs: Iterable[int]) -> None:
    db.executemany("UPDATE messages SET state = 'skipped', is_held = 0 WHERE seq = ?", zip(seqs))


def cover(db: Database, seq: int, through: int, *, whole: bool, read: bool) -> None:
    """Record that a finished run got `through` that many characters. A message with more to read waits again."""
    if whole:
        done = "UPDATE messages SET covered_chars = ?, state = ?, is_held = 0 WHERE seq = ?"
        db.execute(done, (through, "covered" if read else "skipped", seq))
    else:
        waits = "UPDATE messages SET covered_chars = ?, state = iif(is_held, 'skipped', 'pending') WHERE seq = ?"
        db.execute(waits, (through, seq))


def requeue(db: Database, starts: Iterable[tuple[int, int]]) -> None:
    """Have messages read again. Each pair is a `seq` and the character to start from."""
    db.executemany(
        "UPDATE messages SET state = 'pending', covered_chars = ? WHERE seq = ?",
        ((start, seq) for seq, start in starts),
    )


def unlabelled(db: Database, after: int, through: int) -> list[tuple[int, str]]:
    """The `seq` and folder of each message in that range that has a folder and no project."""
    rows = db.execute(
        "SELECT seq, workspace FROM messages WHERE seq > ? AND seq <= ? AND project IS NULL AND workspace LIKE '/%'",
        (after, through),
    )
    return [(seq, folder) for seq, folder in rows]


def label(db: Database, projects: Iterable[tuple[int, int]]) -> None:
    """Each pair is a project's id and a `seq`."""
    db.executemany("UPDATE messages SET project = ? WHERE seq = ?", projects)


def redate(db: Database, seq: int, at: str) -> None:
    """Correct a message's time, and keep the time that its host first claimed."""
    db.execute("UPDATE messages SET claimed_at = coalesce(claimed_at, at), at = ? WHERE seq = ?", (at, seq))


def prune(db: Database, texts: Iterable[tuple[int, str]]) -> None:
    """Drop the text of each `(seq, text)`. A digest stays, so that a reread does not store the message again."""
    sql = "UPDATE messages SET text = '', title = NULL, is_held = 0, pruned = ? WHERE seq = ?"
    db.executemany(sql, ((digest(text), seq) for seq, text in texts))


def withdraw(db: Database, seqs: Iterable[int]) -> None:
    """Take messages off the record. Each loses its text and waits for no run. Its row stays, to stop a reread."""
    chosen = "seq IN (SELECT value FROM json_each(?))"
    listed = (json.dumps(list(seqs)),)
    prune(db, db.execute(f"SELECT seq, text FROM messages WHERE {chosen} AND pruned IS NULL", listed).fetchall())
    db.execute(f"UPDATE messages SET state = 'skipped' WHERE {chosen} AND state = 'pending'", listed)


def drop(db: Database, seqs: Iterable[int]) -> list[Role]:
    """Delete those of the messages that no run has taken, so that they can be stored anew. Return their roles."""
    dropped = db.execute(
        "DELETE FROM messages WHERE seq IN (SELECT value FROM json_each(?))"
        " AND iif(is_held, state = 'skipped', state = 'pending') AND covered_chars = 0 RETURNING role",
        (json.dumps(list(seqs)),),
    )
    return [role for (role,) in dropped]


def unsent(db: Database, agent: str, most: int, most_chars: int, *, talk_only: bool = False) -> list[Unsent]:
    """A client's oldest waiting messages, up to the one that reaches either limit."""
    found, chars = list[Unsent](), 0
    which = f"agent = ? AND state = 'pending' AND {TALK if talk_only else 'true'}"
    rows = db.execute(f"SELECT * FROM messages WHERE {which} ORDER BY at, seq", (agent,))
    while len(found) < most and chars < most_chars and (row := rows.fetchone()):
        found.append(
            Unsent(row["seq"], row["harness"], Entry._make(row[key] for key in Entry._fields), row["covered_chars"] > 0)
        )
        chars += len(row["text"])
    rows.close()
    return found


def mark_sent(db: Database, texts: list[tuple[int, str]]) -> None:
    """On a client: the main node has these messages now, so they are covered and pruned here."""
    prune(db, texts)
    db.executemany("UPDATE messages SET state = 'covered' WHERE seq = ?", ((seq,) for seq, _ in texts))


def forget_sent(db: Database, agent: str) -> None:
    """On a client: drop the record of what was sent, so that a reread captures and sends those messages again."""
    db.execute("DELETE FROM messages WHERE agent = ? AND state = 'covered'", (agent,))


def forget_agent(db: Database, agent: str) -> None:
    db.execute("DELETE FROM messages WHERE agent = ?", (agent,))
