"""The tools that change memory. Each change is a revision, which the owner can see and undo."""

from typing import Annotated

from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult
from pydantic import Field

from hilo.actions.history.forget import forget
from hilo.actions.notes.remember import agree, remember
from hilo.actions.notes.revise import revise
from hilo.mcp.toolkit import ADDS, ALWAYS_LOADED, CHANGES, Caller, answer
from hilo.memory.changes import AGENT
from hilo.memory.memories import Kind
from hilo.memory.references import locate
from hilo.memory.scopes import Scope, WritableScope, labelled

Target = Annotated[str, Field(description="A memory's id, a note, or lines as in a.md:3-4.")]
Etag = Annotated[str, Field(description="From read.")]


def add_writing_tools(server: MCPServer, caller: Caller) -> None:
    @server.tool(annotations=ADDS, meta=ALWAYS_LOADED)
    def workspace_memory_remember(
        text: str,
        kind: Kind = "fact",
        tree: Annotated[
            WritableScope,
            Field(description="agent is private, workspace for this project's agents, user for one person's."),
        ] = "agent",
        profile: Annotated[bool, Field(description="A standing agreement that the owner asked for.")] = False,
        force: Annotated[bool, Field(description="Save a near-duplicate too.")] = False,
        project: Annotated[str | None, Field(description="By default, this one.")] = None,
        general: Annotated[bool, Field(description="It holds in every project.")] = False,
    ) -> CallToolResult:
        """Save one small, self-contained memory now. Never a credential."""
        with caller.view() as view:
            if profile:
                saved = agree(view.within(tree), text, force=force, author=AGENT, project=project, general=general)
            else:
                source = f"agent {view.agent.name}"
                saved = remember(
                    view.within(tree),
                    text,
                    kind,
                    source=source,
                    force=force,
                    author=AGENT,
                    warm=caller.warm,
                    project=project,
                    general=general,
                )
        where = f"{saved.id} ({saved.cited})" if saved.id else saved.cited
        if saved.outcome == "saved":
            of_project = f" for project {saved.project}" if saved.project else ""
            return answer(f"Saved as {where}{of_project}, ETag {saved.etag}.", saved)
        return answer(f"Not saved: {where}, ETag {saved.etag}, says it. Revise that if need be.\n{saved.text}", saved)

    @server.tool(annotations=CHANGES, meta=ALWAYS_LOADED)
    def workspace_memory_revise(path: Target, text: str, etag: Etag, tree: Scope | None = None) -> CallToolResult:
        """Replace a memory's text, or lines of a note. A stale ETag fails and returns the current text."""
        with caller.view() as view:
            done = revise(locate(view, path, tree), text, etag, author=AGENT)
        return answer(f"Revised {done.id or labelled(done.tree, done.path)}. Its ETag is now {done.etag}.", done)

    @server.tool(annotations=CHANGES, meta=ALWAYS_LOADED)
    def workspace_memory_forget(path: Target, etag: Etag, tree: Scope | None = None) -> CallToolResult:
        """Forget it and keep it from being learnt again. The owner can restore it."""
        with caller.view() as view:
            done = forget(view, path, tree=tree, etag=etag, by=view.agent.name)
        notes = [note.label for note in done.notes]
        said = f"Forgotten, from {', '.join(notes)}. The owner can restore it with `hilo unforget {done.id}`."
        data = {"id": done.id, "revision": done.revision, "notes": notes, "warnings": done.warnings}
        return answer(" ".join([said, *done.warnings]), data)
