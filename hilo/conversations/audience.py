"""Which messages a caller may read. Whatever shows a stored message to an agent or a token asks `Audience`."""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple

from hilo import clock
from hilo.capture import audience, places
from hilo.capture.messages import Message
from hilo.errors import HiloError
from hilo.home.database import Database
from hilo.home.shares import Share, load_shares
from hilo.memory.agent import Agent
from hilo.memory.projects.catalog import Projects
from hilo.memory.view import View


class _Owners(NamedTuple):
    """Whose a message is: the ids of its shared trees, and whether someone whom Hilo does not know took part."""

    workspace: str | None
    user: str | None
    has_stranger: bool


def why_none(view: View) -> HiloError | None:
    """Why a caller gets no conversations at all, where the owner can change that."""
    if view.hears == "none":
        return HiloError(
            "Conversations are not open to this token or host.",
            "The owner can open them with `hilo computer add --conversations`, or the setting conversation_hosts.",
        )
    return next(iter(load_shares(view.home).problems), None) if view.hears == "all" else None


class Audience:
    """One request's right to the agent's messages. It remembers what it looked up, so make one for each request.

    A message with a user or a workspace needs a caller who sees those trees. One with neither, or from a stranger, is
    the owner's. `View.hears` narrows that further. An excluded project's messages go to nobody.
    """

    def __init__(self, db: Database, view: View) -> None:
        self._db, self._view, self._trees = db, view, set(view.tree_ids)
        self._shares = load_shares(view.home)
        self._projects = Projects.load(db)
        self._is_owner = view.hears == "all" and view.agent.tree.id in self._trees
        self._is_stated = cache(lambda conversation: audience.is_stated(db, view.agent.name, conversation))
        self._workspace = cache(self._workspace_tree)

    @cached_property
    def is_shut_out(self) -> bool:
        """Whether no message at all may be read. A share whose file does not load may be any message's."""
        has_share = any(it != self._view.agent.tree.id for it in self._trees)
        return self._view.hears == "none" or bool(self._shares.problems) or not (self._is_owner or has_share)

    def may_read(self, message: Message) -> bool:
        if self.is_shut_out or ((project := self._projects.get(message.project)) and project.excluded):
            return False
        if not (self._shares.workspaces or self._shares.users):
            return self._is_owner
        owners = self._owners(message)
        if not self._trees.issuperset(filter(None, (owners.workspace, owners.user))):
            return False
        if owners.user:
            return True
        if owners.has_stranger or not owners.workspace:
            return self._is_owner
        return self._view.hears != "own"

    def readable(self, messages: Iterable[Message]) -> list[Message]:
        """Those of the messages that still have their text and may be read."""
        return [it for it in messages if it.text and self.may_read(it)]

    def _owners(self, message: Message) -> _Owners:
        agent = self._view.agent
        said = message if message.role == "user" or message.user else self._answered(message) or message
        stated: audience.Named = (None, None)
        if self._is_stated(said.conversation):
            stated = audience.stated(self._db, agent.name, said.conversation, clock.stamp(said.at))
        workspace, name = audience.named_for(agent, self._shares, said.harness, (said.workspace, said.user), stated)
        user = audience.user_for(self._shares, agent.settings.user if name is None else name)
        has_stranger = not user and (name, said.user) != (None, None)
        return _Owners(self._workspace(workspace), self._id_of(user) if user else None, has_stranger)

    def _answered(self, reply: Message) -> Message | None:
        """The prompt that a reply or a step follows. Both belong to whoever wrote that prompt."""
        row = self._db.execute(
            "SELECT * FROM messages INDEXED BY messages_by_conversation WHERE agent = ? AND conversation = ?"
            " AND (at, seq) < (?, ?) AND role = 'user' ORDER BY at DESC, seq DESC LIMIT 1",
            (self._view.agent.name, reply.conversation, clock.stamp(reply.at), reply.seq),
        ).fetchone()
        return Message.from_row(row) if row else None

    def _workspace_tree(self, name_or_folder: str | None) -> str | None:
        """A workspace that merely holds the folder has no claim on the talk of an agent that was never enrolled."""
        if not (name_or_folder and (share := audience.workspace_for(self._shares, name_or_folder))):
            return None
        is_named, its_id = not places.locate(name_or_folder).spellings, self._id_of(share)
        return its_id if is_named or self._view.agent.name in share.agents or its_id in self._once_enrolled else None

    @cached_property
    def _once_enrolled(self) -> set[str]:
        sql = "SELECT DISTINCT workspace_tree FROM batches JOIN runs ON run = runs.id WHERE agent = ?"
        return {tree for (tree,) in self._db.execute(sql, (self._view.agent.name,))}

    def _id_of(self, share: Share) -> str:
        return share.root.relative_to(self._view.home.root).as_posix()


def has_messages(db: Database, agent: Agent) -> bool:
    return db.execute("SELECT 1 FROM messages WHERE agent = ?", (agent.name,)).fetchone() is not None
