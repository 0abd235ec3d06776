"""`hilo project`."""

import shlex
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli.common import AgentOption, HomeOption, JsonOption, command_group, load_agent
from hilo.cli.diffs import DryRunOption, print_unified
from hilo.cli.output import Cell, print_json, print_list, print_table, say, warn
from hilo.cli.whose import Whose, with_whose
from hilo.errors import UsageError
from hilo.home.layout import Home
from hilo.memory.scopes import labelled, unlabelled
from hilo.text.display import count, first_few, short_age

if TYPE_CHECKING:
    from hilo.actions.projects.assign import Assigned, Proposal
    from hilo.actions.projects.exclude import Excluded
    from hilo.actions.projects.listing import Listed
    from hilo.actions.projects.regroup import Regrouped
    from hilo.memory.view import View

app = command_group("See and correct which project is which. Hilo recognises projects by itself.")
ProjectArgument = Annotated[str, typer.Argument(metavar="PROJECT", help="A project's name, or a folder.")]


@app.command("list")
def list_(
    everything: Annotated[bool, typer.Option("--all", help="Also those of which Hilo holds nothing.")] = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the projects, and any two that may be one."""
    from hilo.actions.projects.listing import list_projects

    listing = list_projects(Home.open(home), empty_too=everything)
    if as_json:
        print_json(listing)
        return
    if listing.projects:
        print_table(("Project", "Last used", "Conversations", "Notes", "Folder"), map(_row, listing.projects))
    else:
        say("There are no projects yet. A repository becomes one when a session is held in it.")
    if listing.excluded_folders:
        say(f"\nExcluded, with all that lies in them: {', '.join(map(_short, listing.excluded_folders))}")
    for it in listing.suggested_merges:
        say(f"\n{it.project} may be {it.into}: {it.reason}.", "yellow")
        say(f"If so: {it.command}")


@app.command()
def rename(
    project: ProjectArgument,
    name: Annotated[str, typer.Argument(metavar="NAME", help="Its new name.")],
    dry_run: DryRunOption = False,
    agent: AgentOption = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give a project another name. Its notes move, and their links are mended."""
    from hilo.actions.projects import regroup

    done = regroup.rename(_any_view(home, agent), project, name, dry_run=dry_run)
    _print_regrouped(done, ("Renamed", "rename"), f"{done.old_name} to {done.name}", as_json)


@app.command()
def merge(
    project: ProjectArgument,
    into: Annotated[str, typer.Argument(metavar="INTO", help="The project that stays.")],
    dry_run: DryRunOption = False,
    agent: AgentOption = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make two projects one. The first one's notes and conversations go to the second."""
    from hilo.actions.projects import regroup

    done = regroup.merge(_any_view(home, agent), project, into, dry_run=dry_run)
    _print_regrouped(done, ("Merged", "merge"), f"{done.old_name} into {done.name}", as_json)


@app.command()
@with_whose
def assign(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH... PROJECT", help="Notes or folders of notes, then a project or `general`."),
    ] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Give the proposed labels.")] = False,
    dry_run: DryRunOption = False,
    *,
    whose: Whose,
    as_json: JsonOption = False,
) -> None:
    """Label notes with a project. With no arguments, propose labels from the messages behind each line."""
    from hilo.actions.projects import assign as labelling

    if not words:
        view = whose.named_or_own()
        if apply:
            _print_assigned(labelling.assign_proposed(view, dry_run=dry_run), as_json)
        elif as_json:
            print_json({"proposals": labelling.propose(view)})
        else:
            _print_proposals(labelling.propose(view), view.tree.scope)
        return
    scopes, paths = zip(*(unlabelled(it, whose.tree) for it in words[:-1] or [""]), strict=True)
    if apply or len(words) < 2 or len(set(scopes)) > 1:
        raise UsageError("Give notes of one tree and then a project, or else --apply.", "Try `hilo project assign`.")
    view = replace(whose, tree=scopes[0]).named_or_own()
    _print_assigned(labelling.assign(view, paths, words[-1], dry_run=dry_run), as_json)


@app.command()
@with_whose
def move(
    place: Annotated[str, typer.Argument(help="PATH:LINES as search cites them, or a memory's id.")],
    project: Annotated[str, typer.Argument(help="A project's name, a folder or `general`.")],
    dry_run: DryRunOption = False,
    *,
    whose: Whose,
    as_json: JsonOption = False,
) -> None:
    """Move lines of a note to another project."""
    from hilo.actions.projects.move import move as move_place
    from hilo.memory.references import locate

    done = move_place(locate(whose.view(), place, whose.tree), project, dry_run=dry_run)
    if as_json:
        print_json(done)
        return
    for note in done.notes:
        print_unified(note.diff)
    if done.revision:
        say(f"Moved to {done.project}. `hilo undo {done.revision}` takes it back.", "green")
    else:
        say("Nothing was changed.")


@app.command()
def exclude(project: ProjectArgument, home: HomeOption = None, as_json: JsonOption = False) -> None:
    """Take a project off the record. Nothing is captured there, and its sessions are given no memory."""
    from hilo.actions.projects import exclude as exclusion

    (print_json if as_json else print_excluded)(exclusion.exclude(Home.open(home), project))


@app.command()
def include(project: ProjectArgument, home: HomeOption = None, as_json: JsonOption = False) -> None:
    """End a project's exclusion. What was said while it lasted stays off the record."""
    from hilo.actions.projects import exclude as exclusion

    done = exclusion.include(Home.open(home), project)
    if as_json:
        print_json(done)
    else:
        say(f"{done.name} is on the record again. What was said there while it was excluded stays out.", "green")


def print_excluded(done: "Excluded") -> None:
    say(f"{done.name} is excluded: nothing is captured there, and its sessions are given no memory.", "green")
    if done.messages_stored:
        stored = count(done.messages_stored, "message")
        say(f"Its notes stay. What was stored before ({stored}) is no longer searched or consolidated.")
        say("To erase that: hilo conversation remove --project NAME", "dim")
    say(f"To end it: hilo project include {shlex.quote(done.name)}", "dim")


def _any_view(home: Path | None, agent: str | None) -> "View":
    """Projects are the whole home's. The agent only says whose log shows a change that moves no note."""
    from hilo.memory.view import View

    try:
        chosen = load_agent(home, agent)
    except UsageError:  # there are several
        chosen = load_agent(home, agent or Home.open(home).agent_names()[0])
    return View(chosen)


def _row(it: "Listed") -> list[Cell]:
    more = f" and {len(it.folders) - 1} more" if len(it.folders) > 1 else ""
    used: Cell = ("excluded", "yellow") if it.excluded else _ago(it.last_used_at)
    return [it.name, used, it.conversations, it.notes, _short(it.folders[0]) + more if it.folders else ""]


def _ago(stamp: str | None) -> str:
    return f"{short_age(datetime.fromisoformat(stamp))} ago" if stamp else "not yet"


def _short(folder: str) -> str:
    home = Path.home().resolve()
    return f"~/{Path(folder).relative_to(home)}" if home in Path(folder).parents else folder


def _print_regrouped(done: "Regrouped", verbs: tuple[str, str], what: str, as_json: bool) -> None:
    if as_json:
        print_json(asdict(done) | {"dry_run": done.revision is None})
        return
    warn(done.warnings)
    effects = (
        f"{count(done.notes_moved, 'note')} moved, {done.notes_relabelled:,} relabelled, "
        f"{count(done.links_mended, 'link')} mended"
    )
    if done.revision:
        say(f"{verbs[0]} {what}: {effects}. `hilo undo {done.revision}` takes it back.", "green")
    else:
        say(f"That would {verbs[1]} {what}: {effects}. Nothing was changed.")


def _print_assigned(done: "Assigned", as_json: bool) -> None:
    if as_json:
        print_json(done)
        return
    for path, name in done.notes.items():
        say(f"{path} → {name}", "cyan")
    if done.revision:
        say(f"Labelled {count(len(done.notes), 'note')}. `hilo undo {done.revision}` takes it back.", "green")
    else:
        say(f"That would label {count(len(done.notes), 'note')}. Nothing was changed.")


def _print_proposals(proposals: list["Proposal"], scope: str) -> None:
    whole = [
        f"{labelled(scope, it.path)} → {it.project} ({len(it.lines[it.project])} of "
        f"{count(len(it.lines[it.project]) + it.other_lines, 'line')})"
        for it in proposals
        if it.project
    ]
    mixed = [f"{labelled(scope, it.path)}: {_lines_by_project(it)}" for it in proposals if not it.project]
    print_list("Said in one project:", whole)
    print_list("Mixed, so only moving lines to projects/NAME/ can label them:", mixed)
    if whole:
        say("`hilo project assign --apply` gives the first kind its labels. Nothing was changed.")
    elif not mixed:
        say("No general note has lines that were said in a project.")


def _lines_by_project(proposal: "Proposal") -> str:
    return "; ".join(
        f"{name} at line{'s' * (len(lines) > 1)} {first_few(list(map(str, lines)), 6)}"
        for name, lines in proposal.lines.items()
    )
