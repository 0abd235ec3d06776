"""The five options that say whose notes a command means, declared once."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any

from hilo.cli.common import AgentOption, HomeOption, TreeOption, UserOption, WorkspaceOption, load_remote, load_view

if TYPE_CHECKING:
    from hilo.actions.client.remote import Remote
    from hilo.memory.view import View


@dataclass(frozen=True)
class Whose:
    agent: AgentOption = None
    workspace: WorkspaceOption = None
    user: UserOption = None
    tree: TreeOption = None
    home: HomeOption = None

    def view(self) -> "View":
        """Every tree that the agent sees here, for an action that applies `tree` itself."""
        return load_view(self.home, self.agent, self.workspace, self.user)

    def named_or_all(self) -> "View":
        return self.view().within(self.tree) if self.tree else self.view()

    def named_or_own(self) -> "View":
        return self.view().within(self.tree or "agent")

    def remote(self) -> "Remote | None":
        return load_remote(self.home, self.agent, self.workspace, self.user)


def with_whose(command: Callable[..., None]) -> Callable[..., None]:
    """Show the parser the fields of `Whose` as options, in place of the command's keyword-only `whose`."""
    options = inspect.signature(Whose).parameters
    parameters = []
    for parameter in inspect.signature(command).parameters.values():
        spread = options.values() if parameter.name == "whose" else [parameter]
        parameters += [it.replace(kind=parameter.kind) for it in spread]

    @wraps(command)
    def gathering(**given: Any) -> None:
        whose = Whose(**{name: given.pop(name) for name in options})
        command(whose=whose, **given)

    gathering.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathering.__annotations__ = {it.name: it.annotation for it in parameters}
    return gathering
