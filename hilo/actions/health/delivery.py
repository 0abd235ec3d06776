"""Sending queued inbox entries through apprise. What fails stays queued."""

import logging
from datetime import timedelta

from hilo import clock
from hilo.actions.health.inbox import target_digest
from hilo.errors import HiloError
from hilo.home import database, locks, network
from hilo.home.database import Database
from hilo.home.keys import api_key
from hilo.home.layout import Home
from hilo.home.settings import node_settings

_RETRY_AFTER = timedelta(minutes=15)


def is_due(db: Database) -> bool:
    before = clock.stamp(clock.now() - _RETRY_AFTER)
    return db.execute("SELECT 1 FROM outbox WHERE coalesce(tried_at, '') < ?", (before,)).fetchone() is not None


def deliver(home: Home) -> tuple[int, list[str]]:
    """Returns how many sendings succeeded, and why the others did not."""
    targets = {target_digest(target): (number, target) for number, target in enumerate(node_settings(home).notify, 1)}
    sent, failures = 0, dict[str, str]()
    with locks.hold(home.lock_file("delivery"), "sending reports"), database.connect(home) as db:
        queued = db.execute("SELECT entry, target, title, body FROM outbox JOIN inbox ON entry = id ORDER BY id")
        for entry, digest, title, body in queued.fetchall():
            # A target that the owner has removed is owed nothing, and one that has just failed is not tried again.
            if digest in targets and (error := failures.get(digest) or _send(home, *targets[digest], title, body)):
                failures[digest] = error
                db.execute(
                    "UPDATE outbox SET tried_at = ?, error = ? WHERE entry = ? AND target = ?",
                    (clock.stamp(), error, entry, digest),
                )
            else:
                sent += digest in targets
                db.execute("DELETE FROM outbox WHERE entry = ? AND target = ?", (entry, digest))
    return sent, list(failures.values())


def target_problem(home: Home, number: int, target: str) -> str | None:
    """Why a target cannot work, found without sending. Never shows the URL, which may hold a token."""
    import apprise

    # apprise logs URLs and servers' answers, and either may hold a token.
    logging.getLogger("apprise").disabled = True
    if not (url := _url(home, target)):
        return f"Target {number} of `notify` is no URL, nor the name of a key. Store one with `hilo key set NAME`."
    if not apprise.Apprise().add(url):
        return f"Target {number} of `notify` is no URL that apprise knows. Correct it in config.yaml."
    return None


def _send(home: Home, number: int, target: str, title: str, body: str) -> str | None:
    import apprise

    if problem := target_problem(home, number, target):
        return problem
    url = _url(home, target) or ""
    if apprise.Apprise(url).notify(body, title, body_format=apprise.NotifyFormat.TEXT):
        return None
    try:
        network.check()
        advice = "Check its URL and server."
    except HiloError as error:
        advice = str(error)
    return f"Target {number} of `notify` ({url.partition(':')[0]}) did not take a message. {advice}"


def _url(home: Home, target: str) -> str | None:
    return target if "://" in target else api_key(home, target) if target.isidentifier() else None
