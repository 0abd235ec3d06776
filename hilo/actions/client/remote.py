"""On a client: asking the main node about one of its agents. Credentials are masked before anything leaves."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hilo.capture import places, projects
from hilo.errors import HiloError
from hilo.home.main_node import API, MainNode
from hilo.memory.agent import Agent
from hilo.text.private import without_private

_TOOL_SECONDS = 30


@dataclass(frozen=True)
class Remote:
    """An agent on the main node, and what this computer's host says of its session."""

    agent: Agent
    folder: str
    workspace: str | None = None
    user: str | None = None
    host: str | None = None

    @classmethod
    def here(cls, agent: Agent, workspace: str | None, user: str | None) -> "Remote":
        user = os.environ.get("HILO_USER") if user is None else user
        return cls(agent, str(Path.cwd()), workspace or os.environ.get("HILO_WORKSPACE"), user)

    def ask(self, what: str, body: dict[str, Any], seconds: float = 30) -> Any:
        return self._post(f"{API}/agents/{self.agent.name}/{what}", body, seconds)

    def call_tool(self, name: str, arguments: dict[str, Any], session: str | None) -> Any:
        params = {"name": name, "arguments": self.fit_arguments(arguments)}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        answer = self._post(f"/mcp/{self.agent.name}", request, _TOOL_SECONDS, session=session)
        if "result" not in answer:
            raise HiloError("The main node did not take that call.", "Run the same Hilo on both.")
        return answer["result"]

    def fit_arguments(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """A project that is given as a folder is sent as its root, which only this computer can find."""
        fit = {key: self.fit_to_send(key, it) for key, it in arguments.items()}
        if isinstance(given := fit.get("project"), str) and given.startswith((".", "/", "~/")):
            folder = given if given.startswith("~/") else str(Path(self.folder, given))
            fit["project"] = places.locate(folder).workspace
        return fit

    def fit_to_send(self, name: str, value: Any) -> Any:
        """Mask credentials in a query. Text to be stored is refused if it holds one, as it is on the main node."""
        if isinstance(value, list):
            return [self.fit_to_send(name, it) for it in value]
        if not isinstance(value, str):
            return value
        masked = self.agent.tree.masked(text := without_private(value).encode(errors="replace").decode())
        if masked != text and name not in ("query", "prompt"):
            raise HiloError(f"The {name} holds a credential, so nothing was sent.", "Say where it is kept instead.")
        return masked

    def _post(self, path: str, body: dict[str, Any], seconds: float, **more: str | None) -> Any:
        # Only this computer can tell which project a folder of its own belongs to.
        folder = places.locate(self.folder).workspace if self.folder else None
        told = sighting.telling if (sighting := projects.to_tell(self.agent.home, self.folder)) else {}
        audience = {"folder": folder, "workspace": self.workspace, "user": self.user, "host": self.host, **told}
        return MainNode.of(self.agent.home).ask(path, body, seconds, **audience, **more)
