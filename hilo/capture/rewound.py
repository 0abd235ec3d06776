"""The record of messages that their hosts took back."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from hilo.home.database import Database


class Rewound(NamedTuple):
    """A message that was taken back. Its time tells it from another with which its host reused the id."""

    harness: str
    identity: str
    at: str


def add(db: Database, agent: str, rewound: Rewound, unsettled: int | None) -> None:
    db.execute("INSERT OR IGNORE INTO rewound VALUES (?, ?, ?, ?, ?)", (agent, *rewound, unsettled))


def includes(db: Database, agent: str, message: Rewound) -> bool:
    sql = "SELECT 1 FROM rewound WHERE agent = ? AND harness = ? AND identity = ? AND at = ?"
    return db.execute(sql, (agent, *message)).fetchone() is not None


def any_among(db: Database, agent: str, harness: str, identities: list[str]) -> bool:
    sql = "SELECT 1 FROM rewound WHERE agent = ? AND harness = ? AND identity IN (SELECT value FROM json_each(?))"
    return db.execute(sql, (agent, harness, json.dumps(identities))).fetchone() is not None


def any_of(db: Database, agent: str) -> bool:
    return db.execute("SELECT 1 FROM rewound WHERE agent = ?", (agent,)).fetchone() is not None


def unsettled(db: Database, agent: str) -> dict[int, Rewound]:
    """The stored messages whose withdrawal has still to reach the notes or the main node, by `seq`."""
    rows = db.execute(
        "SELECT unsettled, rewound.harness, rewound.identity, rewound.at FROM rewound JOIN messages ON seq = unsettled"
        " WHERE rewound.agent = ? AND unsettled IS NOT NULL AND state <> 'frozen'",
        (agent,),
    )
    return {seq: Rewound(*rest) for seq, *rest in rows}


def settle(db: Database, agent: str, messages: Iterable[Rewound]) -> None:
    sql = "UPDATE rewound SET unsettled = NULL WHERE agent = ? AND harness = ? AND identity = ? AND at = ?"
    db.executemany(sql, ((agent, *it) for it in messages))


def forget_agent(db: Database, agent: str) -> None:
    db.execute("DELETE FROM rewound WHERE agent = ?", (agent,))
