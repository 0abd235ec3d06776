"""The kinds of tree, and how a place in any but the agent's own is written: `workspace:shop.md:3`."""

from typing import Literal, get_args

from hilo.errors import HiloError, UsageError

WritableScope = Literal["agent", "workspace", "user"]
# "folder" is any of the agent's notes folders, which Hilo only reads.
Scope = Literal["agent", "workspace", "user", "folder"]
SCOPES: tuple[Scope, ...] = get_args(Scope)
FOLDERS: dict[Scope, str] = {"agent": "agents", "workspace": "workspaces", "user": "users"}

_BY_FOLDER = {folder: scope for scope, folder in FOLDERS.items()}


class UnavailableError(HiloError):
    def __init__(self, scope: str) -> None:
        if scope == "user":
            cause = "No user who has authorised this agent is known here, so there is no user memory."
            next_step = "Do not save the fact anywhere else. The owner sets users up with `hilo user add`."
        elif scope == "folder":
            cause = "No notes folder is open to this session."
            next_step = "The owner sees them with `hilo source list`, and opens one to tokens and hosts with --share."
        else:
            cause = "This agent is enrolled in no workspace here, so there is no workspace memory."
            next_step = (
                "Work in one of its projects (`hilo workspace list`), or have the owner run `hilo workspace add`."
            )
        super().__init__(cause, next_step)


def of_tree(tree_id: str) -> Scope:
    return _BY_FOLDER.get(tree_id.partition("/")[0], "agent")


def checked(name: str) -> Scope:
    for scope in SCOPES:
        if scope == name.strip().lower():
            return scope
    raise UsageError(f"There is no tree {name[:40]!r}.", "Use agent, workspace or user, or folder to search or read.")


def labelled(scope: str, path: str) -> str:
    return path if scope == "agent" else f"{scope}:{path}"


def unlabelled(place: str, tree: str | None = None) -> tuple[Scope, str]:
    """Split a place into its scope, given by its label or by `tree`, and the rest."""
    label, colon, rest = place.partition(":")
    # "user: prefers tea" is a sentence.
    if not (colon and label in SCOPES[1:] and rest[:1].strip()):
        return checked(tree or "agent"), place
    if tree and checked(tree) not in ("agent", label):
        raise UsageError(f"{place[:80]!r} is not in the {tree} tree.", "Give the label or the tree, not both.")
    return checked(label), rest
