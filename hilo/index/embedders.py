"""What turns text into vectors. Choosing an embedder loads nothing."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol

from hilo.home.layout import Home
from hilo.home.settings import LOCAL_EMBEDDER_MODEL, OPENAI_EMBEDDER_MODEL, OPENAI_URL, AgentSettings
from hilo.index.local_embedder import LocalEmbedder
from hilo.memory.tree import Tree

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# One snapshot serves all of a shared tree's agents, and none of them may send its notes off the machine.
SHARED_MODEL = LOCAL_EMBEDDER_MODEL


class Embedder(Protocol):
    """Safe to use from several threads. Every method raises HiloError when it cannot do its work."""

    @property
    def name(self) -> str:
        """The model, and the server if there is one."""

    @property
    def is_local(self) -> bool:
        """Whether embedding is free, and quick enough for a search to embed a few fresh passages."""

    def prepare(self) -> None:
        """Fetch whatever is missing. Only indexing calls this."""

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        """One row for each text."""

    def embed_query(self, text: str) -> "NDArray[np.float32]":
        """The vector of a query. A slow server gives an error instead of holding up the search."""


def embedder_for(home: Home, settings: AgentSettings) -> Embedder | None:
    if not settings.semantic:
        return None
    if settings.embedder == "local":
        return LocalEmbedder(settings.embedder_model)
    if settings.embedder == "main-node":
        from hilo.index.main_node_embedder import MainNodeEmbedder

        return MainNodeEmbedder(home, _remote_model(settings), embedder_name(settings))
    from hilo.index.openai_embedder import OpenAIEmbedder

    return OpenAIEmbedder(home, _url(settings), _remote_model(settings), settings.embedder_key_env)


def edition(embedder: Embedder) -> str:
    """What identifies an embedder's vectors. Only vectors of the same edition are compared."""
    return embedder.edition if isinstance(embedder, LocalEmbedder) else embedder.name


def chosen_edition(settings: AgentSettings) -> str:
    return LocalEmbedder(settings.embedder_model).edition if settings.embedder == "local" else embedder_name(settings)


def settings_for(tree: Tree, settings: AgentSettings) -> AgentSettings:
    """The settings with which an agent indexes a tree."""
    is_allowed = may_embed(tree, embedder_name(settings), settings.embedder == "local")
    return settings if is_allowed else replace(settings, semantic=False)


def may_embed(tree: Tree, embedder: str, is_local: bool) -> bool:
    """A shared tree is for SHARED_MODEL alone, and a notes folder leaves the machine only for the embedder it names."""
    if tree.scope == "folder":
        return is_local or embedder == tree.remote_embedder
    return tree.scope == "agent" or embedder == SHARED_MODEL


def embedder_name(settings: AgentSettings) -> str:
    """The name of the embedder that these settings choose."""
    if settings.embedder == "local":
        return settings.embedder_model
    return f"{_remote_model(settings)} at {_url(settings)}"


def disclosure(settings: AgentSettings) -> str | None:
    """What these settings send off the machine, or None if nothing."""
    if not settings.semantic or settings.embedder == "local":
        return None
    onward = ", and on to its embedding provider," if settings.embedder == "main-node" else ""
    payer = "The main node's key" if settings.embedder == "main-node" else f"The key in {settings.embedder_key_env}"
    return (
        f"The text of every note and search query, with credentials masked, will be sent to {_url(settings)}{onward} "
        f"to be embedded by {_remote_model(settings)}. {payer} pays for it."
    )


def _url(settings: AgentSettings) -> str:
    if settings.embedder == "main-node":
        return "the main node"
    return (settings.embedder_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL).rstrip("/")


def _remote_model(settings: AgentSettings) -> str:
    return OPENAI_EMBEDDER_MODEL if settings.embedder_model == LOCAL_EMBEDDER_MODEL else settings.embedder_model
