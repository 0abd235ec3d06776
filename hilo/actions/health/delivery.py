"""Sending queued inbox entries through apprise. What fails stays queued."""

import logging

from hilo.actions.health import outbox
from hilo.errors import HiloError
from hilo.home import database, locks, network
from hilo.home.keys import api_key
from hilo.home.layout import Home
from hilo.home.settings import node_settings


def deliver(home: Home) -> tuple[int, list[str]]:
    """Returns how many sendings succeeded, and why the others did not."""
    targets = {
        outbox.digest_of(target): (number, target) for number, target in enumerate(node_settings(home).notify, 1)
    }
    sent, failures = 0, dict[str, str]()
    with locks.hold(home.lock_file("delivery"), "sending reports"), database.connect(home) as db:
        for it in outbox.waiting(db):
            # A target that the owner has removed is owed nothing, and one that has just failed is not tried again.
            target = targets.get(it.digest)
            if target and (error := failures.get(it.digest) or _send(home, *target, it.title, it.body)):
                failures[it.digest] = error
                outbox.postpone(db, it, error)
            else:
                sent += target is not None
                outbox.remove(db, it)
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
