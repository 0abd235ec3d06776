"""What `hilo source` takes and says for a notes folder."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from hilo.cli.output import Cell, print_json, say, warn
from hilo.errors import UsageError
from hilo.text.display import count

if TYPE_CHECKING:
    from hilo.actions.notes.folders.add import AddedFolder
    from hilo.actions.notes.folders.listing import FolderSource
    from hilo.capture.sources import Source
    from hilo.memory.agent import Agent

KIND = "notes"

RecallOption = Annotated[
    bool | None,
    typer.Option("--recall/--no-recall", help="notes: offer them with prompts. Default: only within their project."),
]
ShareOption = Annotated[
    bool | None,
    typer.Option("--share/--no-share", help="notes: open them to tokens, and to hosts where several people speak."),
]
RemoteEmbedderOption = Annotated[
    bool | None,
    typer.Option("--remote-embedder/--no-remote-embedder", help="notes: let the agent's remote embedder have them."),
]


def is_meant(host: str, since: str | None, allowed: Mapping[str, bool | None]) -> bool:
    """Whether `hilo source add` is given a notes folder. Refuses the options that are for the other kind of source."""
    if host.strip().lower() == KIND:
        if since not in (None, "all"):
            raise UsageError("A notes folder is searched whole.", "Leave --since out, or give it to `hilo search`.")
        return True
    if given := [name.replace("_", "-") for name, wish in allowed.items() if wish is not None]:
        raise UsageError(f"--{given[0]} is only for a notes folder.", "Leave it out.")
    return False


def add(
    agent: "Agent", path: Path, project: Path | None, exclude: list[Path] | None, as_json: bool, **allowed: bool | None
) -> None:
    from hilo.actions.agents.choice import owned
    from hilo.actions.notes.folders.add import add_folder

    added = add_folder(owned(agent), path, project=str(project) if project else None, exclude=exclude or (), **allowed)
    source = added.source
    if as_json:
        print_json(asdict(added) | {"source": asdict(source) | {"paused": source.paused}})
        return
    warn(added.warnings)
    say(f"{'Added' if added.is_new else 'Updated'} source {source.id} (notes, {source.path}) for {agent.name}.")
    if source.paused:
        say(f"It is paused. Next: hilo source resume {source.name} -a {agent.name}", "dim")
        return
    say(f"Searching {count(source.notes or 0, 'note')}, cited as folder:{source.name}/. Hilo writes nothing there.")
    for line in _reach(added):
        say(line)
    if added.meaning == "indexing":
        say("Keywords work now. The daemon is indexing them for search by meaning.", "dim")
    elif added.meaning == "waiting":
        say(f"Keywords work now. Next, for search by meaning: hilo index -a {agent.name}", "dim")


def row(listed: "Source") -> tuple[Cell, ...]:
    """A notes folder's row in `hilo source list`."""
    source = cast("FolderSource", listed)
    takes = [f"{count(source.notes, 'note')} as {source.name}" if source.notes is not None else source.name]
    takes += [f"project {source.project_name}"] if source.project_name else []
    takes += [f"not {it.relative_to(source.path) if it.is_absolute() else it}" for it in source.exclude]
    allowed = {"recalled": source.recall, "shared": source.share, "remote embedder": source.remote_embedder}
    takes += [word for word, is_allowed in allowed.items() if is_allowed]
    if source.notes is None:
        state = ("paused", "yellow") if source.paused else ("unavailable", "red")
    else:
        state = ("problem", "red") if source.problems else ("active", "green")
    return source.id, source.harness, str(source.path), ", ".join(takes), "live", state


def _reach(added: "AddedFolder") -> Iterator[str]:
    source = added.source
    if source.project_name:
        offered = "and are offered with prompts there" if source.recall else "and are not offered with prompts"
        yield f"They belong to the project {source.project_name}, {offered}."
    elif source.recall:
        yield "They are offered with prompts in every project."
    else:
        yield "Your agent sees them when it searches. With --recall they are also offered with prompts."
    if source.share:
        yield "Tokens, and hosts where several people can speak, can search and read them."
    if added.meaning == "withheld":
        yield "They are searched by keywords only. With --remote-embedder they go to the agent's embedder."
    elif source.remote_embedder:
        yield f"Their text, with credentials masked, is sent to {source.remote_embedder}."
