"""The inbox of reports and alerts. Each entry is also queued for every `notify` target."""

from dataclasses import dataclass
from datetime import timedelta

from hilo import clock
from hilo.actions import review
from hilo.actions.health import other_computers, outbox, report
from hilo.actions.health.problems import agent_problems, node_problems, settings_problem
from hilo.actions.health.status import status
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.daemon_state import DaemonState
from hilo.home.database import Database, transaction
from hilo.home.layout import Home
from hilo.home.settings import node_settings
from hilo.memory.agent import Agent

_KEPT_FOR = timedelta(days=90)


@dataclass(frozen=True)
class Entry:
    id: int
    at: str
    kind: str
    title: str
    body: str


def entries(home: Home, limit: int) -> list[Entry]:
    """The latest entries, newest first."""
    with database.connect(home) as db:
        return [Entry(*row) for row in db.execute("SELECT * FROM inbox ORDER BY id DESC LIMIT ?", (limit,))]


def post_report(home: Home) -> None:
    now = status(home)
    findings = review.counts(home, [it.name for it in now.agents if it.available])
    with database.connect(home) as db, transaction(db):
        db.execute("DELETE FROM inbox WHERE at < ?", (clock.stamp(clock.now() - _KEPT_FOR),))
        # A report that never went out is of no use beside a newer one.
        outbox.drop_reports(db)
        _post(home, db, "report", report.title(now), report.body(now, findings))


def last_report_at(db: Database) -> str:
    row = db.execute("SELECT at FROM inbox WHERE kind = 'report' ORDER BY id DESC").fetchone()
    return str(row[0]) if row else ""


def post_alerts(home: Home, db: Database) -> None:
    """Post an alert for each new or changed problem. Only the daemon calls this."""
    # An alert about a failed delivery would not arrive either. Status and the next session tell of it.
    of_node = node_problems(home, db, DaemonState("running", installed=False))
    current = {("the node", problem.kind): problem for problem in of_node if problem.kind != "delivery"}
    for name in home.agent_names():
        try:
            problems = agent_problems(db, Agent.load(home, name), daemon_running=True)
        except HiloError as error:
            problems = [settings_problem(name, str(error))]
        current |= {(name, problem.kind): problem for problem in problems}
    current |= {("the node", problem.kind): problem for problem in other_computers.computer_problems(db)}
    for agent in filter(other_computers.deserves_alert, other_computers.elsewhere(db)):
        current |= {(f"{agent.name} on {agent.computer}", problem.kind): problem for problem in agent.problems}
    told = {(subject, kind): fingerprint for subject, kind, fingerprint in db.execute("SELECT * FROM alerts")}
    news = {key: problem for key, problem in current.items() if told.get(key) != problem.fingerprint}
    if not news and told.keys() == current.keys():
        return
    with transaction(db):
        db.execute("DELETE FROM alerts")
        db.executemany("INSERT INTO alerts VALUES (?, ?, ?)", ((*key, it.fingerprint) for key, it in current.items()))
        if news:
            names = list(dict.fromkeys(name for name, _ in news))
            subject = f"{names[0]} needs" if len(names) == 1 else f"{names[0]} and {len(names) - 1} more need"
            lines = (f"{name}: {problem.text}\nNext: {problem.command}" for (name, _), problem in news.items())
            _post(home, db, "alert", f"Hilo: {subject} you", "\n\n".join(lines))


def post_news(home: Home, db: Database, title: str, body: str) -> None:
    with transaction(db):
        _post(home, db, "alert", title, body)


def _post(home: Home, db: Database, kind: str, title: str, body: str) -> None:
    entry = db.execute(
        "INSERT INTO inbox (at, kind, title, body) VALUES (?, ?, ?, ?)", (clock.stamp(), kind, title, body)
    ).lastrowid
    try:
        targets = node_settings(home).notify
    except HiloError:
        # A broken config.yaml hides the targets. The entry stays in the inbox, and every command names the fault.
        return
    outbox.add(db, entry, targets)
