"""A main node on loopback, and a laptop that has joined it."""

from dataclasses import dataclass

import pytest

from hilo.actions.notes.search import WarmSearchers
from hilo.actions.sessions import hook_relay
from hilo.home.layout import Home
from hilo.memory.agent import Agent
from hilo.web.fleet_app import fleet_app
from tests.support.cli import hilo
from tests.support.homes import make_agent
from tests.support.web import served


@dataclass
class Fleet:
    """A main node with scout and pilot, and a laptop that uses scout and owns nomad."""

    url: str
    token: str
    laptop: Home
    # Given each request's path: `refuse` to answer as a broken proxy does, `lose` to do so after the work is done.
    fault: object = lambda path: None
    bodies: list = None

    def there(self, *arguments, **options):
        return hilo(*arguments, "--home", self.laptop.root, **options)

    def agent(self, name="scout"):
        return Agent.load(self.laptop, name)


@pytest.fixture
def fleet(home, agent, tmp_path, monkeypatch):
    monkeypatch.setattr(hook_relay, "HOOK_SECONDS", 60)
    make_agent(home, "pilot", semantic=False)
    token = hilo("computer", "add", "laptop", "scout", "nomad").out.strip()
    fleet, app = (
        Fleet("", token, Home(tmp_path / "laptop" / ".hilo"), bodies=[]),
        fleet_app(home, warm := WarmSearchers()),
    )

    async def faulty(scope, receive, send):
        async def noting():
            fleet.bodies.append((message := await receive()).get("body", b"").decode())
            return message

        async def nowhere(message):
            pass

        fault = scope["type"] == "http" and fleet.fault(scope["path"])
        if fault != "refuse":
            await app(scope, noting, nowhere if fault else send)
        if fault:
            await send({"type": "http.response.start", "status": 502, "headers": []})
            await send({"type": "http.response.body", "body": b"Bad gateway"})

    with served(lambda _: faulty) as port:
        fleet.url = f"http://127.0.0.1:{port}"
        fleet.there("join", fleet.url, stdin=f"\ufeff{token}\r\n")
        fleet.there("agent", "set", "nomad", "connection=extractive", "semantic=false")
        yield fleet
    warm.close()
