"""`hilo graph` and `hilo relink`."""

from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli.common import JsonOption
from hilo.cli.diffs import DryRunOption
from hilo.cli.output import print_json, print_table, progress, say, warn
from hilo.cli.whose import Whose, with_whose
from hilo.text.display import count

if TYPE_CHECKING:
    from hilo.actions.organise.graph import Hubs, Neighbour, Neighbours, Route
    from hilo.actions.organise.relink import Relinked

_LISTED = 20


@with_whose
def graph_command(
    path: Annotated[str | None, typer.Argument(metavar="PATH", help="A note.")] = None,
    other: Annotated[str | None, typer.Argument(metavar="PATH", help="A second note.")] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=100_000, help="The most hubs.")] = 10,
    *,
    whose: Whose,
    as_json: JsonOption = False,
) -> None:
    """Show the best-linked notes, the neighbours of one note, or the shortest path between two."""
    from hilo.actions.organise.graph import Hubs, Neighbours, Route, hubs, neighbours, path_between

    chosen = whose.named_or_own()
    result: Hubs | Neighbours | Route
    if path is None:
        result = hubs(chosen, limit)
    else:
        result = neighbours(chosen, path) if other is None else path_between(chosen, path, other)
    if as_json:
        print_json(result)
        return
    if isinstance(result, Hubs):
        _print_hubs(result)
    elif isinstance(result, Neighbours):
        _print_notes(result.neighbours, f"No note links to {result.path} or is like it, and it links to none.")
    else:
        _print_notes(result.steps, f"No path leads from {path} to {other}.")
    _print_remarks(result)


@with_whose
def relink_command(dry_run: DryRunOption = False, *, whose: Whose, as_json: JsonOption = False) -> None:
    """Bring the link graph up to date, and list broken links. No note is edited."""
    from hilo.actions.organise.relink import relink

    chosen = whose.named_or_own()
    with progress("Linking notes") as report:
        result = relink(chosen, dry_run=dry_run, progress=report)
    if as_json:
        print_json(result)
        return
    for link in result.broken[:_LISTED]:
        say(f"{link.path}: broken link to {link.target}", "yellow")
    if (more := len(result.broken) - _LISTED) > 0:
        say(f"and {count(more, 'more broken link')}, which --json lists", "yellow")
    say(f"{count(result.notes, 'note')}, {count(result.links, 'link')}, {count(result.similar, 'similar pair')}.")
    added, removed = count(len(result.added), "edge"), f"{len(result.removed):,}"
    if dry_run:
        say(f"That would add {added} and remove {removed}. Nothing was changed.")
    else:
        say(f"Added {added} and removed {removed}.", "green")
    _print_remarks(result)


def _print_hubs(result: "Hubs") -> None:
    if result.hubs:
        rows = ((hub.path, hub.links_in, hub.links_out, hub.similar, hub.title) for hub in result.hubs)
        print_table(("Note", "Links in", "Links out", "Similar", "Title"), rows)
    else:
        say("No two notes are connected yet, contents pages aside.")


def _print_notes(notes: "list[Neighbour]", if_none: str) -> None:
    if notes:
        print_table(("Note", "Relation", "Title"), ((note.path, _relation(note), note.title) for note in notes))
    else:
        say(if_none)


def _relation(note: "Neighbour") -> str:
    return (", ".join(note.relations) or "start") + (f" {note.similarity:.2f}" if note.similarity else "")


def _print_remarks(result: "Hubs | Neighbours | Route | Relinked") -> None:
    if result.notice:
        say(result.notice, "yellow", err=True)
    warn(result.warnings)
