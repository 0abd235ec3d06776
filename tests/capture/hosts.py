"""Stand-ins for the hosts that write SQLite, with the tables and columns that Hilo reads."""

import json
import sqlite3

import zstandard

from tests.capture.records import SAMPLES, lines

START = 1_773_064_920
SHOP = "/home/alex/work/shop"


def sample(name):
    return [json.loads(line) for line in (SAMPLES / name).read_text().splitlines()]


class Host:
    """It stays open like a running host and never checkpoints, so what it writes is only in the log."""

    def __init__(self, file, schema):
        file.parent.mkdir(parents=True, exist_ok=True)
        self.file, self.log = file, file.with_name(f"{file.name}-wal")
        self.db = sqlite3.connect(file, isolation_level=None, timeout=0, check_same_thread=False)
        self.db.executescript(f"PRAGMA journal_mode=WAL; PRAGMA wal_autocheckpoint=0; PRAGMA synchronous=OFF; {schema}")

    def insert(self, table, **row):
        self.db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()])

    def close(self):
        self.db.close()


class Hermes(Host):
    def __init__(self, folder):
        super().__init__(
            folder / "state.db",
            """CREATE TABLE sessions (id TEXT PRIMARY KEY, source, user_id, parent_session_id, end_reason, cwd,
                   model_config, started_at REAL);
               CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id, role, content TEXT,
                   timestamp REAL, active, compacted, observed, api_content, codex_message_items);""",
        )
        self.time = START
        self.begin(f"{folder.name}-first", cwd=SHOP)

    def begin(self, name, **columns):
        self.session, self.time = name, self.time + 60
        self.insert("sessions", id=name, started_at=self.time, **columns)

    def say(self, content, role="user", after=10, **columns):
        self.time += after
        row = {"session_id": self.session, "role": role, "content": content, "timestamp": self.time}
        self.insert("messages", **row | columns)


class OpenClaw(Host):
    def __init__(self, root):
        super().__init__(
            root / "agents/main/agent/openclaw-agent.sqlite",
            """CREATE TABLE session_windows (session_id TEXT PRIMARY KEY, session_key TEXT) STRICT;
               CREATE TABLE transcript_events (session_id TEXT, seq INTEGER, event_json TEXT, event_zstd BLOB,
                   PRIMARY KEY (session_id, seq)) STRICT;
               CREATE TABLE transcript_rewrite_watermarks (session_id TEXT, generation TEXT) STRICT;
               CREATE TABLE session_transcript_archives (session_id, session_key, archive_name, archive_blob);
               CREATE TABLE session_transcript_cold_archives (session_id, archive_name, archive_blob);""",
        )
        self.sessions = root / "agents/main/sessions"

    def add(self, session, *events, key="agent:main:main", packed=False):
        self.db.execute("INSERT OR IGNORE INTO session_windows VALUES (?, ?)", (session, key))
        (first,) = self.db.execute("SELECT count(*) FROM transcript_events WHERE session_id = ?", (session,)).fetchone()
        for seq, it in enumerate(events, first):
            payload = {"event_zstd": zstandard.compress(lines(it))} if packed else {"event_json": json.dumps(it)}
            self.insert("transcript_events", session_id=session, seq=seq, **payload)


def event(number, content=None, role="user", **changes):
    content = f"message {number}" if content is None else content
    message = {"role": role, "content": content, "timestamp": (START + number) * 1000, **changes}
    return {"type": "message", "id": f"{number:08x}", "timestamp": "2026-03-09T14:02:00Z", "message": message}
